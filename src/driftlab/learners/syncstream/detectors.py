"""The two tests for sudden drift (Section 3.3). Both compare consecutive chunks, class by class."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.linalg import lapack

from driftlab.arrays import Floats, Ints, Labels, read_only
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
        rows = read_only(rows, np.float64)
        current = {int(c): self._summarise(rows, (labels == c).nonzero()[0]) for c in present}
        shared = current.keys() & self._previous.keys()
        measures = [self._compare(self._previous[c], current[c], scale) for c in shared]
        self._previous = current
        defined = [measure for measure in measures if not math.isnan(measure)]
        return self._judge(defined) if defined else (math.nan, False)

    @abstractmethod
    def _summarise(self, rows: Floats, chosen: Ints) -> Any: ...

    @abstractmethod
    def _compare(self, earlier: Any, later: Any, scale: Floats) -> float: ...

    @abstractmethod
    def _judge(self, measures: list[float]) -> tuple[float, bool]: ...


class Spread:
    """One class's scatter in one chunk."""

    def __init__(self, rows: Floats, chosen: Ints | None = None) -> None:
        chosen = np.arange(len(rows)) if chosen is None else chosen
        self._varying, centred = _centre(read_only(rows, np.float64), chosen)
        # Keep whichever is smaller: the scatter matrix, or the rows themselves.
        self._is_square = len(chosen) >= len(self._varying)
        self._matrix = centred.T @ centred if self._is_square else centred
        self._scale: Floats | None = None
        self._direction = np.zeros(rows.shape[1])

    def direction(self, scale: Floats) -> Floats:
        """The leading eigenvector of the scaled rows' covariance; zeros if they do not vary."""
        units = scale[self._varying]
        known = self._scale is not None and units.tobytes() == self._scale.tobytes()
        if not known and units.any():
            scaled = self._matrix * units
            if self._is_square:
                leading = _leading_eigenvector(scaled * units[:, None])
            else:
                leading = _leading_eigenvector(scaled @ scaled.T) @ scaled
            self._direction[self._varying] = leading / (math.sqrt(leading @ leading) or 1)
            self._scale = units
        return self._direction


class AngleDetector(Detector):
    """Eq. 5: the largest angle between a class's principal directions, in degrees."""

    def _summarise(self, rows: Floats, chosen: Ints) -> Spread:
        return Spread(rows, chosen)

    def _compare(self, earlier: Spread, later: Spread, scale: Floats) -> float:
        # Both under today's scale, or a change of scale would pass for a turn.
        first, second = earlier.direction(scale), later.direction(scale)
        cosine = abs(float(first @ second))  # an eigenvector has no sign
        if not (cosine or (first.any() and second.any())):
            return math.nan
        return math.degrees(math.acos(min(cosine, 1)))

    def _judge(self, measures: list[float]) -> tuple[float, bool]:
        return max(measures), max(measures) >= self._threshold


class RankDetector(Detector):
    """Eq. 9: the smallest two-sided p-value of the classes' rank statistics."""

    def __init__(self, threshold: float, divisor: int) -> None:
        super().__init__(threshold)
        self._divisor = divisor

    def _summarise(self, rows: Floats, chosen: Ints) -> Floats:
        columns = rows[chosen].T.copy()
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


@kernel
def _centre(rows: Floats, chosen: Ints) -> tuple[Ints, Floats]:
    """The features that vary among the chosen rows, and those rows less their mean in them."""
    features, first = rows.shape[1], rows[chosen[0]]
    totals, differs = np.zeros(features), np.zeros(features, np.int64)
    for i in chosen:
        row = rows[i]
        for j in range(features):
            totals[j] += row[j]
            differs[j] |= row[j] != first[j]
    varying, count = np.empty(features, np.int64), 0
    for j in range(features):
        varying[count], totals[count] = j, totals[j] / len(chosen)
        count += differs[j]
    centred = np.empty((len(chosen), count))
    for n, i in enumerate(chosen):
        for at in range(count):
            centred[n, at] = rows[i, np.uint64(varying[at])] - totals[at]
    return varying[:count], centred


def _leading_eigenvector(matrix: Floats) -> Floats:
    # At this size scipy.linalg.eigh would spend as long on its arguments as LAPACK on the work.
    _, vectors, found, *_ = lapack.dsyevr(
        matrix, range="I", lower=1, il=len(matrix), iu=len(matrix)
    )
    # LAPACK may return nothing for a subset when eigenvalues coincide.
    return (vectors if found else np.linalg.eigh(matrix)[1])[:, -1]
