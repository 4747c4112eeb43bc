"""Algorithm 1: the prototype level, the detectors and the concept level, put together."""

import math
from collections import deque
from typing import Any

import numpy as np

from driftlab.arrays import NO_LABEL, Columns, Floats
from driftlab.detectors.angle import AngleDetector
from driftlab.detectors.chunks import ChunkDetector
from driftlab.detectors.ranks import RankDetector
from driftlab.learners.base import Block, Learner
from driftlab.learners.neighbours.scaling import new_scaled_points
from driftlab.learners.neighbours.stored import (
    points_state,
    ranges_state,
    restore_points,
    restore_ranges,
)
from driftlab.learners.syncstream import prototypes
from driftlab.learners.syncstream.prototypes import Level, LevelRules
from driftlab.learners.syncstream.settings import SyncStreamSettings
from driftlab.learners.syncstream.synchronisation import MOST_ROUNDS, cluster
from driftlab.state import Saved, State, require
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
        settings = self.settings
        self._level = _new_level(schema, settings)
        self._concepts: deque[Columns] = deque(maxlen=settings.max_concepts)
        self._last_concept_row = 0
        self._detector = _new_detector(settings, self._level.points.scale)

    def compile(self) -> None:
        super().compile()
        # The other kernels would first be needed at the end of a chunk.
        scratch = _new_level(self.schema, self.settings).points
        cluster(scratch.values[:1], scratch.labels[:1], scratch.scale, 1, 1)
        if self.settings.on_alarm == "clear":
            prototypes.clear(scratch)
        if self._detector:
            self._detector.compile()

    def snapshot(self) -> dict[str, Columns]:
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

    def summaries(self) -> dict[str, Columns]:
        level = self.snapshot()["prototypes"]
        # An empty one comes first, for the types.
        none = {name: level[name][:0] for name in ("values", "label", "members")}
        none |= {"row": np.zeros(0, np.int64), "alarm": np.zeros(0, bool)}
        concepts = {
            name: np.concatenate([c[name] for c in (none, *self._concepts)]) for name in none
        }
        return {"prototypes": level | {"newest_row": level["newest_row"] + 1}, "concepts": concepts}

    @property
    def looks_ahead(self) -> bool:
        return self._level.ranges.frozen

    def state(self) -> State:
        points, notes, counters, ranges, _ = self._level
        scores, members, newest_rows = notes[: points.size[0]].T
        return {
            "seen": counters[prototypes.ROWS_SEEN],
            "arrivals": counters[prototypes.ARRIVALS],
            "prototypes": points_state(points),
            "scores": scores,
            "members": members,
            "newest_rows": newest_rows,
            "ranges": ranges_state(ranges),
            "concepts": list(self._concepts),
            "last_concept_row": self._last_concept_row,
            "detector": self._detector.state() if self._detector else {},
        }

    def restore(self, saved: Saved) -> None:
        points, notes, counters, ranges, _ = self._level
        counters[prototypes.ROWS_SEEN] = saved.integer("seen")
        counters[prototypes.ARRIVALS] = saved.integer("arrivals")
        restore_points(points, saved.part("prototypes"))
        restore_ranges(ranges, points, saved.part("ranges"))
        size = int(points.size[0])
        require(size < len(notes), "prototypes")
        notes[:size, prototypes.SCORE] = saved.integers("scores", size, low=-self._rows_seen)
        notes[:size, prototypes.MEMBERS] = saved.integers("members", size)
        notes[:size, prototypes.NEWEST_ROW] = saved.integers("newest_rows", size)
        self._concepts.extend(
            map(_saved_concept, saved.parts("concepts", self.settings.max_concepts))
        )
        self._last_concept_row = saved.integer("last_concept_row")
        if self._detector:
            self._detector.restore(saved.part("detector"))
            require(self._detector.filled == self._rows_seen % self.settings.chunk_size, "detector")

    @property
    def _rows_seen(self) -> int:
        return int(self._level.counters[prototypes.ROWS_SEEN])

    def _run(self, block: Block) -> None:
        chunk_size, start = self.settings.chunk_size, 0
        while start < len(block.rows):
            wanted = chunk_size - self._rows_seen % chunk_size
            part = block.part(start, start + wanted)
            prototypes.test_then_train(self._level, part)
            known = part.labels != NO_LABEL
            learned, alarm = np.count_nonzero(known), False
            if self._detector and learned:
                rows = part.rows if learned == len(known) else part.rows[known]
                alarm = self._detector.update(rows, part.labels[known])
            if learned == wanted:
                part.alarms[-1] = alarm
                self._end_chunk(alarm)
            start += wanted

    def _end_chunk(self, alarm: bool) -> None:
        points, row = self._level.points, self._rows_seen
        if self.listener:
            measure = self._detector.measure if self._detector else math.nan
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


def _new_detector(settings: SyncStreamSettings, scale: Floats) -> ChunkDetector | None:
    if settings.detector == "none":
        return None
    kind = AngleDetector if settings.detector == "pca" else RankDetector
    own = {name: getattr(settings, name) for name in kind.settings_class.model_fields}
    detector = kind(len(scale), **own)
    detector.scale = scale  # the very array, so that it follows each rescaling
    return detector


def _saved_concept(saved: Saved) -> Columns:
    concept = {
        "row": saved.integers("row", "n"),
        "alarm": saved.flags("alarm", "n"),
        "values": saved.floats("values", "n", "features"),
        "label": saved.labels("label", "n"),
        "members": saved.integers("members", "n"),
    }
    require(len(concept["row"]), "a concept")
    return concept
