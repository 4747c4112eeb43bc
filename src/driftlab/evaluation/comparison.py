"""What is kept of each run when learners are compared, and the tests across streams."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import stats

from driftlab.arrays import NO_LABEL, Floats, Ints
from driftlab.evaluation.metrics import score_stream
from driftlab.evaluation.prequential import Outcome
from driftlab.evaluation.statistics import mean_and_margin
from driftlab.streams.stream import Stream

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
    def of(
        cls, title: str, method: str, stream: Stream, outcome: Outcome, warmup: int, delay: int
    ) -> Self:
        scored = warmup + np.flatnonzero(stream.labels[warmup:] != NO_LABEL)
        right = outcome.predictions[scored] == stream.labels[scored]
        edges = np.unique(np.linspace(0, len(scored), BLOCKS + 1).round().astype(int))
        accuracies = np.array([right[start:stop].mean() for start, stop in pairwise(edges)])
        scores = score_stream(stream, outcome.predictions, warmup, delay)
        # A learner counts the rows that it has learned, and a curve those of the file.
        learned = np.flatnonzero(stream.labels != NO_LABEL)
        alarms = np.minimum(learned[_alarms(outcome) - 1] + 1 + delay, len(stream))
        scores |= {"seconds": outcome.seconds}
        return cls(title, method, scores, scored[edges[1:] - 1] + 1, accuracies, alarms)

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


def _alarms(outcome: Outcome) -> Ints:
    if chunks := outcome.tables.get("chunks"):
        return chunks["row"][chunks["alarm"]]
    return outcome.tables.get("changes", {"row": np.zeros(0, np.int64)})["row"]
