"""SyncStream's PCA drift detector, which compares first principal components (Eq. 5)."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import Field
from scipy.linalg import lapack

from driftlab._utils.arrays import Floats, Ints, read_only
from driftlab.detectors.chunks import MIN_CLASS_ROWS, ChunkDetector, ChunkSettings
from driftlab.jit.decorators import kernel
from driftlab.state import SavedState, State

# A principal direction is "determined" if its standard error is below this angle.
MAX_STANDARD_ERROR = math.radians(10)


class AngleSettings(ChunkSettings):
    angle_threshold: float = Field(default=60, gt=0, le=90)
    """An angle of at least this many degrees raises an alarm."""
    undetermined: Literal["skip", "compare"] = "skip"
    """Whether to skip or still compare a class that has no clear first principal component."""


class Scatter:
    """One class's scatter in one chunk, in the features that vary.

    `matrix` is the scatter matrix or, where there are fewer rows than features, the centred rows.
    """

    def __init__(self, features: int, count: int, varying: Ints, matrix: Floats) -> None:
        self.count, self.varying, self.matrix = count, varying, matrix
        self._direction, self._cached_scale = np.zeros(features), b""

    @classmethod
    def of(cls, rows: Floats, indices: Ints | None = None) -> Self:
        indices = np.arange(len(rows)) if indices is None else indices
        varying, centred = _centre(read_only(rows, np.float64), indices)
        matrix = centred.T @ centred if len(indices) >= len(varying) else centred
        return cls(rows.shape[1], len(indices), varying, matrix)

    def direction(self, scale: Floats, if_determined: bool = False) -> Floats:
        """The leading eigenvector of the scaled rows' covariance; zeros if there is none."""
        varying_scale = scale[self.varying]
        if varying_scale.any() and varying_scale.tobytes() != self._cached_scale:
            scaled, is_scatter_matrix = (
                self.matrix * varying_scale,
                self.count >= len(varying_scale),
            )
            symmetric = scaled * varying_scale[:, None] if is_scatter_matrix else scaled @ scaled.T
            eigenvalues, leading = _leading_eigenpairs(symmetric, 2 if if_determined else 1)
            leading = leading if is_scatter_matrix else leading @ scaled
            self._direction[self.varying] = leading / (math.sqrt(leading @ leading) or 1)
            if len(eigenvalues) == 2 and not _is_determined(
                eigenvalues[1], eigenvalues[0], self.count
            ):
                self._direction[:] = 0
            self._cached_scale = varying_scale.tobytes()
        return self._direction


class AngleDetector(ChunkDetector):
    """SyncStream's PCA test (Shao and others, 2014): a class's main direction turns between chunks.

    `measure` is the largest angle among the classes, in degrees.
    """

    settings_class = AngleSettings
    settings: AngleSettings

    def compile(self) -> None:
        Scatter.of(np.zeros((1, 1)))

    def _summarise(self, rows: Floats, indices: Ints) -> Scatter:
        return Scatter.of(rows, indices)

    def _compare(self, earlier: Scatter, later: Scatter, scale: Floats) -> float:
        skip_undetermined = self.settings.undetermined == "skip"
        # Use the current scale for both chunks, or a change of scale would look like a rotation.
        first, second = (
            earlier.direction(scale, skip_undetermined),
            later.direction(scale, skip_undetermined),
        )
        cosine = abs(float(first @ second))  # an eigenvector has no sign
        if not (cosine or (first.any() and second.any())):
            return math.nan
        return math.degrees(math.acos(min(cosine, 1)))

    def _decide(self, measures: list[float]) -> tuple[float, bool]:
        return max(measures), max(measures) >= self.settings.angle_threshold

    def _summary_state(self, summary: Scatter) -> State:
        return {"count": summary.count, "varying": summary.varying, "matrix": summary.matrix}

    def _load_summary(self, saved: SavedState) -> Scatter:
        count = saved.integer("count", MIN_CLASS_ROWS)
        varying = saved.integers("varying", "n", below=self.features)
        matrix = saved.floats("matrix", min(count, len(varying)), "n", within=(-1e250, 1e250))
        return Scatter(self.features, count, varying, matrix)


def _is_determined(first: float, second: float, rows: int) -> bool:
    """Whether the first eigenvector's standard error is small enough (Anderson, 1963).

    `first` and `second` are the two largest eigenvalues.
    """
    return math.sqrt(abs(first) / rows) * math.sqrt(abs(second)) < MAX_STANDARD_ERROR * (
        first - second
    )


@kernel
def _centre(rows: Floats, indices: Ints) -> tuple[Ints, Floats]:
    """The features that vary among the indexed rows, and those rows centred in those features."""
    features, first = rows.shape[1], rows[indices[0]]
    totals, differs = np.zeros(features), np.zeros(features, np.int64)
    for i in indices:
        row = rows[i]
        for j in range(features):
            totals[j] += row[j]
            differs[j] |= row[j] != first[j]
    varying, count = np.empty(features, np.int64), 0
    for j in range(features):
        varying[count], totals[count] = j, totals[j] / len(indices)
        count += differs[j]
    centred = np.empty((len(indices), count))
    for n, i in enumerate(indices):
        for at in range(count):
            centred[n, at] = rows[i, np.uint64(varying[at])] - totals[at]
    return varying[:count], centred


def _leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues in ascending order, and the eigenvector of the last."""
    size = len(matrix)
    count = min(count, size)
    # On such small matrices, scipy.linalg.eigh's argument checks cost as much as the work.
    values, vectors, found, *_ = lapack.dsyevr(
        matrix, range="I", lower=1, il=size - count + 1, iu=size
    )
    if found == count:
        return values[:count], vectors[:, -1]
    # LAPACK may return too few of a subset when eigenvalues coincide.
    values, vectors = np.linalg.eigh(matrix)
    return values[-count:], vectors[:, -1]
