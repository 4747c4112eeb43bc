"""Algorithm 1: the prototype level, the detectors and the concept level, put together."""

import math
from collections import deque
from typing import Any

import numpy as np

from driftlab.arrays import NO_LABEL, Floats, Labels, Table
from driftlab.learners.base import Learner
from driftlab.learners.scaling import new_scaled_points
from driftlab.learners.syncstream import prototypes
from driftlab.learners.syncstream.detectors import (
    AngleDetector,
    Detector,
    RankDetector,
    Spread,
    rank_statistic,
)
from driftlab.learners.syncstream.prototypes import Level, LevelRules
from driftlab.learners.syncstream.settings import SyncStreamSettings
from driftlab.learners.syncstream.synchronisation import MOST_ROUNDS, cluster
from driftlab.streams.schema import Schema

FILLING_ROWS = 500
CONCEPT_RANK = 10


class SyncStream(Learner):
    """Nearest prototype, with prototypes kept by their record (Shao, Ahmadi and Kramer, 2014).

    Events: `chunks` has each chunk's detector measure and alarm, and `concepts` the prototypes
    of each stored concept. Their `row` is the number of rows learned by then.
    """

    settings_class = SyncStreamSettings
    settings: SyncStreamSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        settings, features = self.settings, len(schema.features)
        self._level = _new_level(schema, settings)
        self._concepts: deque[Table] = deque(maxlen=settings.max_concepts)
        self._last_concept_row = 0
        self._detector = _new_detector(settings, features)
        self._chunk_rows = np.zeros((settings.chunk_size, features))
        self._chunk_labels = np.zeros(settings.chunk_size, np.int32)

    def compile(self) -> None:
        super().compile()
        # The other kernels would first be needed at the end of a chunk.
        scratch = _new_level(self.schema, self.settings).points
        cluster(scratch.values[:1], scratch.labels[:1], scratch.scale, 1, 1)
        if self.settings.on_alarm == "clear":
            prototypes.clear(scratch)
        if self.settings.detector == "pca":
            Spread(np.zeros((1, 1)))
        if self.settings.detector == "stat":
            rank_statistic(np.zeros((1, 2)), np.zeros((1, 2)))

    def snapshot(self) -> dict[str, Table]:
        points, size = self._level.points, self._level.points.size[0]
        notes = self._level.notes[:size].T.copy()
        level = {
            "values": points.values[:size].copy(),
            "label": points.labels[:size].copy(),
            "score": notes[prototypes.SCORE],
            "members": notes[prototypes.MEMBERS],
            "newest_row": notes[prototypes.NEWEST_ROW],
        }
        held = np.array([concept["row"][0] for concept in self._concepts], np.int64)
        return {"prototypes": level, "held_concepts": {"stored_at": held}}

    @property
    def _rows_seen(self) -> int:
        return int(self._level.counters[prototypes.ROWS_SEEN])

    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        chunk_size = self.settings.chunk_size
        start = 0
        while start < len(rows):
            filled = self._rows_seen % chunk_size
            part = slice(start, start + chunk_size - filled)
            prototypes.test_then_train(
                self._level, rows[part], labels[part], queries[part], delayed, predictions[part]
            )
            known = labels[part] != NO_LABEL
            end = filled + np.count_nonzero(known)
            if end - filled == chunk_size:  # a whole chunk needs no copy
                self._end_chunk(rows[part], labels[part])
            else:
                if self._detector:
                    self._chunk_rows[filled:end] = rows[part] if known.all() else rows[part][known]
                    self._chunk_labels[filled:end] = labels[part][known]
                if end == chunk_size:
                    self._end_chunk(self._chunk_rows, self._chunk_labels)
            start = part.stop

    def _end_chunk(self, rows: Floats, labels: Labels) -> None:
        points, row = self._level.points, self._rows_seen
        measure, alarm = math.nan, False
        if self._detector:
            measure, alarm = self._detector.update(rows, labels, points.scale)
        if self.listener:
            event = {"row": row, "measure": measure, "alarm": alarm}
            self.listener("chunks", {name: np.array([value]) for name, value in event.items()})
        due = 0 < self.settings.concept_interval <= row - self._last_concept_row
        if (alarm or due) and points.size[0]:
            self._store_concept(alarm)
        if alarm and self.settings.on_alarm == "clear":
            prototypes.clear(points)

    def _store_concept(self, alarm: bool) -> None:
        """Summarise the newest prototypes on the concept level: a record, which never predicts."""
        points, size = self._level.points, self._level.points.size[0]
        newest = slice(max(size - self.settings.max_prototypes // 2, 0), size)
        values, labels = points.values[newest].copy(), points.labels[newest]
        leaders = cluster(values, labels, points.scale, CONCEPT_RANK, MOST_ROUNDS)
        firsts, members = np.unique(leaders, return_counts=True)
        concept = {
            "row": np.full(len(firsts), self._rows_seen),
            "alarm": np.full(len(firsts), alarm),
            "values": values[firsts],
            "label": labels[firsts],
            "members": members,
        }
        self._concepts.append(concept)
        self._last_concept_row = self._rows_seen
        if self.listener:
            self.listener("concepts", concept)


def _new_level(schema: Schema, settings: SyncStreamSettings) -> Level:
    most = settings.max_prototypes
    points, ranges = new_scaled_points(schema, settings.scaling, most)
    rules = LevelRules(
        filling_rows=min(FILLING_ROWS, most // 2),
        most_unchanged=3 * most // 10 if settings.examine == "oldest" else most,
        most_kept=9 * most // 10,
        batch_size=settings.batch_size or most,
        resets_raised=settings.raised == "reset",
        clusters_unchanged=settings.unchanged == "cluster",
    )
    return Level(points, np.zeros((most, 3), np.int64), np.zeros(2, np.int64), ranges, rules)


def _new_detector(settings: SyncStreamSettings, features: int) -> Detector | None:
    if settings.detector == "pca":
        return AngleDetector(settings.angle_threshold)
    if settings.detector == "stat":
        divisor = features if settings.rank_statistic == "mean" else 1
        return RankDetector(settings.p_threshold, divisor)
    return None
