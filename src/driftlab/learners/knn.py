"""Nearest neighbours in a sliding window: SyncStream's plainest rival."""

from typing import Any

import numpy as np
from pydantic import Field

from driftlab.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab.learners.base import Learner
from driftlab.learners.compiling import kernel, routine
from driftlab.learners.neighbours import Points, k_nearest, nearest, put
from driftlab.learners.scaling import Ranges, Scaling, follow_ranges, new_scaled_points
from driftlab.learners.settings import Settings
from driftlab.streams.schema import Schema


class KnnSettings(Settings):
    k: int = Field(default=1, ge=1, le=10_000)
    """Neighbours that vote. Of equal counts, the one reached by nearer neighbours wins."""
    window: int = Field(default=1000, ge=1, le=1_000_000)
    """Rows kept."""
    scaling: Scaling = "recent"
    """Whose range scales a feature: the last 1,000 rows, all so far, or the whole stream."""


class WindowKnn(Learner):
    """The k nearest of the latest rows vote. Distance and scaling are SyncStream's."""

    settings_class = KnnSettings
    settings: KnnSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        settings = self.settings
        self._points, self._ranges = new_scaled_points(schema, settings.scaling, settings.window)
        self._seen = 0

    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        sizes = (self._seen, self.settings.k, len(self.schema.classes))
        self._seen = _slide(self._points, self._ranges, sizes, rows, labels, queries, predictions)


@kernel
def _slide(
    points: Points,
    ranges: Ranges,
    sizes: tuple[int, int, int],
    rows: Floats,
    labels: Labels,
    queries: Floats,
    predictions: Labels,
) -> int:
    seen, k, classes = sizes
    slots, distances, votes = np.empty(k, np.int64), np.empty(k), np.empty(classes, np.int64)
    for i in range(len(rows)):
        if seen == 0:
            predictions[i] = NO_LABEL
        elif k == 1:
            predictions[i] = points.labels[nearest(points, queries[i])]
        else:
            found = k_nearest(points, queries[i], slots, distances)
            predictions[i] = _vote(points, slots[:found], votes)
        if labels[i] != NO_LABEL:
            put(points, seen % len(points.labels), rows[i], labels[i], seen)
            follow_ranges(ranges, points, rows[i], seen)
            seen += 1
    return seen


@routine
def _vote(points: Points, slots: Ints, votes: Ints) -> int:
    votes[:] = 0
    winner = points.labels[slots[0]]
    for slot in slots:
        label = points.labels[slot]
        votes[label] += 1
        if votes[label] > votes[winner]:
            winner = label
    return winner
