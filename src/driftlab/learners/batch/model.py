"""What a fitted base learner offers, and the helpers that several share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from driftlab.arrays import Floats, Labels


class Model(Protocol):
    def probabilities(self, rows: Floats) -> Floats:
        """Rows x all of the stream's classes."""


Fit = Callable[[Floats, Labels], Model]


@dataclass(frozen=True)
class Constant:
    shares: Floats

    def probabilities(self, rows: Floats) -> Floats:
        return np.tile(self.shares, (len(rows), 1))


@dataclass(frozen=True)
class UnitScale:
    """Maps the training rows to [0, 1]. Nominal values count as evenly spaced and ordered."""

    low: Floats
    factor: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        spread = np.ptp(rows, axis=0)
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-50)
        return cls(rows.min(axis=0), factor)

    def __call__(self, rows: Floats) -> Floats:
        return np.clip((rows - self.low) * self.factor, -1e6, 1e6)


def as_probabilities(scores: Floats) -> Floats:
    """Estimates of each class's probability, made to sum to 1. The largest stays the largest."""
    clipped = np.clip(scores, 0, 1)
    clipped[np.arange(len(scores)), scores.argmax(axis=1)] += 1e-9
    return clipped / clipped.sum(axis=1, keepdims=True)
