"""The mixer weights the experts: a softmax regression on their log-probabilities.

The experts are highly correlated, so plain gradient descent would learn their differences slowly. A
Kalman filter updates the weights instead, and models them as a slow random walk.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints
from driftlab.jit.decorators import helper
from driftlab.jit.reductions import sum_of
from driftlab.learners.mixture.linear import softmax

FLOOR = 0.02  # added to a probability, so that no expert has a veto
INITIAL_VARIANCE, PROCESS_NOISE = 0.02, 2e-6
MAX_PENDING = 1024  # with a longer label delay, the mixer learns from only some rows


class Mixer(NamedTuple):
    weights: Floats
    covariance: Floats
    # Scratch space.
    probabilities: Floats
    gradient: Floats
    gain: Floats


class PendingQueue(NamedTuple):
    """A queue of the experts' outputs for the rows whose labels have not arrived yet."""

    span: Ints  # the first entry's slot, and the number of entries
    keys: Floats
    evidence: Floats  # slots x experts x classes


def new_mixer(active: Flags, classes: int) -> Mixer:
    covariance, scratch = INITIAL_VARIANCE * np.eye(len(active)), np.zeros((2, len(active)))
    return Mixer(active / active.sum(), covariance, np.zeros(classes), scratch[0], scratch[1])


def new_pending_queue(experts: int, classes: int) -> PendingQueue:
    evidence = np.zeros((MAX_PENDING, experts, classes))
    return PendingQueue(np.zeros(2, np.int64), np.zeros(MAX_PENDING), evidence)


@helper
def to_evidence(expert_votes: Floats) -> None:
    """Turn votes into "evidence" in place: log(p + FLOOR) - log(FLOOR), which is 0 for no vote."""
    for votes in expert_votes:
        total = sum_of(votes, len(votes))
        for label in range(len(votes)):
            if votes[label]:
                votes[label] = math.log(1 + votes[label] / total / FLOOR)


@helper
def mix(mixer: Mixer, evidence: Floats, seen_classes: Flags) -> None:
    """Fill `mixer.probabilities` with the softmax of the experts' weighted evidence."""
    mixer.probabilities[:] = 0
    for expert, weight in enumerate(mixer.weights):
        for label in range(len(seen_classes)):
            mixer.probabilities[label] += weight * evidence[expert, label]
    softmax(mixer.probabilities, seen_classes)


@helper
def learn(mixer: Mixer, evidence: Floats, label: int) -> None:
    """Update the weights after `mix`. The gradient's outer product approximates the Hessian."""
    weights, covariance, probabilities, gradient, gain = mixer
    experts, innovation_variance = len(weights), 1.0
    for expert in range(experts):
        gradient[expert] = evidence[expert, label]
        for other in range(len(probabilities)):
            gradient[expert] -= probabilities[other] * evidence[expert, other]
    gain[:] = 0
    for expert in range(experts):
        for other in range(experts):
            gain[other] += covariance[expert, other] * gradient[expert]
    for expert in range(experts):
        innovation_variance += gain[expert] * gradient[expert]
    for expert in range(experts):
        weights[expert] += gain[expert] / innovation_variance
        for other in range(experts):
            covariance[expert, other] -= gain[expert] * gain[other] / innovation_variance
        if covariance[expert, expert] < INITIAL_VARIANCE:
            covariance[expert, expert] += PROCESS_NOISE


@helper
def enqueue(pending: PendingQueue, row: Floats, evidence: Floats) -> None:
    first, count = pending.span
    if count < MAX_PENDING:
        slot, pending.span[1] = (first + count) % MAX_PENDING, count + 1
        pending.keys[slot] = _row_hash(row)
        for expert in range(len(evidence)):
            for label in range(evidence.shape[1]):
                pending.evidence[slot, expert, label] = evidence[expert, label]


@helper
def dequeue(pending: PendingQueue, row: Floats) -> int:
    """The slot of the row's evidence, or -1 if the row was never queued."""
    first, count = pending.span
    if not count or pending.keys[first] != _row_hash(row):
        return -1
    pending.span[0], pending.span[1] = (first + 1) % MAX_PENDING, count - 1
    return first


@helper
def _row_hash(row: Floats) -> float:
    """A hash of the row. Rows with the same hash are treated as the same row."""
    key = 0.0
    for j, value in enumerate(row):
        key += value / (j + math.pi)
    return key
