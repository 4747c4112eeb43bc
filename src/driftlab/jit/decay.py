"""A vectorised exp(-x). The C library's exp takes only one value at a time.

The arrays must be padded to whole vectors. Both functions split x into n ln 2 and a small
remainder.
"""

import math
from typing import Any

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.lanes import (
    F64_LANES,
    broadcast,
    less_equal_mask,
    load,
    maximum,
    minimum,
    store,
    times_power_of_two,
    trailing_zeros,
)

LARGEST_EXPONENT = 700.0

_LN_2 = math.log(2)
# ln 2 in two parts. The head has so few bits that its product with n is exact.
_LN_2_HEAD, _LN_2_TAIL = float.fromhex("0x1.62e42feep-1"), float.fromhex("0x1.a39ef35793c76p-33")
# Adding the first constant rounds a number to an integer, which the sum holds in its last bits.
# Adding the second rounds to a multiple of 2^-17.
_ROUND_TO_INTEGER, _ROUND_TO_COARSE = 1.5 * 2**52, 1.5 * 2**35
# Taylor coefficients, in pairs to halve the chain of dependent operations.
_SERIES = tuple((1 / math.factorial(n), 1 / math.factorial(n - 1)) for n in range(11, 0, -2))
_SERIES_FROM_CUBE = tuple(
    (1 / math.factorial(n), 1 / math.factorial(n - 1)) for n in range(14, 3, -2)
)
# Before rounding, our error is below 0.022 of the last place, and glibc's below 0.011.
_MARGIN = 0.5 / (0.5 - 0.035)


@inlined
def fast_exp_neg(exponents: Floats, length: int) -> None:
    """Replace each x with exp(-x), accurate to 12 digits, for x from 0 to LARGEST_EXPONENT."""
    for start in range(0, length, F64_LANES):
        x = load(exponents, start)
        shifted = broadcast(_ROUND_TO_INTEGER) - x * broadcast(1 / _LN_2)
        remainder = (broadcast(_ROUND_TO_INTEGER) - shifted) * broadcast(_LN_2) - x
        store(exponents, start, times_power_of_two(_polynomial(_SERIES, remainder), shifted))


@helper
def exact_exp_neg(exponents: Floats, results: Floats, length: int) -> None:
    """Fill `results` with the same bits as `math.exp(-x)`, for any x >= 0.

    A few extra digits decide the rounding. The 7% of values that lie too close to a rounding
    boundary, and those above LARGEST_EXPONENT, fall back on the C library.
    """
    zero, one, half = broadcast(0.0), broadcast(1.0), broadcast(0.5)
    for start in range(0, length, F64_LANES):
        given = load(exponents, start)
        x = minimum(given, broadcast(LARGEST_EXPONENT))
        shifted = broadcast(_ROUND_TO_INTEGER) - x * broadcast(1 / _LN_2)
        n = broadcast(_ROUND_TO_INTEGER) - shifted
        remainder = n * broadcast(_LN_2_HEAD) - x
        coarse = remainder + broadcast(_ROUND_TO_COARSE) - broadcast(_ROUND_TO_COARSE)
        fine = remainder - coarse + n * broadcast(_LN_2_TAIL)
        series, square = _polynomial(_SERIES_FROM_CUBE, coarse), coarse * coarse
        head, tail = one + coarse + square * half, square * coarse * series  # the head is exact
        tail = tail + (head + tail) * (fine + fine * fine * (half + fine * broadcast(1 / 6)))
        rounded = head + tail
        rounding_shift = rounded + (head - rounded + tail) * broadcast(_MARGIN) - rounded
        uncertain = maximum(rounding_shift * rounding_shift, given - x) * broadcast(1e100)
        store(results, start, times_power_of_two(rounded, shifted) - uncertain)
    for start in range(0, length, F64_LANES):
        uncertain_lanes = (
            less_equal_mask(load(results, start), zero) & (1 << min(length - start, F64_LANES)) - 1
        )
        while uncertain_lanes:
            at = start + trailing_zeros(uncertain_lanes)
            results[at] = math.exp(-exponents[at])
            uncertain_lanes &= uncertain_lanes - 1


@inlined
def _polynomial(pairs: tuple[tuple[float, float], ...], x: Any) -> Any:
    """Evaluate a polynomial from pairs of coefficients, highest degree first."""
    total, square = broadcast(0.0), x * x
    for odd, even in pairs:
        total = total * square + (broadcast(odd) * x + broadcast(even))
    return total
