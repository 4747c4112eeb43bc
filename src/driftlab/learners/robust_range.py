"""A feature's range, which a few wild values cannot stretch."""

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper, inlined

TAIL_DIVISOR = 40  # at most 1/40 of the values, rounded up, are left out at each end


@helper
def robust_range(values: Floats, low: float, high: float) -> tuple[float, float]:
    """Narrow the values' full range, for as long as an outer third of it is nearly empty.

    Values without a long tail keep their full range. So does a sparse feature, such as a rare
    word, of whose range nothing would be left.
    """
    while low < high:
        before = high - low
        high = _trimmed_end(values, 1.0, low, high)
        low = -_trimmed_end(values, -1.0, -high, -low)
        if high - low == before:
            break
    return low, high


@inlined
def _trimmed_end(values: Floats, sign: float, low: float, high: float) -> float:
    """The new upper end of the range of the values times the sign."""
    cut, beyond = high - (high - low) / 3, 0
    for i in range(len(values)):
        beyond += sign * values[i] > cut
    if (beyond - 1) * TAIL_DIVISOR >= len(values):
        return high
    top = low
    for value in values:
        if top < sign * value <= cut:
            top = sign * value
    return top if top > low else high
