"""Intervals, and the scoring of drift alarms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def mean_and_margin(values: ArrayLike) -> tuple[float, float]:
    """A mean and the half-width of its 95% t interval, which is NaN for a single value."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return float(sample.mean()), math.nan
    error = sample.std(ddof=1) / math.sqrt(len(sample))
    return float(sample.mean()), float(stdtrit(len(sample) - 1, 0.975) * error)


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
