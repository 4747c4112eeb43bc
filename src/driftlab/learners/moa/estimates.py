"""Estimates a numeric feature's best information gain from lookup tables.

An estimate costs a tenth as much as the exact gain.
"""

import math

import numpy as np

from driftlab.jit.decorators import helper, inlined
from driftlab.learners.moa.forest import HIGH, LOW, MEAN, NONE, SCATTER, THRESHOLDS, Forest
from driftlab.learners.moa.observers import deviation

MIN_BRANCH_FRACTION = 0.01

_TABLE_STEPS, _MAX_Z = 4096, 8.0  # the tables' resolution, and the largest z-score
_GRID = np.arange(_TABLE_STEPS + 2) / _TABLE_STEPS
# The interpolation error is below 5e-7 for the first table, and 1.3e-4 for the second.
_NORMAL_CDF = np.array(
    [math.erfc((1 - 2 * fraction) * _MAX_Z / math.sqrt(2)) / 2 for fraction in _GRID]
)
_ENTROPY_TERMS = -_GRID * np.log2(np.where(_GRID, _GRID, 1))
_TERM_ERROR = 1.5e-4
# Below this deviation the density is so large that the exact computation loses precision.
_MIN_DEVIATION = 1e-7


@inlined
def gain_error_bound(classes: int) -> float:
    """The largest error of an estimated gain. Each branch has a term per class, plus one."""
    return 2 * (classes + 1) * _TERM_ERROR


@inlined
def threshold_at(low: float, high: float, candidate: int) -> float:
    return (high - low) / (THRESHOLDS + 1) * (candidate + 1) + low


@helper
def estimated_gain(
    forest: Forest, leaf: int, j: int, low: float, high: float, entropy: float
) -> float:
    """Feature j's estimated best gain, or NaN if the estimate would be unreliable."""
    sums, total = forest.gains[-2 * THRESHOLDS :], 0.0
    lefts, bits = sums[:THRESHOLDS], sums[THRESHOLDS:]
    sums[:] = 0
    for observer in forest.observer_of[leaf]:
        total += forest.observers[observer].weight if observer != NONE else 0.0
    for observer in forest.observer_of[leaf]:
        if observer == NONE:
            continue
        moments, weight = forest.moments[observer], forest.observers[observer].weight
        class_low, class_high, sigma = (
            moments[LOW, j],
            moments[HIGH, j],
            deviation(moments[SCATTER, j], weight),
        )
        if class_low < class_high and not sigma > _MIN_DEVIATION:
            return math.nan
        fraction, mean, z_scale = weight / total, moments[MEAN, j], 0.5 / _MAX_Z / sigma
        for candidate in range(THRESHOLDS):
            threshold = threshold_at(low, high, candidate)
            if class_low <= threshold < class_high:
                left = fraction * _interpolate(_NORMAL_CDF, 0.5 + (threshold - mean) * z_scale)
            else:
                left = fraction if threshold >= class_high else 0.0
            lefts[candidate] += left
            bits[candidate] += _interpolate(_ENTROPY_TERMS, left) + _interpolate(
                _ENTROPY_TERMS, fraction - left
            )
    best = -math.inf
    for candidate in range(THRESHOLDS):
        left, right = lefts[candidate], 1 - lefts[candidate]
        if abs(min(left, right) - MIN_BRANCH_FRACTION) < _TERM_ERROR / 100:
            return math.nan
        if (
            low < threshold_at(low, high, candidate) < high
            and min(left, right) > MIN_BRANCH_FRACTION
        ):
            remaining = (
                bits[candidate]
                - _interpolate(_ENTROPY_TERMS, left)
                - _interpolate(_ENTROPY_TERMS, right)
            )
            best = max(best, entropy - remaining)
    return best


@inlined
def _interpolate(table: np.ndarray, fraction: float) -> float:
    position = (min(fraction, 1.0) if fraction > 0 else 0.0) * _TABLE_STEPS
    at = np.uint32(position)
    return table[at] + (position - at) * (table[at + np.uint32(1)] - table[at])
