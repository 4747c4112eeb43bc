"""Experts that are softmax regressions, each with its own size of step."""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints
from driftlab.jit.decorators import helper, inlined
from driftlab.learners.mixture.window import DEVIATION, MEAN, Window, scaled
from driftlab.streams.schema import Schema

STEPS = (2.0, 0.3, 0.04)
EXPERTS = (0,) * len(STEPS)

MOST_DEVIATIONS = 4.0
NOMINAL_INPUT = 1.5


class Linear(NamedTuple):
    # Inputs x steps x classes. The inputs are the features, a constant, and the nominal values.
    weights: Floats
    # Scratch space: a row's inputs that are not 0, and the regressions' probabilities.
    slots: Ints
    inputs: Floats
    odds: Floats


def new_linear(schema: Schema) -> Linear:
    inputs, shape = len(schema.features) + 1, (len(STEPS), len(schema.classes))
    weights = np.zeros((inputs + sum(schema.value_counts), *shape))
    return Linear(weights, np.zeros(inputs, np.int64), np.ones(inputs), np.zeros(shape))


@helper
def consult(linear: Linear, window: Window, known: Flags, row: Floats) -> None:
    """Fill `odds`."""
    weights, slots, inputs, odds = linear
    slots[-1], start = len(row), len(row) + 1
    for j in range(len(row)):
        slots[j], inputs[j], deviation = j, 0.0, window.scales[DEVIATION, j]
        if window.value_counts[j]:
            slots[j], inputs[j] = start + int(row[j]), NOMINAL_INPUT
            start += window.value_counts[j]
        elif deviation:
            z = (scaled(window, j, row[j]) - window.scales[MEAN, j]) / deviation
            inputs[j] = min(max(z, -MOST_DEVIATIONS), MOST_DEVIATIONS)
    odds[:] = 0
    for n in range(len(slots)):
        for step in range(len(odds)):
            for label in range(len(known)):
                odds[step, label] += inputs[n] * weights[slots[n], step, label]
    for scores in odds:
        soften(scores, known)


@helper
def learn(linear: Linear, label: int) -> None:
    """From the row that was last consulted on."""
    weights, slots, inputs, odds = linear
    norm = 0.0
    for value in inputs:
        norm += value * value
    norm = max(norm, (len(inputs) + 1) / 2)
    for step in range(len(odds)):
        for other in range(odds.shape[1]):
            odds[step, other] = STEPS[step] / norm * ((other == label) - odds[step, other])
    for n in range(len(slots)):
        for step in range(len(odds)):
            for other in range(odds.shape[1]):
                weights[slots[n], step, other] += inputs[n] * odds[step, other]


@inlined
def soften(scores: Floats, known: Flags) -> None:
    """The softmax over the classes that have been seen, in place."""
    largest, total = -math.inf, 0.0
    for label in range(len(known)):
        largest = max(largest, scores[label]) if known[label] else largest
    for label in range(len(known)):
        scores[label] = math.exp(scores[label] - largest) if known[label] else 0.0
        total += scores[label]
    for label in range(len(known) if total else 0):
        scores[label] /= total
