"""Experts that use only the sequence of past labels."""

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper
from driftlab.learners.mixture.window import Window, slot_at_age, window_size

EXPERTS = (1, 2)  # each expert's Markov order

PRIOR_DECAY, TRANSITION_DECAY = 0.9, 0.99
# An older label has decayed to under 1% of its weight, and is ignored.
PRIOR_ROWS, TRANSITION_ROWS = 50, 500


@helper
def predict_prior(window: Window, votes: Floats) -> None:
    weight = 1.0
    for age in range(min(window_size(window), PRIOR_ROWS)):
        votes[window.labels[slot_at_age(window, age)]] += weight
        weight *= PRIOR_DECAY


@helper
def predict(window: Window, votes: Floats) -> None:
    """Vote for the labels that have followed the last label, and the last two labels."""
    labels, weight = window.labels, 1.0
    last, second_last = labels[slot_at_age(window, 0)], labels[slot_at_age(window, 1)]
    for age in range(min(window_size(window) - 2, TRANSITION_ROWS)):
        if labels[slot_at_age(window, age + 1)] == last:
            next_label = labels[slot_at_age(window, age)]
            votes[0, next_label] += weight
            votes[1, next_label] += weight * (labels[slot_at_age(window, age + 2)] == second_last)
        weight *= TRANSITION_DECAY
