"""The sine and the exponential as series, which unlike calls work on whole vectors."""

import math
from typing import Any

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import inlined
from driftlab.jit.lanes import (
    DOUBLES,
    at_most,
    broadcast,
    fused,
    greater,
    lesser,
    load,
    store,
    trailing_zeros,
)

_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(12, -1, -1))
_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))
_SMALL, _SMALL_SINE_SERIES = 0.25, _SINE_SERIES[-7:-1]


@inlined
def decay(distance: float) -> float:
    """exp(-x) to 14 digits, as the 64th power of a series."""
    small, total = min(distance, 32.0) / -64, 0.0
    for coefficient in _EXP_SERIES:
        total = total * small + coefficient
    for _ in range(6):
        total *= total
    return total


@inlined
def four_sines(gaps: Floats, at: int) -> None:
    """Replace four vectors of gaps with their sines. They are independent, and so overlap.

    The series is exact to rounding here and, unlike a library's sine, the same everywhere.
    """
    a, b = _within_peaks(gaps, at), _within_peaks(gaps, at + DOUBLES)
    c, d = _within_peaks(gaps, at + 2 * DOUBLES), _within_peaks(gaps, at + 3 * DOUBLES)
    p = q = r = s = broadcast(_SINE_SERIES[0])
    for coefficient in _SINE_SERIES[1:]:
        term = broadcast(coefficient)
        p, q = fused(p, a * a, term), fused(q, b * b, term)
        r, s = fused(r, c * c, term), fused(s, d * d, term)
    store(gaps, at, p * a)
    store(gaps, at + DOUBLES, q * b)
    store(gaps, at + 2 * DOUBLES, r * c)
    store(gaps, at + 3 * DOUBLES, s * d)


@inlined
def _within_peaks(gaps: Floats, at: int) -> Any:
    """The coupling stays at its peak beyond pi/2, where rescaling can leave old prototypes."""
    return lesser(greater(load(gaps, at), broadcast(-math.pi / 2)), broadcast(math.pi / 2))


@inlined
def rounded_sines(gaps: Floats, at: int) -> None:
    """Replace a vector of gaps with their sines, where even the last digit matters.

    For a small gap the series only corrects the gap, so the result is all but correctly rounded.
    For a large one it would not be, and the C library is asked. The last vector of `gaps` is
    scratch space.
    """
    gap = load(gaps, at)
    square, total = gap * gap, broadcast(_SMALL_SINE_SERIES[0])
    for coefficient in _SMALL_SINE_SERIES[1:]:
        total = fused(total, square, broadcast(coefficient))
    large = at_most(broadcast(_SMALL**2), square)
    store(gaps, at, fused(total * square, gap, gap))
    if large:
        store(gaps, len(gaps) - DOUBLES, gap)
    while large:
        lane, large = trailing_zeros(large), large & (large - 1)
        gaps[at + lane] = math.sin(gaps[len(gaps) - DOUBLES + lane])
