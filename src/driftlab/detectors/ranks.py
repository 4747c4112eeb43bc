"""SyncStream's statistical drift detector, a Brunner-Munzel rank test (Eqs. 6 to 9)."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import Floats, Ints
from driftlab.detectors.chunks import MIN_CLASS_ROWS, ChunkDetector, ChunkSettings
from driftlab.jit.decorators import helper, kernel
from driftlab.state import SavedState, State, require


class RankSettings(ChunkSettings):
    p_threshold: float = Field(default=0.01, gt=0, lt=1)
    """A p-value at or below this raises an alarm."""
    rank_statistic: Literal["mean", "sum"] = "sum"
    """sum is Eq. 9. mean divides it by the number of features, and seldom raises an alarm."""


class RankDetector(ChunkDetector):
    """SyncStream's rank test (Shao and others, 2014): a class's rows shift between two chunks.

    `measure` is the smallest two-sided p-value of the classes' rank statistics.
    """

    settings_class = RankSettings
    settings: RankSettings

    def compile(self) -> None:
        rank_statistic(np.zeros((1, 2)), np.zeros((1, 2)))

    def _summarise(self, rows: Floats, chosen: Ints) -> Floats:
        columns = rows[chosen].T.copy()
        columns.sort()
        return columns

    def _compare(self, earlier: Floats, later: Floats, scale: Floats) -> float:
        divisor = self.features if self.settings.rank_statistic == "mean" else 1
        return math.erfc(abs(rank_statistic(earlier, later)) / divisor / math.sqrt(2))

    def _decide(self, measures: list[float]) -> tuple[float, bool]:
        return min(measures), min(measures) <= self.settings.p_threshold

    def _summary_state(self, summary: Floats) -> State:
        return {"sorted": summary}

    def _load_summary(self, saved: SavedState) -> Floats:
        columns = saved.floats("sorted", "features", "n")
        require(columns.shape[1] >= MIN_CLASS_ROWS, "sorted")
        return columns


@kernel
def rank_statistic(earlier: Floats, later: Floats) -> float:
    """W_BF of Eq. 9. Each sample is given as features x rows, sorted within each feature."""
    m, n = earlier.shape[1], later.shape[1]
    shift = scatter_m = scatter_n = 0.0
    for j in range(len(earlier)):
        mean_m, squares_m = _placements(earlier[j], later[j])
        mean_n, squares_n = _placements(later[j], earlier[j])
        shift += (mean_m + (m + 1) / 2) - (mean_n + (n + 1) / 2)  # mean ranks in the union
        scatter_m += squares_m
        scatter_n += squares_n
    variance = (m + n) * (scatter_m / (m - 1) / n + scatter_n / (n - 1) / m)  # Eqs. 6 to 8
    # With no variance, the samples are either all tied (0) or do not overlap (infinite).
    return math.sqrt(m * n / (m + n)) * shift / math.sqrt(variance) if shift else 0.0


@helper
def _placements(sample: Floats, other: Floats) -> tuple[float, float]:
    """The mean and the sum of squared deviations of the placements of `sample` in `other`.

    A value's placement is its mid-rank in the union minus its mid-rank in its own sample. That
    equals the number of smaller values in `other`, with ties counting half.
    """
    if sample[0] == sample[-1] == other[0] == other[-1]:
        return len(other) / 2, 0.0
    below = not_above = 0
    total = squares = 0.0  # sums of half-integers and their squares, so both are exact
    for value in sample:
        while below < len(other) and other[below] < value:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(other) and other[not_above] == value:
            not_above += 1
        placement = (below + not_above) / 2
        total += placement
        squares += placement * placement
    mean = total / len(sample)
    return mean, max(squares - total * mean, 0.0)
