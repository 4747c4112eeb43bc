"""What is kept of each run when learners are compared, and the tests across streams."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from driftlab.arrays import Floats, Ints
from driftlab.evaluation.curve import window_accuracies
from driftlab.evaluation.statistics import mean_and_margin
from driftlab.evaluation.trial import Trial

REFERENCE = "no-change"

# Few and long, so that neighbouring blocks are nearly independent, as neighbouring rows are not.
BLOCKS = 30


@dataclass(frozen=True)
class Entry:
    stream: str
    method: str
    scores: dict[str, float]
    block_ends: Ints  # the rows up to each block's end
    block_accuracies: Floats
    alarms: Ints

    @classmethod
    def of(cls, title: str, method: str, trial: Trial) -> Self:
        ends, accuracies = window_accuracies(trial, trial.outcome.predictions, BLOCKS)
        return cls(title, method, trial.scores, ends, accuracies, trial.outcome.alarms)

    def against(self, other: "Entry") -> tuple[float, float]:
        """The difference in accuracy, and the margin of its 95% interval from paired blocks."""
        margin = mean_and_margin(self.block_accuracies - other.block_accuracies)[1]
        return self.scores["accuracy"] - other.scores["accuracy"], margin


@dataclass(frozen=True)
class Ranking:
    mean_ranks: Floats  # 1 is the best
    p_value: float  # of Friedman's test; NaN if it is undefined
    critical_difference: float  # of Nemenyi's test at 0.05

    @classmethod
    def of(cls, accuracies: Floats) -> Self:
        """`accuracies` is streams x methods. The procedure is that of Demsar (2006)."""
        streams, methods = accuracies.shape
        defined = methods > 2 and np.ptp(accuracies, axis=1).any()
        p_value = stats.friedmanchisquare(*accuracies.T).pvalue if defined else math.nan
        quantile = stats.studentized_range.ppf(0.95, methods, np.inf) / math.sqrt(2)
        difference = quantile * math.sqrt(methods * (methods + 1) / (6 * streams))
        return cls(
            stats.rankdata(-accuracies, axis=1).mean(axis=0), float(p_value), float(difference)
        )
