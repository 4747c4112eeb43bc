"""The drift detectors on their own."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from driftlab._utils.arrays import LARGEST, Floats, Labels
from driftlab._utils.errors import UserError
from driftlab._utils.threads import Lock, ThreadSafe, locked
from driftlab.detectors.base import ALARM, WARNING, DriftDetector
from driftlab.detectors.registry import detector_class

_NO_LABELS = np.zeros(0, np.int32)


class Detector(ThreadSafe):
    """Raises an alarm when a stream changes. It can stand wherever River takes a drift detector.

    `driftlab detectors` lists the methods and their parameters. `pca` and `stat` watch rows of
    numbers with their classes. The others watch one number at a time, such as an error: 1 for a
    wrong prediction, and 0 for a right one.

    >>> detector = Detector("adwin", delta=0.002)
    >>> [row for row, error in enumerate([0] * 500 + [1] * 20) if detector.update(error)]
    [511]
    """

    def __init__(self, method: str = "adwin", **parameters: Any) -> None:
        self._kind = detector_class(method)
        self._kind.settings_class.parse(parameters)
        self._method, self._parameters = method, parameters
        self._detector: DriftDetector | None = None
        self._columns: list[Any] | None = None
        self._classes: dict[Any, int] = {}
        self._alarm = self._warning = False
        self._lock = Lock()

    @property
    def drift_detected(self) -> bool:
        """Whether the last `update` raised an alarm."""
        return self._alarm

    @property
    def warning_detected(self) -> bool:
        """Whether the last value gave a warning. Some methods never do."""
        return self._warning

    @property
    def measure(self) -> float:
        """The recent mean, or the last chunk's largest angle or smallest p-value; NaN at first."""
        return self._detector.measure if self._detector else float("nan")

    @property
    def estimation(self) -> float:
        """`measure` as River's adaptive trees ask for it, which is 0 at first."""
        return self._detector.measure if self._detector else 0.0

    @locked
    def update(self, x: Any, y: Any = None) -> bool:
        """Take one value or row, or several. `y` is their classes. Returns `drift_detected`."""
        rows = self._rows(x)
        detector = self._detector = self._detector or self._kind(rows.shape[1], **self._parameters)
        if rows.shape[1] != detector.features:
            raise UserError(f"a row has {detector.features} features, not {rows.shape[1]}")
        labels = self._labels(y, len(rows)) if detector.watches == "rows" else _NO_LABELS
        self._alarm = False
        while len(rows):
            signals = detector.watch(rows, labels)
            rows, labels, last = rows[len(signals) :], labels[len(signals) :], signals.item(-1)
            self._alarm, self._warning = self._alarm or last == ALARM, last == WARNING
        return self._alarm

    def clone(self) -> Self:
        """A detector with the same parameters that has seen nothing."""
        return type(self)(self._method, **self._parameters)

    def __repr__(self) -> str:
        given = (f", {name}={value!r}" for name, value in self._parameters.items())
        return f"Detector({self._method!r}{''.join(given)})"

    def _rows(self, x: Any) -> Floats:
        watches = self._kind.watches
        if isinstance(x, int | float) and x in (0, 1):  # the usual input needs no checks
            return np.array(x, np.float64, ndmin=2)
        if watches == "rows" and isinstance(x, Mapping | pd.Series | pd.DataFrame):
            x = self._in_order(x)
        try:
            numbers = np.asarray(x, np.float64)
        except (TypeError, ValueError) as error:
            raise UserError(f"{self._method} watches numbers only: {error}") from None
        if not (np.abs(numbers) <= LARGEST).all():
            raise UserError(f"the values hold NaN, infinity or a number beyond {LARGEST:g}")
        if numbers.ndim > 1 + (watches == "rows"):
            raise UserError(f"{self._method} cannot watch an array of shape {numbers.shape}")
        if watches in ("errors", "shares"):
            allowed = (numbers.round() if watches == "errors" else numbers).clip(0, 1)
            for value in numbers[numbers != allowed]:
                span = "of 0 or 1" if watches == "errors" else "from 0 to 1"
                raise UserError(
                    f"{self._method} watches errors {span}, not {value:g}; adwin, kswin, cusum "
                    "and page-hinkley take any number"
                )
        return np.atleast_2d(numbers) if watches == "rows" else numbers.reshape(-1, 1)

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
