"""The mixer weights the experts: a softmax regression on their log-probabilities.

The experts are highly correlated, so plain gradient descent would learn their differences slowly. A
Kalman filter updates the weights instead, and models them as a slow random walk.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats
from driftlab.jit.decorators import helper
from driftlab.jit.reductions import sum_of
from driftlab.learners.mixture.linear import softmax

FLOOR = 0.02  # added to a probability, so that no expert has a veto
INITIAL_VARIANCE, PROCESS_NOISE = 0.02, 2e-6


class Mixer(NamedTuple):
    weights: Floats
    covariance: Floats
    # Scratch space.
    probabilities: Floats
    gradient: Floats
    gain: Floats


def new_mixer(active: Flags, classes: int) -> Mixer:
    covariance, scratch = INITIAL_VARIANCE * np.eye(len(active)), np.zeros((2, len(active)))
    return Mixer(active / active.sum(), covariance, np.zeros(classes), scratch[0], scratch[1])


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
