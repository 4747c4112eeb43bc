"""The base of SyncStream's two detectors of sudden drift (Section 3.3).

Both compare consecutive chunks, class by class.
"""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import Floats, Ints, Labels, read_only, scale_factors
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, DriftDetector, Signals
from driftlab.state import SavedState, State

# The paper requires more than 20 rows of a class for Eq. 9 to hold.
MIN_CLASS_ROWS = 21


class ChunkSettings(Settings):
    chunk_size: int = Field(default=1000, ge=1, le=1_000_000)
    """Rows in each of the two chunks that are compared."""


class ChunkDetector(DriftDetector):
    """Compares each chunk with the previous one. `measure` is NaN if no class can be compared."""

    settings: ChunkSettings
    watches = "rows"

    def __init__(self, features: int, **parameters: Any) -> None:
        super().__init__(features, **parameters)
        # Each feature's scale factor, if a learner supplies it. Otherwise each chunk is scaled by
        # its own ranges.
        self.scale: Floats | None = None
        self.filled = 0
        self._rows = np.zeros((self.settings.chunk_size, features))
        self._labels = np.zeros(self.settings.chunk_size, np.int32)
        self._previous: dict[int, Any] = {}  # a summary of each class
        self._measure = math.nan

    @property
    def measure(self) -> float:
        return self._measure

    def watch(self, rows: Floats, labels: Labels) -> Signals:
        signals, start = np.zeros(len(rows), np.int8), 0
        while start < len(rows):
            stop = start + len(self._labels) - self.filled
            if self.update(rows[start:stop], labels[start:stop]):
                signals[stop - 1] = ALARM
                return signals[:stop]
            start = stop
        return signals

    def update(self, rows: Floats, labels: Labels) -> bool:
        """Take all the rows. Returns whether any of them raised an alarm."""
        size, start, alarm = len(self._labels), 0, False
        while start < len(rows):
            part = slice(start, min(start + size - self.filled, len(rows)))
            end = self.filled + part.stop - start
            if part.stop - start == size:  # a whole chunk needs no copy
                alarm |= self.end_chunk(rows[part], labels[part])
            else:
                self._rows[self.filled : end] = rows[part]
                self._labels[self.filled : end] = labels[part]
                if end == size:
                    alarm |= self.end_chunk(self._rows, self._labels)
            start, self.filled = part.stop, end % size
        return alarm

    def end_chunk(self, rows: Floats, labels: Labels) -> bool:
        """Compare a chunk with the previous one. Returns whether that raises an alarm."""
        present = np.flatnonzero(np.bincount(labels) >= MIN_CLASS_ROWS)
        rows = read_only(rows, np.float64)
        scale = scale_factors(np.ptp(rows, axis=0)) if self.scale is None else self.scale
        current = {int(c): self._summarise(rows, (labels == c).nonzero()[0]) for c in present}
        shared = current.keys() & self._previous.keys()
        measures = [self._compare(self._previous[c], current[c], scale) for c in shared]
        self._previous = current
        defined = [measure for measure in measures if not math.isnan(measure)]
        self._measure, alarm = self._decide(defined) if defined else (math.nan, False)
        return alarm

    def state(self) -> State:
        previous = [{"label": c, **self._summary_state(s)} for c, s in self._previous.items()]
        filled = slice(self.filled)
        return {"rows": self._rows[filled], "labels": self._labels[filled], "previous": previous}

    def restore(self, saved: SavedState) -> None:
        self.update(saved.rows("rows", "n", len(self._labels) - 1), saved.labels("labels", "n"))
        self._previous = {
            int(part.labels("label")): self._load_summary(part) for part in saved.parts("previous")
        }

    @abstractmethod
    def _summarise(self, rows: Floats, indices: Ints) -> Any: ...

    @abstractmethod
    def _compare(self, earlier: Any, later: Any, scale: Floats) -> float: ...

    @abstractmethod
    def _decide(self, measures: list[float]) -> tuple[float, bool]: ...

    @abstractmethod
    def _summary_state(self, summary: Any) -> State: ...

    @abstractmethod
    def _load_summary(self, saved: SavedState) -> Any: ...
