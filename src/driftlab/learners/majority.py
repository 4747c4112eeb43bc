"""The baseline that the class shares alone give."""

from typing import Any

import numpy as np

from driftlab.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab.learners.base import Learner
from driftlab.learners.compiling import kernel
from driftlab.streams.schema import Schema


class Majority(Learner):
    """Predicts the most frequent label so far; of equals, the one that got there first."""

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._counts = np.zeros(len(schema.classes), np.int64)
        self._leader = NO_LABEL

    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        self._leader = _follow_leader(self._counts, self._leader, labels, predictions)


@kernel
def _follow_leader(counts: Ints, leader: int, labels: Labels, predictions: Labels) -> int:
    for i, label in enumerate(labels):
        predictions[i] = leader
        if label != NO_LABEL:
            counts[label] += 1
            if leader == NO_LABEL or counts[label] > counts[leader]:
                leader = label
    return leader
