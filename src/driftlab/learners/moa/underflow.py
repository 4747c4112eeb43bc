"""Changing from MOA's products of likelihoods to logarithms, once the products fail too often.

Only learned rows count, and the change comes between two rows. So a prediction leaves no trace.
"""

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper
from driftlab.learners.moa.bayes import products_fail
from driftlab.learners.moa.forest import LOST, USES_LOGS, WATCHED, Forest
from driftlab.learners.moa.tree import find_leaf

MAX_LOST_SHARE = 0.1
MIN_LOST = 20  # rows; fewer may be chance

# To save time, only about so many rows are checked whenever the stream doubles in length.
_CHECKS = 64
_MAX_PERIOD = 127


@helper
def watch_votes(forest: Forest, head: int, row: Floats) -> None:
    """Call this once for each row, after all the trees that share their statistics learned it."""
    stats = forest.vote_stats[forest.voter[0]]
    if not forest.rules.watches_votes or stats[USES_LOGS]:
        return
    stats[WATCHED] += 1
    period = min(stats[WATCHED] // _CHECKS + 1, _MAX_PERIOD)
    if stats[WATCHED] % period == 0 and products_fail(forest, find_leaf(forest, head, row), row):
        stats[LOST] += period
        stats[USES_LOGS] = stats[LOST] > max(MAX_LOST_SHARE * stats[WATCHED], MIN_LOST)
