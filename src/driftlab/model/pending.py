"""What a stream that breaks off leaves to the one that continues it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftlab._utils.arrays import Floats, Labels


@dataclass(frozen=True)
class PendingLabels:
    seen: int  # rows predicted so far
    # The last of them, whose labels had not arrived.
    rows: Floats
    labels: Labels

    @classmethod
    def empty(cls, features: int, seen: int = 0) -> Self:
        return cls(seen, np.zeros((0, features)), np.zeros(0, np.int32))
