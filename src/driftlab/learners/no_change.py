"""The no-change baseline, which uses only the order of the labels."""

from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL
from driftlab.learners.base import Block, Learner
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class NoChange(Learner):
    """Predicts the previous label."""

    has_probabilities = False
    ignores_features = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._last_label = NO_LABEL

    def state(self) -> State:
        return {"latest": self._last_label}

    def restore(self, saved: SavedState) -> None:
        self._last_label = int(saved.labels("latest", low=NO_LABEL))

    def _run(self, block: Block) -> None:
        known = block.labels != NO_LABEL
        history = np.append(self._last_label, block.labels[known])
        block.predictions[:] = history[np.cumsum(known) - known]
        self._last_label = int(history[-1])
