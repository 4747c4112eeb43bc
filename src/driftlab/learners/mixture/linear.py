"""Experts that are softmax regressions, each with its own learning rate."""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints
from driftlab.jit.decorators import helper, inlined
from driftlab.learners.mixture.window import DEVIATION, MEAN, Window, scaled
from driftlab.streams.schema import Schema

LEARNING_RATES = (2.0, 0.3, 0.04)
EXPERTS = (0,) * len(LEARNING_RATES)

MAX_Z_SCORE = 4.0
NOMINAL_INPUT = 1.5


class LinearExperts(NamedTuple):
    # Inputs x experts x classes. The inputs are the features, a constant, and the nominal values.
    weights: Floats
    # Scratch space: a row's inputs that are not 0, and the regressions' probabilities.
    slots: Ints
    inputs: Floats
    probabilities: Floats


def new_linear(schema: Schema) -> LinearExperts:
    inputs, shape = len(schema.features) + 1, (len(LEARNING_RATES), len(schema.classes))
    weights = np.zeros((inputs + sum(schema.value_counts), *shape))
    return LinearExperts(weights, np.zeros(inputs, np.int64), np.ones(inputs), np.zeros(shape))


@helper
def predict(linear: LinearExperts, window: Window, seen_classes: Flags, row: Floats) -> None:
    """Fill `linear.probabilities` with each regression's class probabilities for the row."""
    weights, slots, inputs, probabilities = linear
    slots[-1], start = len(row), len(row) + 1
    for j in range(len(row)):
        slots[j], inputs[j], deviation = j, 0.0, window.scales[DEVIATION, j]
        if window.value_counts[j]:
            slots[j], inputs[j] = start + int(row[j]), NOMINAL_INPUT
            start += window.value_counts[j]
        elif deviation:
            z = (scaled(window, j, row[j]) - window.scales[MEAN, j]) / deviation
            inputs[j] = min(max(z, -MAX_Z_SCORE), MAX_Z_SCORE)
    probabilities[:] = 0
    for n in range(len(slots)):
        for expert in range(len(probabilities)):
            for label in range(len(seen_classes)):
                probabilities[expert, label] += inputs[n] * weights[slots[n], expert, label]
    for scores in probabilities:
        softmax(scores, seen_classes)


@helper
def learn(linear: LinearExperts, label: int) -> None:
    """Take a gradient step on the row that was last passed to `predict`."""
    weights, slots, inputs, probabilities = linear
    norm = 0.0
    for value in inputs:
        norm += value * value
    norm = max(norm, (len(inputs) + 1) / 2)
    for expert in range(len(probabilities)):
        for other in range(probabilities.shape[1]):
            probabilities[expert, other] = (
                LEARNING_RATES[expert] / norm * ((other == label) - probabilities[expert, other])
            )
    for n in range(len(slots)):
        for expert in range(len(probabilities)):
            for other in range(probabilities.shape[1]):
                weights[slots[n], expert, other] += inputs[n] * probabilities[expert, other]


@inlined
def softmax(scores: Floats, seen_classes: Flags) -> None:
    """The softmax over the classes that have been seen, in place."""
    largest, total = -math.inf, 0.0
    for label in range(len(seen_classes)):
        largest = max(largest, scores[label]) if seen_classes[label] else largest
    for label in range(len(seen_classes)):
        scores[label] = math.exp(scores[label] - largest) if seen_classes[label] else 0.0
        total += scores[label]
    for label in range(len(seen_classes) if total else 0):
        scores[label] /= total
