"""Kernels for MOA's generators. They draw random numbers in MOA's order, to give MOA's values.

Each generator fills `rows` and `labels`, and returns the next state of its random generator.
"""

import math

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import helper, kernel
from driftlab.jit.java_random import below, uniform
from driftlab.jit.reductions import sum_of

SEA_THRESHOLDS = (8.0, 9.0, 7.0, 9.5)
LED_SEGMENTS = 7

_LIT_SEGMENTS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
_DIGITS = np.array([list(map(int, digit)) for digit in _LIT_SEGMENTS.split()])


@kernel
def fill_uniform(random: int, values: Floats) -> int:
    for i in range(len(values)):
        random, values[i] = uniform(random)
    return random


@helper
def _bernoulli(random: int, percent: int) -> tuple[int, int]:
    random, drawn = below(random, 100)
    return random, int(drawn < percent)


@kernel
def sea(random: int, rows: Floats, labels: Labels, threshold: float, noise: int) -> int:
    for i in range(len(rows)):
        for j in range(3):
            random, draw = uniform(random)
            rows[i, j] = 10 * draw
        random, flipped = _bernoulli(random, noise)
        labels[i] = int(rows[i, 0] + rows[i, 1] > threshold) ^ flipped
    return random


@kernel
def sine(random: int, rows: Floats, labels: Labels, function: int) -> int:
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            random, rows[i, j] = uniform(random)
        x = rows[i, 0]
        boundary = math.sin(x) if function <= 2 else 0.5 + 0.3 * math.sin(3 * math.pi * x)
        labels[i] = (rows[i, 1] < boundary) == (function % 2 == 0)
    return random


@kernel
def stagger(random: int, rows: Floats, labels: Labels, function: int) -> int:
    for i in range(len(rows)):
        for j in range(3):
            random, rows[i, j] = below(random, 3)
        size, colour, shape = rows[i, 0], rows[i, 1], rows[i, 2]
        labels[i] = (size == 0 and colour == 0, colour == 2 or shape == 0, size > 0)[function - 1]
    return random


@kernel
def agrawal(random: int, rows: Floats, labels: Labels, function: int, perturbation: float) -> int:
    for i in range(len(rows)):
        random, draw = uniform(random)
        salary, commission = 20_000 + 130_000 * draw, 0.0
        if salary < 75_000:
            random, draw = uniform(random)
            commission = 10_000 + 65_000 * draw
        random, age = below(random, 61)
        random, level = below(random, 5)
        random, car = below(random, 20)
        random, zipcode = below(random, 9)
        random, draw = uniform(random)
        house = (9.0 - zipcode) * 100_000 * (0.5 + draw)
        random, years = below(random, 30)
        random, draw = uniform(random)
        row = rows[i]
        row[0], row[1], row[2], row[3], row[4] = salary, commission, 20 + age, level, car
        row[5], row[6], row[7], row[8] = zipcode, house, 1 + years, draw * 500_000
        labels[i] = not _agrawal_condition(row, function)
        if perturbation > 0:
            random = _perturb(random, row, 0, perturbation, 130_000.0, 20_000, 150_000)
            if commission > 0:
                random = _perturb(random, row, 1, perturbation, 65_000.0, 10_000, 75_000)
            random = _perturb(random, row, 2, perturbation, 60.0, 20, 80)
            # MOA clips the house's value at 135,000, a tenth of its largest value.
            random = _perturb(random, row, 6, perturbation, (9.0 - zipcode) * 100_000, 0, 135_000)
            random = _perturb(random, row, 7, perturbation, 29.0, 1, 30)
            random = _perturb(random, row, 8, perturbation, 500_000.0, 0, 500_000)
            row[2], row[7] = math.floor(row[2] + 0.5), math.floor(row[7] + 0.5)
    return random


@helper
def _perturb(
    random: int, row: Floats, j: int, strength: float, span: float, low: int, high: int
) -> int:
    random, draw = uniform(random)
    row[j] = min(max(row[j] + span * (2 * (draw - 0.5)) * strength, low), high)
    return random


