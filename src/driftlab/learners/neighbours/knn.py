"""k-nearest neighbours in a sliding window: the simplest baseline for SyncStream."""

from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Ints
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import helper, kernel
from driftlab.jit.reductions import copy_into
from driftlab.learners.base import Block, Learner
from driftlab.learners.neighbours.scaling import (
    NominalDistance,
    Ranges,
    Scaling,
    new_scaled_points,
    update_ranges,
)
from driftlab.learners.neighbours.search import Points, k_nearest, nearest, put
from driftlab.learners.neighbours.stored import (
    points_state,
    ranges_state,
    restore_points,
    restore_ranges,
)
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema


class KnnSettings(Settings):
    k: int = Field(default=1, ge=1, le=10_000)
    """The number of neighbours. A tie goes to the class that reaches its count with nearer ones."""
    window: int = Field(default=1000, ge=1, le=1_000_000)
    """Rows kept."""
    scaling: Scaling = "robust"
    """Which rows give a feature's range. robust: the last 1,000, less a few wild values. recent:
    all of those. running: all so far. whole: the whole stream."""
    nominal_distance: NominalDistance = "overlap"
    """overlap: any two nominal values are equally far apart. index: their indices are numbers."""


class WindowKnn(Learner):
    """k-nearest neighbours in a sliding window, with SyncStream's distance and scaling."""

    settings_class = KnnSettings
    settings: KnnSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        settings = self.settings
        self._points, self._ranges = new_scaled_points(
            schema, settings.scaling, settings.nominal_distance, settings.window
        )
        self._seen = 0

    @property
    def looks_ahead(self) -> bool:
        return self._ranges.frozen

    def state(self) -> State:
        points, ranges = points_state(self._points), ranges_state(self._ranges)
        return {"seen": self._seen, "points": points, "ranges": ranges}

    def restore(self, saved: SavedState) -> None:
        self._seen = saved.integer("seen")
        restore_points(self._points, saved.part("points"))
        restore_ranges(self._ranges, self._points, saved.part("ranges"))
        require(self._points.size[0] == min(self._seen, self.settings.window), "seen")

    def _run(self, block: Block) -> None:
        self._seen = _test_then_train(
            self._points, self._ranges, self._seen, self.settings.k, block
        )


@kernel
def _test_then_train(points: Points, ranges: Ranges, seen: int, k: int, block: Block) -> int:
    rows, labels, queries, _, predictions, votes, _ = block
    slots, distances = np.empty(k, np.int64), np.empty(k)
    counts = np.zeros(votes.shape[1], np.int64)
    for i in range(len(rows)):
        if seen == 0:
            predictions[i] = NO_LABEL
        elif k == 1:
            predictions[i] = points.labels[nearest(points, queries[i])]
            if len(votes):
                votes[i, predictions[i]] = 1
        else:
            found = k_nearest(points, queries[i], slots, distances)
            predictions[i] = _vote(points, slots[:found], counts)
            if len(votes):
                copy_into(votes[i], counts, len(counts))
        if labels[i] != NO_LABEL:
            put(points, seen % len(points.labels), rows[i], labels[i], seen)
            update_ranges(ranges, points, rows[i], seen)
            seen += 1
    return seen


@helper
def _vote(points: Points, slots: Ints, votes: Ints) -> int:
    votes[:] = 0
    winner = points.labels[slots[0]]
    for slot in slots:
        label = points.labels[slot]
        votes[label] += 1
        if votes[label] > votes[winner]:
            winner = label
    return winner
