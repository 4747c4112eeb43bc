"""How far to trust each expert: a softmax regression on the logarithms of their probabilities.

The experts say much the same, so a plain gradient would learn their differences slowly. The weights
follow a Kalman filter instead, which takes them to wander a little at every row.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints
from driftlab.jit.decorators import helper
from driftlab.jit.reductions import sum_of
from driftlab.learners.mixture.linear import soften

FLOOR = 0.02  # added to a probability, so that no expert has a veto
FIRST_VARIANCE, WANDERING = 0.02, 2e-6
MOST_WAITING = 1024  # rows; with a longer delay the mixer learns from a part of them


class Mixer(NamedTuple):
    weights: Floats
    covariance: Floats
    # Scratch space.
    odds: Floats
    gradient: Floats
    gain: Floats


class Waiting(NamedTuple):
    """A queue of what the experts said of the rows whose labels are still to come."""

    span: Ints  # the place of the first, and how many there are
    keys: Floats
    evidence: Floats  # places x experts x classes


def new_mixer(active: Flags, classes: int) -> Mixer:
    covariance, scratch = FIRST_VARIANCE * np.eye(len(active)), np.zeros((2, len(active)))
    return Mixer(active / active.sum(), covariance, np.zeros(classes), scratch[0], scratch[1])


def new_waiting(experts: int, classes: int) -> Waiting:
    evidence = np.zeros((MOST_WAITING, experts, classes))
    return Waiting(np.zeros(2, np.int64), np.zeros(MOST_WAITING), evidence)


@helper
def to_evidence(opinions: Floats) -> None:
    """From votes to log(p + FLOOR), in place, less a constant that makes no vote a 0."""
    for votes in opinions:
        total = sum_of(votes, len(votes))
        for label in range(len(votes)):
            if votes[label]:
                votes[label] = math.log(1 + votes[label] / total / FLOOR)


@helper
def mix(mixer: Mixer, evidence: Floats, known: Flags) -> None:
    """Fill `odds`."""
    mixer.odds[:] = 0
    for expert, weight in enumerate(mixer.weights):
        for label in range(len(known)):
            mixer.odds[label] += weight * evidence[expert, label]
    soften(mixer.odds, known)


@helper
def learn(mixer: Mixer, evidence: Floats, label: int) -> None:
    """From the evidence that was last mixed. The gradient's square stands in for the curvature."""
    weights, covariance, odds, gradient, gain = mixer
    experts, surprise = len(weights), 1.0
    for expert in range(experts):
        gradient[expert] = evidence[expert, label]
        for other in range(len(odds)):
            gradient[expert] -= odds[other] * evidence[expert, other]
    gain[:] = 0
    for expert in range(experts):
        for other in range(experts):
            gain[other] += covariance[expert, other] * gradient[expert]
    for expert in range(experts):
        surprise += gain[expert] * gradient[expert]
    for expert in range(experts):
        weights[expert] += gain[expert] / surprise
        for other in range(experts):
            covariance[expert, other] -= gain[expert] * gain[other] / surprise
        if covariance[expert, expert] < FIRST_VARIANCE:
            covariance[expert, expert] += WANDERING


@helper
def enqueue(waiting: Waiting, row: Floats, evidence: Floats) -> None:
    first, count = waiting.span
    if count < MOST_WAITING:
        place, waiting.span[1] = (first + count) % MOST_WAITING, count + 1
        waiting.keys[place] = _key(row)
        for expert in range(len(evidence)):
            for label in range(evidence.shape[1]):
                waiting.evidence[place, expert, label] = evidence[expert, label]


@helper
def dequeue(waiting: Waiting, row: Floats) -> int:
    """The place of the row's evidence, or -1 if it was never queued."""
    first, count = waiting.span
    if not count or waiting.keys[first] != _key(row):
        return -1
    waiting.span[0], waiting.span[1] = (first + 1) % MOST_WAITING, count - 1
    return first


@helper
def _key(row: Floats) -> float:
    """Two rows that share it are as good as the same."""
    key = 0.0
    for j, value in enumerate(row):
        key += value / (j + math.pi)
    return key
