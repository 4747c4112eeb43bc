"""The draws of java.util.Random. A generator is its 48-bit state; each draw returns the next."""

import math

from driftlab.arrays import Ints
from driftlab.jit.decorators import helper

_MULTIPLIER = 0x5DEECE66D
_MASK = (1 << 48) - 1


def seeded(seed: int) -> int:
    return (seed ^ _MULTIPLIER) & _MASK


@helper
def poisson(state: int) -> tuple[int, int]:
    """A Poisson count with mean 1, by inversion."""
    state, high = _bits(state, 26)
    state, low = _bits(state, 27)
    threshold = ((high << 27) + low) / 2.0**53 * math.e
    count, term, total = 0, 1.0, 1.0
    while total <= threshold and count < 99:
        count += 1
        term *= 1 / count
        total += term
    return state, count


@helper
def shuffle(state: int, items: Ints) -> int:
    for last in range(len(items) - 1, 0, -1):
        state, other = _below(state, last + 1)
        items[last], items[other] = items[other], items[last]
    return state


@helper
def _below(state: int, bound: int) -> tuple[int, int]:
    while True:
        state, bits = _bits(state, 31)
        if bound & (bound - 1) == 0:
            return state, (bound * bits) >> 31
        if bits - bits % bound + bound - 1 < 1 << 31:
            return state, bits % bound


@helper
def _bits(state: int, count: int) -> tuple[int, int]:
    state = (state * _MULTIPLIER + 11) & _MASK
    return state, state >> (48 - count)
