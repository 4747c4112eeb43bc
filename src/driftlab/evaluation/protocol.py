"""The terms of an evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Labels
from driftlab._utils.errors import UserError

_LABEL_SEED = 1


@dataclass(frozen=True)
class Protocol:
    warmup: int = 0  # rows that are not scored
    delay: int = 0  # further rows that are predicted before a row's label arrives
    label_rate: float = 1.0  # the share of rows whose labels arrive at all
    max_rows: int | None = None
    # What is recorded besides the predictions and the alarms.
    probabilities: bool = False
    events: bool = False  # the learner's own, for figures
    snapshots: Sequence[int] = ()  # of the learner, after it has learned so many rows

    def __post_init__(self) -> None:
        if min(self.warmup, self.delay) < 0:
            raise UserError("warmup and delay cannot be negative")
        if not 0 <= self.label_rate <= 1:
            raise UserError(f"the label rate is a share from 0 to 1, not {self.label_rate}")

    def training_labels(self, labels: Labels, rows_before: int) -> Labels:
        """The labels that a learner gets. A row's number in the whole stream decides."""
        if self.label_rate == 1:
            return labels
        random = np.random.Generator(np.random.PCG64(_LABEL_SEED).advance(rows_before))
        return np.where(random.random(len(labels)) < self.label_rate, labels, NO_LABEL)
