"""The baseline that a stream's order alone gives."""

from typing import Any

import numpy as np

from driftlab.arrays import NO_LABEL, Floats, Labels
from driftlab.learners.base import Learner
from driftlab.streams.schema import Schema


class NoChange(Learner):
    """Predicts the previous label."""

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._latest = NO_LABEL

    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        known = labels != NO_LABEL
        history = np.append(self._latest, labels[known])
        predictions[:] = history[np.cumsum(known) - known]
        self._latest = int(history[-1])
