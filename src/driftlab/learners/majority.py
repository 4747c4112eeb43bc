"""The majority-class baseline."""

from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints
from driftlab.jit.decorators import kernel
from driftlab.jit.reductions import copy_into
from driftlab.learners.base import Block, Learner
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class Majority(Learner):
    """Predicts the most frequent label so far. A tie goes to the label that got there first."""

    ignores_features = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._counts = np.zeros(len(schema.classes), np.int64)
        self._leader = NO_LABEL

    def state(self) -> State:
        return {"counts": self._counts, "leader": self._leader}

    def restore(self, saved: SavedState) -> None:
        self._counts = saved.integers("counts", "classes")
        self._leader = int(saved.labels("leader", low=NO_LABEL))

    def _run(self, block: Block) -> None:
        self._leader = _test_then_train(self._counts, self._leader, block)


@kernel
def _test_then_train(counts: Ints, leader: int, block: Block) -> int:
    predictions, votes = block.predictions, block.votes
    for i, label in enumerate(block.labels):
        predictions[i] = leader
        if len(votes):
            copy_into(votes[i], counts, len(counts))
        if label != NO_LABEL:
            counts[label] += 1
            if leader == NO_LABEL or counts[label] > counts[leader]:
                leader = label
    return leader
