"""The two tests for sudden drift (Section 3.3). Both compare consecutive chunks, class by class."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.linalg import eigh

from driftlab.arrays import Floats, Labels
from driftlab.learners.compiling import kernel, routine

# The paper asks for more than 20 rows of a class before it trusts Eq. 9.
LEAST_ROWS = 21


class Detector(ABC):
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._previous: dict[int, Any] = {}

    def update(self, rows: Floats, labels: Labels, scale: Floats) -> tuple[float, bool]:
        """Take the next chunk. Returns the measure (NaN if no class allows one) and the alarm."""
        present = np.flatnonzero(np.bincount(labels) >= LEAST_ROWS)
        current = {int(label): self._summarise(rows[labels == label]) for label in present}
        shared = current.keys() & self._previous.keys()
        measures = [self._compare(self._previous[c], current[c], scale) for c in shared]
        self._previous = current
        defined = [measure for measure in measures if not math.isnan(measure)]
        return self._judge(defined) if defined else (math.nan, False)

    @abstractmethod
    def _summarise(self, rows: Floats) -> Any: ...

    @abstractmethod
    def _compare(self, earlier: Any, later: Any, scale: Floats) -> float: ...

    @abstractmethod
    def _judge(self, measures: list[float]) -> tuple[float, bool]: ...


class Spread:
    """One class's scatter in one chunk."""

    def __init__(self, rows: Floats) -> None:
        self._varying = np.flatnonzero((rows != rows[0]).any(axis=0))
        centred = rows[:, self._varying]
        centred -= centred.mean(axis=0)
        # Keep whichever is smaller: the scatter matrix, or the rows themselves.
        self._is_square = len(rows) >= len(self._varying)
        self._matrix = centred.T @ centred if self._is_square else centred
        self._scale: Floats | None = None
        self._direction = np.zeros(rows.shape[1])

    def direction(self, scale: Floats) -> Floats:
        """The leading eigenvector of the scaled rows' covariance; zeros if they do not vary."""
        units = scale[self._varying]
        if units.any() and not (self._scale is not None and np.array_equal(units, self._scale)):
            scaled = self._matrix * units
            if self._is_square:
                leading = _leading_eigenvector(scaled * units[:, None])
            else:
                leading = _leading_eigenvector(scaled @ scaled.T) @ scaled
            self._direction[self._varying] = leading / (np.linalg.norm(leading) or 1)
            self._scale = units
        return self._direction


class AngleDetector(Detector):
    """Eq. 5: the largest angle between a class's principal directions, in degrees."""

    def _summarise(self, rows: Floats) -> Spread:
        return Spread(rows)

    def _compare(self, earlier: Spread, later: Spread, scale: Floats) -> float:
        # Both under today's scale, or a change of scale would pass for a turn.
        first, second = earlier.direction(scale), later.direction(scale)
        if not (first.any() and second.any()):
            return math.nan
        return math.degrees(
            math.acos(min(abs(float(first @ second)), 1))
        )  # an eigenvector has no sign

    def _judge(self, measures: list[float]) -> tuple[float, bool]:
        return max(measures), max(measures) >= self._threshold


class RankDetector(Detector):
    """Eq. 9: the smallest two-sided p-value of the classes' rank statistics."""

    def __init__(self, threshold: float, divisor: int) -> None:
        super().__init__(threshold)
        self._divisor = divisor

    def _summarise(self, rows: Floats) -> Floats:
        columns = rows.T.copy()
        columns.sort()
        return columns

    def _compare(self, earlier: Floats, later: Floats, scale: Floats) -> float:
        return math.erfc(abs(rank_statistic(earlier, later)) / self._divisor / math.sqrt(2))

    def _judge(self, measures: list[float]) -> tuple[float, bool]:
        return min(measures), min(measures) <= self._threshold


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
    # Without variance the samples are all ties (no shift), or wholly apart (infinite).
    return math.sqrt(m * n / (m + n)) * shift / math.sqrt(variance) if shift else 0.0


@routine
def _placements(own: Floats, other: Floats) -> tuple[float, float]:
    """The mean and scatter of (mid-rank in the union - mid-rank in the own sample).

    That difference is the number of the other sample's values below, with ties counting half.
    """
    if own[0] == own[-1] == other[0] == other[-1]:
        return len(other) / 2, 0.0
    below = not_above = 0
    total = squares = 0.0  # of half-integers, so both are exact
    for value in own:
        while below < len(other) and other[below] < value:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(other) and other[not_above] == value:
            not_above += 1
        placement = (below + not_above) / 2
        total += placement
        squares += placement * placement
    mean = total / len(own)
    return mean, max(squares - total * mean, 0.0)


def _leading_eigenvector(matrix: Floats) -> Floats:
    last = len(matrix) - 1
    vectors = eigh(matrix, subset_by_index=(last, last), check_finite=False)[1]
    # LAPACK may return nothing for a subset when eigenvalues coincide.
    return (vectors if vectors.size else np.linalg.eigh(matrix)[1])[:, -1]
