"""Intervals, the consistency of published scores, and the scoring of drift alarms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def margin_of(values: ArrayLike) -> float:
    """The half-width of the mean's 95% t interval, which is NaN for fewer than two values."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return math.nan
    return float(stdtrit(len(sample) - 1, 0.975) * (sample.std(ddof=1) / math.sqrt(len(sample))))


def jackknife_margin(statistic: Callable[[np.ndarray], float], sample: np.ndarray) -> float:
    """The half-width of a 95% interval for any statistic of the sample's rows (Tukey, 1958)."""
    if len(sample) < 2:
        return math.nan
    left_out = [statistic(np.delete(sample, row, axis=0)) for row in range(len(sample))]
    return (len(sample) - 1) * margin_of(left_out)


def implied_accuracies(precision: float, recall: float, counts: Sequence[int]) -> list[float]:
    """The accuracies that two classes of these sizes can have, given their macro averages."""
    first, second = counts
    own = Polynomial([0, 1])  # the first class's recall
    right, other_right = first * own, second * (2 * recall - own)
    claimed = right + second - other_right
    other_claimed = first + second - claimed
    gap = right * other_claimed + other_right * claimed - 2 * precision * claimed * other_claimed
    recalls = (root.real for root in gap.roots().tolist() if not root.imag)
    possible = (x for x in recalls if 0 <= x <= 1 and 0 <= 2 * recall - x <= 1)
    return [float((right + other_right)(x)) / (first + second) for x in possible]


@dataclass(frozen=True)
class Detections:
    delays: list[int]  # in rows, for each change that was found
    misses: int
    false_alarms: int


def judge_alarms(alarms: Sequence[int], changes: Sequence[int], chunk_size: int) -> Detections:
    """Alarms and changes are given as the number of rows before them.

    An alarm is true if the change lies inside the two chunks that were compared.
    """
    delays, true = [], set()
    for change in changes:
        hits = [alarm for alarm in alarms if 0 < alarm - change < 2 * chunk_size]
        true.update(hits)
        delays += [int(min(hits) - change)] if hits else []
    return Detections(delays, len(changes) - len(delays), len(set(alarms) - true))
