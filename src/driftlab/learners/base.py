"""The contract that every learner keeps."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from driftlab.arrays import LARGEST, NO_LABEL, Floats, Labels, Table, read_only
from driftlab.errors import UserError
from driftlab.learners.settings import Settings
from driftlab.streams.schema import Schema


class Learner(ABC):
    """Predicts a row, then learns from it.

    The predictions do not depend on how the rows are cut into blocks. A row without a label
    is predicted and leaves no trace, so one loop serves for predicting and for learning.
    """

    settings_class: ClassVar[type[Settings]] = Settings
    rows_at_once: ClassVar[int] = 100_000  # between two reports of progress

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        self.schema = schema
        self.settings = self.settings_class.parse(parameters)
        counts = np.array(schema.value_counts)
        self._nominal, self._value_counts = np.flatnonzero(counts), counts[counts > 0]
        # Is told of events such as drift alarms. The learner keeps none, so it does not grow.
        self.listener: Callable[[str, Table], None] | None = None

    def run(self, features: ArrayLike, labels: ArrayLike, ahead: ArrayLike | None = None) -> Labels:
        """Test, then train, on each row in turn.

        Where labels arrive late, `ahead[i]` is predicted before row i is learned, in its place.
        """
        rows = self._checked_rows(features)
        queries = rows if ahead is None else self._checked_rows(ahead)
        classes = read_only(labels, np.int32)
        if classes.shape != (len(rows),) or len(queries) != len(rows):
            raise UserError(f"{len(rows)} rows came with {classes.size} labels")
        if len(rows) and not NO_LABEL <= classes.min() <= classes.max() < len(self.schema.classes):
            raise UserError(f"labels must be indices of the {len(self.schema.classes)} classes")
        predictions = np.empty(len(rows), np.int32)
        self._run(rows, classes, queries, ahead is not None, predictions)
        return predictions

    def predict(self, features: ArrayLike) -> Labels:
        rows = np.asarray(features)
        return self.run(rows, np.full(len(rows), NO_LABEL))

    def compile(self) -> None:
        """Compile or load all the code that `run` will need."""
        self.predict(np.zeros((1, len(self.schema.features))))

    def snapshot(self) -> dict[str, Table]:
        """A copy of what the learner holds now, for figures."""
        return {}

    @abstractmethod
    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        """For each i, predict `queries[i]` and then learn `rows[i]`. They differ if `delayed`."""

    def _checked_rows(self, features: ArrayLike) -> Floats:
        rows = read_only(features, np.float64)
        if rows.ndim != 2 or rows.shape[1] != len(self.schema.features):
            raise UserError(f"expected rows of {len(self.schema.features)} features: {rows.shape}")
        if not -LARGEST <= rows.min(initial=0) <= rows.max(initial=0) <= LARGEST:
            raise UserError(f"the features hold NaN, infinity or a value beyond {LARGEST:g}")
        # Compiled code uses a nominal value as an index, unchecked.
        if len(self._nominal):
            indices = rows[:, self._nominal]
            if not ((indices >= 0) & (indices < self._value_counts)).all():
                raise UserError("a nominal feature holds something other than a value's index")
        return rows
