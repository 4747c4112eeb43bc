"""ADWIN (Bifet and Gavalda, 2007): the mean of a window that shrinks when its two ends differ."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import Floats, Labels, Struct, read_only
from driftlab._utils.settings import Settings
from driftlab.detectors.base import DriftDetector
from driftlab.jit.decorators import helper, kernel
from driftlab.state import SavedState, State, require

DELTA = 0.002  # MOA's default
CLOCK = 32
MAX_BUCKETS = 5  # in each row of the exponential histogram
_BUCKET_ROWS = 40
# A value is clipped to so many ranges beyond the extremes so far. One wild value would otherwise
# swell the window's variance, and hide every later change.
_REACH = 3
_ROUNDING = 1e-9  # a smaller share of the values' size is the rounding error of the sums
_LOW, _HIGH, _VARIED = range(3)  # the extremes so far, and whether there was a third value

# A bucket in row i summarises 2^i inputs. Within a row the oldest bucket comes first. A "scatter"
# is a sum of squared deviations from the mean.
ADWIN = np.dtype(
    [
        ("width", np.int64),
        ("total", np.float64),
        ("scatter", np.float64),
        ("inputs", np.int64),
        ("top_row", np.int64),
        ("buckets", np.int64, _BUCKET_ROWS),
        ("totals", np.float64, (_BUCKET_ROWS, MAX_BUCKETS + 1)),
        ("scatters", np.float64, (_BUCKET_ROWS, MAX_BUCKETS + 1)),
    ]
)


class AdwinSettings(Settings):
    delta: float = Field(default=DELTA, gt=0, lt=1)
    """The significance level. A larger value detects changes sooner, with more false alarms."""
    value_range: float = Field(default=0, ge=0)
    """How far apart two values can be. 0 measures that from the values, so that the unit does not
    matter. MOA and River take it to be 1."""


class Adwin(DriftDetector):
    """ADWIN as a detector. `measure` is the mean of the window.

    Learners do not use this class. They call the compiled functions below.
    """

    settings_class = AdwinSettings
    settings: AdwinSettings
    watches_rows = False

    def __init__(self, features: int, **parameters: Any) -> None:
        super().__init__(features, **parameters)
        self._window = np.zeros(1, ADWIN)
        self._seen = np.array([np.inf, -np.inf, 0])

    def update(self, rows: Floats, labels: Labels) -> bool:
        values = read_only(rows[:, 0], np.float64)
        cut, self.measure = _update_all(
            self._window,
            self._seen,
            values,
            self.settings.delta,
            float(self.settings.value_range),
        )
        return cut


def windows_state(windows: np.ndarray) -> State:
    used = np.arange(MAX_BUCKETS) < windows["buckets"][..., None]
    state = {name: windows[name] for name in ("inputs", "total", "scatter", "buckets")}
    return state | {
        name: np.where(used, windows[name][..., :MAX_BUCKETS], 0) for name in ("totals", "scatters")
    }


def load_windows(saved: SavedState, count: int) -> np.ndarray:
    windows = np.zeros(count, ADWIN)
    buckets = saved.integers("buckets", count, _BUCKET_ROWS, below=MAX_BUCKETS + 1)
    filled_rows = np.count_nonzero(buckets, axis=1)
    require(
        not buckets[
            np.arange(_BUCKET_ROWS) >= np.minimum(filled_rows, _BUCKET_ROWS - 1)[:, None]
        ].any(),
        "buckets",
    )
    windows["buckets"], windows["width"] = buckets, buckets @ (1 << np.arange(_BUCKET_ROWS))
    windows["top_row"] = np.maximum(filled_rows - 1, 0)
    windows["inputs"] = saved.integers("inputs", count)
    for name in ("total", "scatter"):
        windows[name] = saved.floats(name, count)
        windows[f"{name}s"][..., :MAX_BUCKETS] = saved.floats(
            f"{name}s", count, _BUCKET_ROWS, MAX_BUCKETS
        )
    return windows


@kernel
def _update_all(
    windows: np.ndarray, seen: Floats, values: Floats, delta: float, value_range: float
) -> tuple[bool, float]:
    window, cut = windows[0], False
    for value in values:
        reach = _REACH * (seen[_HIGH] - seen[_LOW])
        if not value_range and window.inputs >= CLOCK and reach > 0:
            value = min(max(value, seen[_LOW] - reach), seen[_HIGH] + reach)
        cut |= update(window, value, delta, value_range or _measure_range(window, seen, value))
    return cut, estimate(window)


@helper
def _measure_range(window: Struct, seen: Floats, value: float) -> float:
    """The gap between the values of a stream that has only two, and otherwise six deviations.

    Unlike the extremes, the deviation follows the window when it shrinks.
    """
    low, high = seen[_LOW], seen[_HIGH]
    if low < high and value != low and value != high:
        seen[_VARIED] = 1
    low, high = seen[_LOW], seen[_HIGH] = min(low, value), max(high, value)
    if not seen[_VARIED]:
        return high - low
    deviation = math.sqrt(max(window.scatter, 0) / window.width)
    return max(6 * deviation, _ROUNDING * max(-low, high))


@helper
def reset(window: Struct) -> None:
    window.width = window.inputs = window.top_row = 0
    window.total = window.scatter = 0.0
    window.buckets[:] = 0


@helper
def estimate(window: Struct) -> float:
    """The window's mean; NaN while it is empty."""
    return window.total / window.width


