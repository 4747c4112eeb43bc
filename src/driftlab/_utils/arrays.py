"""The arrays that the parts of driftlab hand to each other."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Labels = NDArray[np.int32]
Flags = NDArray[np.bool_]

# An element of a structured array, whose fields compiled code reads as attributes.
Struct = Any

# Columns of equal length, by name. A column may have further axes.
Columns = dict[str, np.ndarray]

# A row without a label, or without a prediction.
NO_LABEL = -1

# The limit on a feature: squares and their sums must stay finite in every learner.
LARGEST = 1e100
# A narrower range counts as none, so that squared distances stay finite after scaling.
MIN_SPREAD = 1e-50


def scale_factors(ranges: Floats, span: float = 1) -> Floats:
    """The factor that stretches each range to `span`; 0 for a feature that does not vary."""
    return np.divide(span, ranges, out=np.zeros_like(ranges), where=ranges > MIN_SPREAD)


def read_only(values: ArrayLike, dtype: type) -> np.ndarray:
    """Give all input the same memory layout, since numba compiles anew for each layout."""
    array: np.ndarray = np.asarray(values, dtype, order="C")
    view = array.view() if array.flags.aligned else array.copy()
    view.flags.writeable = False
    return view
