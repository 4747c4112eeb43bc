"""What is kept of each run when learners are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.evaluation.curve import window_accuracies
from driftlab.evaluation.protocol import Trial
from driftlab.evaluation.statistics import mean_and_margin

# Few and long, so that neighbouring blocks are nearly independent, as neighbouring rows are not.
BLOCKS = 30


@dataclass(frozen=True)
class Failure:
    stream: str
    method: str
    seed: int
    cause: str
    details: str


@dataclass(frozen=True)
class Entry:
    stream: str
    method: str
    seed: int
    scores: dict[str, float]
    block_ends: Ints  # the rows up to each block's end
    block_accuracies: Floats
    alarms: Ints
    changes: tuple[int, ...]

    @classmethod
    def of(cls, title: str, method: str, trial: Trial, seed: int = 1) -> Self:
        ends, accuracies = window_accuracies(trial, trial.outcome.predictions, BLOCKS)
        alarms, changes = trial.outcome.alarms, trial.stream.changes
        return cls(title, method, seed, trial.scores, ends, accuracies, alarms, changes)

    @classmethod
    def mean_of(cls, seeds: Sequence[Self]) -> Self:
        """With the alarms of the first."""
        first = seeds[0]
        names = [name for name in first.scores if all(name in e.scores for e in seeds)]
        scores = {name: float(np.mean([e.scores[name] for e in seeds])) for name in names}
        accuracies = np.mean([entry.block_accuracies for entry in seeds], axis=0)
        return replace(first, scores=scores, block_accuracies=accuracies)

    def against(self, other: "Entry") -> tuple[float, float]:
        """The difference in accuracy, and the margin of its 95% interval from paired blocks."""
        margin = mean_and_margin(self.block_accuracies - other.block_accuracies)[1]
        return self.scores["accuracy"] - other.scores["accuracy"], margin