@helper
def update(window: Struct, value: float, delta: float, value_range: float = 1.0) -> bool:
    """Add a value to the window. Returns whether a change was detected, which shrinks it."""
    window.inputs += 1
    window.width += 1
    if window.width > 1:
        difference = value - window.total / (window.width - 1)
        window.scatter += (window.width - 1) * difference * difference / window.width
    window.total += value

    row, total, scatter = 0, value, 0.0
    while True:
        window.totals[row, window.buckets[row]] = total
        window.scatters[row, window.buckets[row]] = scatter
        window.buckets[row] += 1
        if window.buckets[row] <= MAX_BUCKETS:
            break
        size = 1 << row
        difference = window.totals[row, 0] / size - window.totals[row, 1] / size
        total = window.totals[row, 0] + window.totals[row, 1]
        scatter = (
            window.scatters[row, 0] + window.scatters[row, 1] + size * difference * difference / 2
        )
        _remove_oldest(window, row)
        _remove_oldest(window, row)
        row += 1
    window.top_row = max(window.top_row, row)

    changed = False
    if window.inputs % CLOCK == 0 and window.width > 10 and value_range > 0:
        while _has_cut(window, delta, value_range):
            _drop_oldest_bucket(window)
            changed = True
    return changed


@helper
def error_increased(window: Struct, wrong: bool, delta: float) -> bool:
    """Add a prediction's error. Returns whether a change was detected and the error rate rose."""
    before = estimate(window)
    return update(window, wrong, delta) and estimate(window) > before


@helper
def _has_cut(window: Struct, delta: float, value_range: float) -> bool:
    """Whether an older and a newer part of the window differ significantly in their means."""
    log_term = math.log(2 * math.log(window.width) / delta)
    variance = window.scatter / window.width
    older_width, older_total = 0, 0.0
    for row in range(window.top_row, -1, -1):
        for bucket in range(window.buckets[row]):
            older_width += 1 << row
            older_total += window.totals[row, bucket]
            newer_width = window.width - older_width
            if min(older_width, newer_width) >= 7:
                m = 1 / (older_width - 4) + 1 / (newer_width - 4)
                bound = math.sqrt(2 * m * variance * log_term) + 2 / 3 * log_term * m * value_range
                if (
                    abs(older_total / older_width - (window.total - older_total) / newer_width)
                    > bound
                ):
                    return True
    return False


@helper
def _drop_oldest_bucket(window: Struct) -> None:
    row = window.top_row
    size, total = 1 << row, window.totals[row, 0]
    window.width -= size
    window.total -= total
    difference = total / size - window.total / window.width
    between = size * window.width * difference * difference / (size + window.width)
    window.scatter -= window.scatters[row, 0] + between
    _remove_oldest(window, row)
    if window.buckets[row] == 0:
        window.top_row -= 1


@helper
def _remove_oldest(window: Struct, row: int) -> None:
    window.buckets[row] -= 1
    for bucket in range(window.buckets[row]):
        window.totals[row, bucket] = window.totals[row, bucket + 1]
        window.scatters[row, bucket] = window.scatters[row, bucket + 1]
