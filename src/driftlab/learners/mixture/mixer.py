"""The mixer weights the experts: a softmax regression on their log-probabilities.

The experts are highly correlated, so plain gradient descent would learn their differences slowly. A
Kalman filter updates the weights instead, and models them as a slow random walk.

Late labels mislead this quick mixer: it fits a passing spell that is over by the time it predicts.
So the long memory brings a steady mixer too, and the two are averaged by their record.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats
from driftlab.jit.decorators import helper
from driftlab.jit.reductions import sum_of
from driftlab.learners.mixture.linear import softmax

FLOOR = 0.02  # added to a probability, so that no expert has a veto
QUICK, STEADY = (0.02, 2e-6), (1e-3, 1e-10)  # the weights' initial variance, and the process noise
# The log-odds for the quick mixer follow the difference between the two log-likelihoods.
INITIAL_ODDS, MAX_ODDS, ODDS_STEP = 3.0, 6.0, 0.02


class Mixer(NamedTuple):
    weights: Floats
    covariance: Floats
    initial_variance: float
    process_noise: float
    # Scratch space.
    probabilities: Floats
    gradient: Floats
    gain: Floats


class Mixers(NamedTuple):
    """They work on a row's note: each expert's evidence, and then each mixer's probabilities."""

    quick: Mixer
    steady: Mixer
    both: bool  # if not, a note has only the evidence
    log_odds: Floats  # one element


def new_mixer(weights: Floats, classes: int, variance: float, noise: float) -> Mixer:
    covariance, scratch = variance * np.eye(len(weights)), np.zeros((2, len(weights)))
    return Mixer(weights, covariance, variance, noise, np.zeros(classes), scratch[0], scratch[1])


@helper
def predict(mixers: Mixers, note: Floats, seen_classes: Flags) -> None:
    """Complete the note, and leave the classes' probabilities in `mixers.quick.probabilities`."""
    _mix(mixers.quick, note, seen_classes)
    if mixers.both:
        _mix(mixers.steady, note, seen_classes)
        found, steady = mixers.quick.probabilities, mixers.steady.probabilities
        share = 1 / (1 + math.exp(-mixers.log_odds[0]))
        for label in range(len(found)):
            note[-2, label], note[-1, label] = found[label], steady[label]
            found[label] = share * found[label] + (1 - share) * steady[label]


@helper
def learn(mixers: Mixers, note: Floats, seen_classes: Flags, label: int) -> None:
    _update(mixers.quick, note, seen_classes, label)
    if mixers.both:
        _update(mixers.steady, note, seen_classes, label)
        lead = math.log((note[-2, label] + FLOOR) / (note[-1, label] + FLOOR))
        mixers.log_odds[0] = min(max(mixers.log_odds[0] + ODDS_STEP * lead, -MAX_ODDS), MAX_ODDS)


@helper
def to_evidence(expert_votes: Floats) -> None:
    """Turn votes into "evidence" in place: log(p + FLOOR) - log(FLOOR), which is 0 for no vote."""
    for votes in expert_votes:
        total = sum_of(votes, len(votes))
        for label in range(len(votes)):
            if votes[label]:
                votes[label] = math.log(1 + votes[label] / total / FLOOR)


@helper
def _mix(mixer: Mixer, evidence: Floats, seen_classes: Flags) -> None:
    """Fill `mixer.probabilities` with the softmax of the experts' weighted evidence."""
    mixer.probabilities[:] = 0
    for expert, weight in enumerate(mixer.weights):
        for label in range(len(seen_classes)):
            mixer.probabilities[label] += weight * evidence[expert, label]
    softmax(mixer.probabilities, seen_classes)


@helper
def _update(mixer: Mixer, evidence: Floats, seen_classes: Flags, label: int) -> None:
    """Update the weights. The gradient's outer product approximates the Hessian."""
    weights, covariance, initial_variance, process_noise, probabilities, gradient, gain = mixer
    _mix(mixer, evidence, seen_classes)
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
        if covariance[expert, expert] < initial_variance:
            covariance[expert, expert] += process_noise
