"""The terms of an evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Labels
from driftlab._utils.durations import Span, parse_span
from driftlab._utils.errors import UserError

_LABEL_SEED = 1


@dataclass(frozen=True)
class Protocol:
    warmup: int = 0  # rows that are not scored
    delay: Span = 0  # further rows that are predicted before a row's label arrives, or a duration
    label_rate: float = 1.0  # the share of rows whose labels arrive at all
    label_times: bool = True  # whether a stream's own label times count, where there is no delay
    positive: str | None = None  # the class that has scores of its own; of two, the rarer
    tolerance: int | None = None  # rows after a true change in which an alarm still counts
    max_rows: int | None = None
    # For a user's model, in which rows without a label wait for one: how many rows it had
    # predicted when this table began. Only those are matched by their cells.
    serving_from: int | None = None
    model_is_kept: bool = True  # if not, a row without an id has nothing to wait for
    may_go_back: bool = False  # whether the table may begin before the model's last time
    # What is recorded besides the predictions and the alarms.
    probabilities: bool = False
    events: bool = False  # the learner's own, for figures
    snapshots: Sequence[int] = ()  # of the learner, after it has learned so many rows

    def __post_init__(self) -> None:
        if self.warmup < 0 or str(self.delay).startswith("-"):
            raise UserError("warmup and delay cannot be negative")
        object.__setattr__(self, "delay", parse_span(self.delay))
        if self.tolerance is not None and not (
            isinstance(self.tolerance, Integral) and self.tolerance >= 0
        ):
            raise UserError(f"the tolerance is a number of rows, not {self.tolerance!r}")
        if not 0 <= self.label_rate <= 1:
            raise UserError(f"the label rate is a share from 0 to 1, not {self.label_rate}")

    def draws(self, rows: int, rows_before: int) -> Floats:
        """A row is learned if its draw is below the label rate. Its number decides."""
        if self.label_rate == 1:
            return np.zeros(rows)
        return np.random.Generator(np.random.PCG64(_LABEL_SEED).advance(rows_before)).random(rows)

    def training_labels(self, labels: Labels, rows_before: int) -> Labels:
        if self.label_rate == 1:
            return labels
        return np.where(self.draws(len(labels), rows_before) < self.label_rate, labels, NO_LABEL)


def schedule_terms(delay: Any, label_time: Any) -> dict[str, Any]:
    """The fields of `Protocol` for what the user has said. Either may be None."""
    if delay is not None and label_time is not None:
        raise UserError("give a delay or a label time, not both")
    if delay is None and label_time is None:
        return {}
    return {"delay": 0 if delay is None else delay, "label_times": delay is None}
