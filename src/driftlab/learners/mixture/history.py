"""Experts that know only the labels so far."""

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper
from driftlab.learners.mixture.window import Window, held, place_of

EXPERTS = (1, 2)  # how many of the latest labels each goes by

PRIOR_FADING, SEQUEL_FADING = 0.9, 0.99
# Beyond these, the fading has left a label under a hundredth of its weight.
PRIOR_ROWS, SEQUEL_ROWS = 50, 500


@helper
def consult_prior(window: Window, opinion: Floats) -> None:
    weight = 1.0
    for age in range(min(held(window), PRIOR_ROWS)):
        opinion[window.labels[place_of(window, age)]] += weight
        weight *= PRIOR_FADING


@helper
def consult(window: Window, opinions: Floats) -> None:
    """What has followed the last label, and what the last two."""
    labels, weight = window.labels, 1.0
    last, before = labels[place_of(window, 0)], labels[place_of(window, 1)]
    for age in range(min(held(window) - 2, SEQUEL_ROWS)):
        if labels[place_of(window, age + 1)] == last:
            sequel = labels[place_of(window, age)]
            opinions[0, sequel] += weight
            opinions[1, sequel] += weight * (labels[place_of(window, age + 2)] == before)
        weight *= SEQUEL_FADING
