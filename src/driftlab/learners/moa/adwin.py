"""ADWIN (Bifet and Gavalda, 2007): the mean of a window that shrinks when its two ends differ."""

import math

import numpy as np

from driftlab.arrays import Record
from driftlab.learners.compiling import routine

DELTA = 0.002
CLOCK = 32
MOST_BUCKETS = 5  # in a row
_ROWS = 40

# A bucket in row i sums up 2^i inputs. Within a row the oldest comes first.
ADWIN = np.dtype(
    [
        ("width", np.int64),
        ("total", np.float64),
        ("scatter", np.float64),
        ("inputs", np.int64),
        ("top_row", np.int64),
        ("buckets", np.int64, _ROWS),
        ("totals", np.float64, (_ROWS, MOST_BUCKETS + 1)),
        ("scatters", np.float64, (_ROWS, MOST_BUCKETS + 1)),
    ]
)


@routine
def reset(window: Record) -> None:
    window.width = window.inputs = window.top_row = 0
    window.total = window.scatter = 0.0
    window.buckets[:] = 0


@routine
def estimate(window: Record) -> float:
    """The window's mean; NaN while it is empty."""
    return window.total / window.width


@routine
def update(window: Record, value: float) -> bool:
    """Take the next input. Returns whether the window was cut."""
    window.inputs += 1
    window.width += 1
    if window.width > 1:
        gap = value - window.total / (window.width - 1)
        window.scatter += (window.width - 1) * gap * gap / window.width
    window.total += value

    row, total, scatter = 0, value, 0.0
    while True:
        window.totals[row, window.buckets[row]] = total
        window.scatters[row, window.buckets[row]] = scatter
        window.buckets[row] += 1
        if window.buckets[row] <= MOST_BUCKETS:
            break
        size = 1 << row
        gap = window.totals[row, 0] / size - window.totals[row, 1] / size
        total = window.totals[row, 0] + window.totals[row, 1]
        scatter = window.scatters[row, 0] + window.scatters[row, 1] + size * gap * gap / 2
        _remove_oldest(window, row)
        _remove_oldest(window, row)
        row += 1
    window.top_row = max(window.top_row, row)

    changed = False
    if window.inputs % CLOCK == 0 and window.width > 10:
        while _has_cut(window):
            _drop_oldest_bucket(window)
            changed = True
    return changed


@routine
def _has_cut(window: Record) -> bool:
    confidence = math.log(2 * math.log(window.width) / DELTA)
    variance = window.scatter / window.width
    older, older_total = 0, 0.0
    for row in range(window.top_row, -1, -1):
        for bucket in range(window.buckets[row]):
            older += 1 << row
            older_total += window.totals[row, bucket]
            newer = window.width - older
            if min(older, newer) >= 7:
                m = 1 / (older - 4) + 1 / (newer - 4)
                bound = math.sqrt(2 * m * variance * confidence) + 2 / 3 * confidence * m
                if abs(older_total / older - (window.total - older_total) / newer) > bound:
                    return True
    return False


@routine
def _drop_oldest_bucket(window: Record) -> None:
    row = window.top_row
    size, total = 1 << row, window.totals[row, 0]
    window.width -= size
    window.total -= total
    gap = total / size - window.total / window.width
    between = size * window.width * gap * gap / (size + window.width)
    window.scatter -= window.scatters[row, 0] + between
    _remove_oldest(window, row)
    if window.buckets[row] == 0:
        window.top_row -= 1


@routine
def _remove_oldest(window: Record, row: int) -> None:
    window.buckets[row] -= 1
    for bucket in range(window.buckets[row]):
        window.totals[row, bucket] = window.totals[row, bucket + 1]
        window.scatters[row, bucket] = window.scatters[row, bucket + 1]
