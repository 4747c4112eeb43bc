"""The latest rows of a stream, in a ring buffer."""

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.state import SavedState, State


class RecentRows:
    def __init__(self, capacity: int, features: int) -> None:
        self._rows, self._labels = np.zeros((capacity, features)), np.zeros(capacity, np.int32)
        self._seen = 0
        self.size = 0  # lowering the size drops the oldest rows

    def extend(self, rows: Floats, labels: Labels) -> None:
        capacity = len(self._labels)
        self._seen += len(rows)
        self.size = min(self.size + len(rows), capacity)
        for ring, new in ((self._rows, rows[-capacity:]), (self._labels, labels[-capacity:])):
            first = (self._seen - len(new)) % capacity
            fitting = min(len(new), capacity - first)
            ring[first : first + fitting], ring[: len(new) - fitting] = new[:fitting], new[fitting:]

    def contents(self) -> tuple[Floats, Labels, Ints]:
        """The rows, their labels and their numbers, oldest first."""
        row_numbers = np.arange(self._seen - self.size, self._seen)
        slots = row_numbers % len(self._labels)
        return self._rows.take(slots, axis=0), self._labels[slots], row_numbers

    def state(self) -> State:
        rows, labels, _ = self.contents()
        return {"rows": rows, "labels": labels}

    def restore(self, saved: SavedState, seen: int) -> None:
        rows = saved.rows("rows", "n", min(len(self._labels), seen))
        self._seen = seen - len(rows)
        self.extend(rows, saved.labels("labels", "n"))
