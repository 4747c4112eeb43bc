"""A numeric feature's best gain, from tables, at a tenth of the cost of the exact one."""

import math

import numpy as np

from driftlab.jit.decorators import helper, inlined
from driftlab.learners.moa.forest import HIGH, LOW, MEAN, NONE, SCATTER, THRESHOLDS, Forest
from driftlab.learners.moa.observers import deviation

LEAST_BRANCH_SHARE = 0.01

_STEPS, _REACH = 4096, 8.0  # of the tables, and of z
_SHARES = np.arange(_STEPS + 2) / _STEPS
# Interpolated, the first is off by under 5e-7, and the second by under 1.3e-4.
_NORMAL = np.array([math.erfc((1 - 2 * share) * _REACH / math.sqrt(2)) / 2 for share in _SHARES])
_BITS = -_SHARES * np.log2(np.where(_SHARES, _SHARES, 1))
_TERM_ERROR = 1.5e-4
# Below this, the exact way loses its own digits to a huge density.
_LEAST_DEVIATION = 1e-7


@inlined
def estimate_error(classes: int) -> float:
    """Each branch has a term for each class, and one for itself."""
    return 2 * (classes + 1) * _TERM_ERROR


@inlined
def threshold_at(low: float, high: float, candidate: int) -> float:
    return (high - low) / (THRESHOLDS + 1) * (candidate + 1) + low


@helper
def estimated_gain(
    forest: Forest, leaf: int, j: int, low: float, high: float, entropy: float
) -> float:
    """NaN where it cannot be trusted."""
    sums, total = forest.gains[-2 * THRESHOLDS :], 0.0
    lefts, bits = sums[:THRESHOLDS], sums[THRESHOLDS:]
    sums[:] = 0
    for observer in forest.observer_of[leaf]:
        total += forest.observers[observer].weight if observer != NONE else 0.0
    for observer in forest.observer_of[leaf]:
        if observer == NONE:
            continue
        moments, weight = forest.moments[observer], forest.observers[observer].weight
        least, most, sigma = (
            moments[LOW, j],
            moments[HIGH, j],
            deviation(moments[SCATTER, j], weight),
        )
        if least < most and not sigma > _LEAST_DEVIATION:
            return math.nan
        share, mean, pace = weight / total, moments[MEAN, j], 0.5 / _REACH / sigma
        for candidate in range(THRESHOLDS):
            threshold = threshold_at(low, high, candidate)
            if least <= threshold < most:
                left = share * _looked_up(_NORMAL, 0.5 + (threshold - mean) * pace)
            else:
                left = share if threshold >= most else 0.0
            lefts[candidate] += left
            bits[candidate] += _looked_up(_BITS, left) + _looked_up(_BITS, share - left)
    best = -math.inf
    for candidate in range(THRESHOLDS):
        left, right = lefts[candidate], 1 - lefts[candidate]
        if abs(min(left, right) - LEAST_BRANCH_SHARE) < _TERM_ERROR / 100:
            return math.nan
        if (
            low < threshold_at(low, high, candidate) < high
            and min(left, right) > LEAST_BRANCH_SHARE
        ):
            remaining = bits[candidate] - _looked_up(_BITS, left) - _looked_up(_BITS, right)
            best = max(best, entropy - remaining)
    return best


@inlined
def _looked_up(table: np.ndarray, share: float) -> float:
    place = (min(share, 1.0) if share > 0 else 0.0) * _STEPS
    at = np.uint32(place)
    return table[at] + (place - at) * (table[at + np.uint32(1)] - table[at])
