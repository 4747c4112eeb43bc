"""The exponentials on vectors, against the C library's."""

import math

import numpy as np
import pytest

from driftlab.jit.decay import LARGEST_EXPONENT, exact_exp_neg, fast_exp_neg
from driftlab.jit.lanes import F64_LANES
from support import compiled


@compiled
def exact_and_fast(exponents, exact, length):
    exact_exp_neg(exponents, exact, length)
    fast_exp_neg(exponents, length)


def exponentials(values):
    """The exact and the fast exp(-x). The padding after the values must not matter."""
    exponents = np.append(values, np.full(F64_LANES, np.nan))
    exact = np.zeros(len(exponents))
    exact_and_fast(exponents, exact, len(values))
    return exact[: len(values)], exponents[: len(values)]


@pytest.mark.parametrize("highest", [1e-12, 1e-3, 1, 40, LARGEST_EXPONENT])
def test_exact_has_the_same_bits_and_fast_has_twelve_digits(highest):
    values = np.random.default_rng(1).uniform(0, highest, 200_003)
    expected = np.array([math.exp(-value) for value in values])
    exact, fast = exponentials(values)
    np.testing.assert_array_equal(exact, expected)
    np.testing.assert_allclose(fast, expected, rtol=1e-12)


def test_the_edges_have_the_same_bits():
    halves = np.arange(2100) * math.log(2) / 2  # where the remainder is 0, or largest
    values = [0, 5e-324, 1e-17, 700, 708.4, 745, 746, 1e300, math.inf, *halves]
    assert exponentials(values)[0].tolist() == [math.exp(-value) for value in values]
