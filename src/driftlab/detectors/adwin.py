"""ADWIN (Bifet and Gavalda, 2007): the mean of a window that shrinks when its two ends differ."""

import math

import numpy as np

from driftlab._utils.arrays import Struct
from driftlab.jit.decorators import helper
from driftlab.state import SavedState, State, require

DELTA = 0.002  # MOA's default
CLOCK = 32
MAX_BUCKETS = 5  # in each row of the exponential histogram
_BUCKET_ROWS = 40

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
def update(
    window: Struct, value: float, delta: float, value_range: float = 1.0, clock: int = CLOCK
) -> bool:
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
    if window.inputs % clock == 0 and window.width > 10 and value_range > 0:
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