@helper
def _agrawal_condition(row: Floats, function: int) -> bool:
    salary, commission, age, level = row[0], row[1], row[2], row[3]
    house, years, loan = row[6], row[7], row[8]
    group = int(age >= 40) + int(age >= 60)
    pay = salary + commission if function == 6 else salary
    pay_matches = _in_range(pay, (50, 75, 25)[group], 50)
    level_matches = (level <= 1, 1 <= level <= 3, level >= 2)[group]
    income = 2 * (salary + commission) / 3
    equity = house * (years - 20) / 10 if years >= 20 else 0.0
    return (
        group != 1,
        pay_matches,
        level_matches,
        _in_range(salary, ((25, 50, 50) if level_matches else (50, 75, 25))[group], 50),
        _in_range(loan, ((100, 200, 300) if pay_matches else (200, 300, 100))[group], 200),
        pay_matches,
        income - loan / 5 - 20_000 > 0,
        income - 5000 * level - 20_000 > 0,
        income - 5000 * level - loan / 5 - 10_000 > 0,
        income - 5000 * level + equity / 5 - 10_000 > 0,
    )[function - 1]


@helper
def _in_range(value: float, low: int, span: int) -> bool:
    """`low` and `span` are in thousands."""
    return 1000 * low <= value <= 1000 * (low + span)


@kernel
def led(random: int, rows: Floats, labels: Labels, swapped: int, noise: int) -> int:
    for i in range(len(rows)):
        random, labels[i] = below(random, 10)
        for j in range(LED_SEGMENTS):
            random, flipped = _bernoulli(random, noise)
            rows[i, j] = _DIGITS[labels[i], j] ^ flipped
        for j in range(LED_SEGMENTS, rows.shape[1]):
            random, rows[i, j] = below(random, 2)
        for j in range(swapped):
            rows[i, j], rows[i, LED_SEGMENTS + j] = rows[i, LED_SEGMENTS + j], rows[i, j]
    return random


@kernel
def draw_rbf_centres(
    random: int, centres: Floats, centre_labels: Ints, spreads_and_weights: Floats, classes: int
) -> int:
    """Draw the centres. Row 0 of `spreads_and_weights` gets spreads, and row 1 weights."""
    for c in range(len(centres)):
        for j in range(centres.shape[1]):
            random, centres[c, j] = uniform(random)
        random, centre_labels[c] = below(random, classes)
        random, spreads_and_weights[0, c] = uniform(random)
        random, spreads_and_weights[1, c] = uniform(random)
    return random


@kernel
def rbf(
    random: int,
    rows: Floats,
    labels: Labels,
    centres: Floats,
    centre_labels: Ints,
    spreads_and_weights: Floats,
    steps: Floats,
    spare: Floats,
) -> int:
    """Gaussians are drawn in pairs. `spare` holds the unused second one, or NaN."""
    total = sum_of(spreads_and_weights[1], len(centres))
    for i in range(len(rows)):
        for c in range(len(steps)):
            for j in range(rows.shape[1]):
                centres[c, j] += steps[c, j]
                if not 0 <= centres[c, j] <= 1:
                    centres[c, j], steps[c, j] = centres[c, j] > 1, -steps[c, j]
        random, draw = uniform(random)
        chosen, cumulative = 0, spreads_and_weights[1, 0]
        while cumulative <= draw * total and chosen < len(centres) - 1:
            chosen += 1
            cumulative += spreads_and_weights[1, chosen]
        squares = 0.0
        for j in range(rows.shape[1]):
            random, draw = uniform(random)
            rows[i, j] = draw * 2 - 1
            squares += rows[i, j] * rows[i, j]
        random, gaussian = _gaussian(random, spare)
        scale = gaussian * spreads_and_weights[0, chosen] / math.sqrt(squares)
        for j in range(rows.shape[1]):
            rows[i, j] = centres[chosen, j] + rows[i, j] * scale
        labels[i] = centre_labels[chosen]
    return random


@helper
def _gaussian(random: int, spare: Floats) -> tuple[int, float]:
    if not math.isnan(spare[0]):
        value, spare[0] = spare[0], math.nan
        return random, value
    while True:
        random, a = uniform(random)
        random, b = uniform(random)
        a, b = 2 * a - 1, 2 * b - 1
        square = a * a + b * b
        if 0 < square < 1:
            factor = math.sqrt(-2 * math.log(square) / square)
            spare[0] = b * factor
            return random, a * factor


@kernel
def hyperplane(
    random: int,
    rows: Floats,
    labels: Labels,
    weights: Floats,
    steps: Floats,
    noise: int,
    reversal: int,
) -> int:
    for i in range(len(rows)):
        total = 0.0
        for j in range(len(weights)):
            random, rows[i, j] = uniform(random)
            total += weights[j] * rows[i, j]
        random, flipped = _bernoulli(random, noise)
        labels[i] = int(total >= sum_of(weights, len(weights)) * 0.5) ^ flipped
        for j in range(len(steps)):
            weights[j] += steps[j]
            random, reverses = _bernoulli(random, reversal)
            steps[j] = -steps[j] if reverses else steps[j]
    return random
