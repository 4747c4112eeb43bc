"""When accuracy has dropped, and whether a drop is a change of concept.

The paper's "predefined threshold" has to suit the stream: at 40% noise no classifier passes 0.6.
Where none is given, it lies some standard errors below the long-run accuracy, and not below chance.
"""

import numpy as np
from scipy.special import bdtr

from driftlab.arrays import Flags, Floats

LONG_RUN = 20  # horizons
SIGNIFICANCE = 0.05


def accuracy_and_threshold(
    outcomes: Flags, horizon: int, tolerance: float, classes: int, fixed: float = 0, start: int = 0
) -> tuple[Floats, Floats]:
    """Recent accuracy and its threshold after each of `outcomes[start:]`.

    The accuracy is NaN, and so not below anything, until there are `horizon` outcomes.
    """
    totals = np.concatenate([[0], np.cumsum(outcomes)])
    ends = np.arange(start + 1, len(outcomes) + 1)
    recent = (totals[ends] - totals[np.maximum(ends - horizon, 0)]) / horizon
    recent[ends < horizon] = np.nan
    if fixed:
        return recent, np.full(len(recent), fixed)
    lengths = np.minimum(ends, LONG_RUN * horizon)
    usual = (totals[ends] - totals[ends - lengths]) / lengths
    threshold = usual - tolerance * np.sqrt(usual * (1 - usual) / horizon)
    return recent, np.maximum(threshold, 1 / max(classes, 2))


def concept_changed(outcomes: Flags, horizon: int, threshold: float) -> bool:
    """Section 3.3: the sign test of the latest outcomes against the last stable stretch."""
    totals = np.concatenate([[0], np.cumsum(outcomes[:-horizon])])
    stable = np.flatnonzero((totals[horizon:] - totals[:-horizon]) / horizon >= threshold)
    if not len(stable):
        return False
    before, now = outcomes[stable[-1] :][:horizon], outcomes[-horizon:]
    worse, better = int((before & ~now).sum()), int((~before & now).sum())
    return worse > better and sign_test(worse, better) < SIGNIFICANCE


def sign_test(plus: int, minus: int) -> float:
    """The two-tailed p-value of so many discordant pairs of each kind."""
    return min(2 * float(bdtr(min(plus, minus), plus + minus, 0.5)), 1.0)
