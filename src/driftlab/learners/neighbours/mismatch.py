"""How far apart two different values of a nominal feature are.

A whole range would be too far for a code that is noise, such as a shop's number: the few points
that share a row's code would always be its nearest. So relevant features get more.
"""

import math

from driftlab._utils.arrays import NO_LABEL, Ints
from driftlab.jit.decorators import helper
from driftlab.learners.neighbours.search import SPAN, Points


@helper
def weigh_mismatches(points: Points, counts: Ints) -> None:
    """Set each squared mismatch to SPAN^2 times the larger of two shares.

    One is 1 / (values - 1), which is 1 for two values. The other is the kappa of guessing a point's
    class from the previous point with its value, less two standard errors. `counts` is scratch
    space, with room for each class and for each value.
    """
    size, counts[:] = points.size[0], 0
    for label in points.labels[:size]:
        counts[label] += 1
    pairs = 0
    for count in counts:
        pairs += count * count
    chance = pairs / (size * size)
    for j in points.coded:
        repeats, agreeing = _count_repeats(points, j, counts)
        share = 1 / max(size - repeats - 1, 1)
        if repeats and chance < 1:
            kappa = (agreeing / repeats - chance) / (1 - chance)
            share = max(share, kappa - 2 * math.sqrt(chance / (1 - chance) / repeats))
        points.mismatch[j] = SPAN * math.sqrt(share)


@helper
def _count_repeats(points: Points, j: int, last_labels: Ints) -> tuple[int, int]:
    """How many points repeat an earlier one's value, and how many of them also repeat its class."""
    last_labels[:], repeats, agreeing = NO_LABEL, 0, 0
    for slot in range(points.size[0]):
        value = int(min(max(points.values[slot, j] + 0.5, 0), len(last_labels) - 1))
        label = points.labels[slot]
        repeats += last_labels[value] != NO_LABEL
        agreeing += last_labels[value] == label
        last_labels[value] = label
    return repeats, agreeing
