"""The sine and the exponential as series, which unlike calls work on whole vectors."""

import math
from typing import Any

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import inlined
from driftlab.jit.lanes import (
    F64_LANES,
    broadcast,
    fma,
    less_equal_mask,
    load,
    maximum,
    minimum,
    store,
    trailing_zeros,
)

_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(12, -1, -1))
_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))
_SMALL, _SMALL_SINE_SERIES = 0.25, _SINE_SERIES[-7:-1]


@inlined
def exp_neg(distance: float) -> float:
    """exp(-x) to 14 digits, as the 64th power of a series."""
    small, total = min(distance, 32.0) / -64, 0.0
    for coefficient in _EXP_SERIES:
        total = total * small + coefficient
    for _ in range(6):
        total *= total
    return total


@inlined
def four_sines(diffs: Floats, at: int) -> None:
    """Replace four vectors of gaps with their sines. They are independent, and so overlap.

    The series is exact to rounding here and, unlike a library's sine, the same everywhere.
    """
    a, b = _load_clipped(diffs, at), _load_clipped(diffs, at + F64_LANES)
    c, d = _load_clipped(diffs, at + 2 * F64_LANES), _load_clipped(diffs, at + 3 * F64_LANES)
    p = q = r = s = broadcast(_SINE_SERIES[0])
    for coefficient in _SINE_SERIES[1:]:
        term = broadcast(coefficient)
        p, q = fma(p, a * a, term), fma(q, b * b, term)
        r, s = fma(r, c * c, term), fma(s, d * d, term)
    store(diffs, at, p * a)
    store(diffs, at + F64_LANES, q * b)
    store(diffs, at + 2 * F64_LANES, r * c)
    store(diffs, at + 3 * F64_LANES, s * d)


@inlined
def _load_clipped(diffs: Floats, at: int) -> Any:
    """The coupling stays at its peak beyond pi/2, where rescaling can leave old prototypes."""
    return minimum(maximum(load(diffs, at), broadcast(-math.pi / 2)), broadcast(math.pi / 2))


@inlined
def accurate_sines(diffs: Floats, at: int) -> None:
    """Replace a vector of gaps with their sines, where even the last digit matters.

    For a small gap the series only corrects the gap, so the result is all but correctly rounded.
    For a large one it would not be, and the C library is asked. The last vector of `diffs` is
    scratch space.
    """
    diff = load(diffs, at)
    square, total = diff * diff, broadcast(_SMALL_SINE_SERIES[0])
    for coefficient in _SMALL_SINE_SERIES[1:]:
        total = fma(total, square, broadcast(coefficient))
    large = less_equal_mask(broadcast(_SMALL**2), square)
    store(diffs, at, fma(total * square, diff, diff))
    if large:
        store(diffs, len(diffs) - F64_LANES, diff)
    while large:
        lane, large = trailing_zeros(large), large & (large - 1)
        diffs[at + lane] = math.sin(diffs[len(diffs) - F64_LANES + lane])
