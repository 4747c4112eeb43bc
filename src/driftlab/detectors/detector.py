"""The drift detectors on their own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from driftlab._utils.arrays import LARGEST, Floats, Labels
from driftlab._utils.errors import UserError, unknown
from driftlab._utils.threads import Lock, ThreadSafe, locked
from driftlab.detectors.adwin import Adwin
from driftlab.detectors.angle import AngleDetector
from driftlab.detectors.base import DriftDetector
from driftlab.detectors.ranks import RankDetector

_KINDS: dict[str, type[DriftDetector]] = {
    "adwin": Adwin,
    "pca": AngleDetector,
    "stat": RankDetector,
}


class Detector(ThreadSafe):
    """Raises an alarm when a stream changes.

    `adwin` watches one number at a time, in any unit, and has the parameters `delta` and
    `value_range`. `pca` and `stat` are SyncStream's tests, and watch rows of numbers. They compare
    each chunk of `chunk_size` rows with the one before, class by class. As in SyncStream, `pca` has
    `angle_threshold` and `undetermined`, and `stat` has `p_threshold` and `rank_statistic`.

    >>> detector = Detector("adwin", delta=0.002)
    >>> [row for row, error in enumerate([0] * 500 + [1] * 20) if detector.update(error)]
    [511]
    """

    def __init__(self, method: str = "adwin", **parameters: Any) -> None:
        if method not in _KINDS:
            raise unknown("detector", method, _KINDS)
        _KINDS[method].settings_class.parse(parameters)
        self._method, self._parameters = method, parameters
        self._detector: DriftDetector | None = None
        self._columns: list[Any] | None = None
        self._classes: dict[Any, int] = {}
        self._alarm = False
        self._lock = Lock()

    @property
    def drift_detected(self) -> bool:
        """Whether the last `update` raised an alarm."""
        return self._alarm

    @property
    def measure(self) -> float:
        """ADWIN's mean, or the last chunk's largest angle or smallest p-value; NaN without one."""
        return self._detector.measure if self._detector else float("nan")

    @locked
    def update(self, x: Any, y: Any = None) -> bool:
        """Take one value or row, or several. `y` is their classes. Returns `drift_detected`."""
        kind = _KINDS[self._method]
        rows = self._rows(x, kind.watches_rows)
        self._detector = self._detector or kind(rows.shape[1], **self._parameters)
        if rows.shape[1] != self._detector.features:
            raise UserError(f"a row has {self._detector.features} features, not {rows.shape[1]}")
        self._alarm = bool(self._detector.update(rows, self._labels(y, len(rows))))
        return self._alarm

    def __repr__(self) -> str:
        given = (f", {name}={value!r}" for name, value in self._parameters.items())
        return f"Detector({self._method!r}{''.join(given)})"

    def _rows(self, x: Any, watches_rows: bool) -> Floats:
        if watches_rows and isinstance(x, Mapping | pd.Series | pd.DataFrame):
            x = self._in_order(x)
        try:
            numbers = np.asarray(x, np.float64)
        except (TypeError, ValueError) as error:
            raise UserError(f"{self._method} watches numbers only: {error}") from None
        if not (np.abs(numbers) <= LARGEST).all():
            raise UserError(f"the values hold NaN, infinity or a number beyond {LARGEST:g}")
        if numbers.ndim > 1 + watches_rows:
            raise UserError(f"{self._method} cannot watch an array of shape {numbers.shape}")
        return np.atleast_2d(numbers) if watches_rows else numbers.reshape(-1, 1)

    def _in_order(self, x: Any) -> Any:
        names = list(x.keys())
        self._columns = self._columns or names
        if set(names) != set(self._columns):
            raise UserError(f"the features were {self._columns}, and are now {names}")
        return x[self._columns] if isinstance(x, pd.DataFrame) else [x[n] for n in self._columns]

    def _labels(self, y: Any, rows: int) -> Labels:
        labels = list(y) if pd.api.types.is_list_like(y) else [y] * rows
        if len(labels) != rows:
            raise UserError(f"{rows} rows came with {len(labels)} labels")
        # Every NaN is another object, and together they are one class.
        known = (None if label is pd.NA or label != label else label for label in labels)
        return np.array([self._classes.setdefault(c, len(self._classes)) for c in known], np.int32)
