"""Reductions and copies in index order. NumPy's own would need reference counts."""

import numpy as np

from driftlab.jit.decorators import inlined


@inlined
def sum_of(values: np.ndarray, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += values[i]
    return total


@inlined
def argmax(values: np.ndarray, length: int) -> int:
    """The index of the first maximum. 0 if there are no values, or if the first is NaN."""
    best = 0
    for i in range(1, length):
        if values[i] > values[best]:
            best = i
    return best


@inlined
def copy_into(target: np.ndarray, values: np.ndarray, length: int) -> None:
    for i in range(length):
        target[i] = values[i]
