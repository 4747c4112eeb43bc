"""The Python side of the prototype level: creating, reading, saving and restoring it."""

import numpy as np

from driftlab._utils.arrays import Columns, Floats, Ints, Labels, scale_factors
from driftlab.learners.base import Block
from driftlab.learners.neighbours.scaling import new_scaled_points
from driftlab.learners.neighbours.search import SPAN
from driftlab.learners.neighbours.stored import (
    points_state,
    ranges_state,
    restore_points,
    restore_ranges,
)
from driftlab.learners.syncstream import authors, prototypes
from driftlab.learners.syncstream.authors import OWNER
from driftlab.learners.syncstream.prototypes import (
    ARRIVALS,
    MEMBERS,
    NEWEST_ROW,
    ROWS_SEEN,
    SCORE,
    Level,
    LevelConfig,
)
from driftlab.learners.syncstream.settings import SyncStreamSettings
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema


class PrototypeLevel:
    initial_rows = 500

    def __init__(self, schema: Schema, settings: SyncStreamSettings) -> None:
        max_prototypes = settings.max_prototypes
        stats = self._new_stats(max_prototypes)
        points, ranges = new_scaled_points(
            schema, settings.scaling, settings.nominal_distance, len(stats)
        )
        config = LevelConfig(
            initial_rows=min(self.initial_rows, max_prototypes // 2),
            max_prototypes=max_prototypes,
            max_unchanged=3 * max_prototypes // 10
            if settings.examine == "oldest"
            else max_prototypes,
            max_kept=9 * max_prototypes // 10,
            batch_size=settings.batch_size or len(stats),
            resets_raised=settings.raised == "reset",
            clusters_unchanged=settings.unchanged == "cluster",
        )
        self._arrays = Level(points, stats, np.zeros(2, np.int64), ranges, config)
        self.scale = points.scale  # converts features to phases; updated in place
        self.nominal = points.nominal

    @property
    def rows_seen(self) -> int:
        return int(self._arrays.counters[ROWS_SEEN])

    def run(self, block: Block) -> None:
        level, start = self._arrays, 0
        while start < len(block.rows):
            start = prototypes.test_then_train(level, block, start)
            if level.points.size[0] == level.config.max_prototypes:
                prototypes.compact(level)

    def compile_compaction(self) -> None:
        """Compile the compaction by running it. Call this only on a new, empty level."""
        prototypes.compact(self._arrays)

    def clear(self) -> None:
        prototypes.clear(self._arrays.points)

    def columns(self) -> Columns:
        """A copy of the prototypes, oldest first."""
        slots = np.arange(len(self._stats))
        stats = {"score": SCORE, "members": MEMBERS, "newest_row": NEWEST_ROW}
        columns: Columns = {
            "values": self._values(slots),
            "label": self._arrays.points.labels[slots],
        }
        return columns | {name: self._stats[slots, column] for name, column in stats.items()}

    def sample(self, limit: int, before: int) -> tuple[Floats, Labels]:
        """A copy of the newest prototypes among those that summarise only rows before `before`."""
        slots = np.flatnonzero(self._stats[:, NEWEST_ROW] < before)[-limit:]
        return self._values(slots), self._arrays.points.labels[slots]

    def state(self) -> State:
        points, _, counters, ranges, _ = self._arrays
        return {
            "seen": counters[ROWS_SEEN],
            "arrivals": counters[ARRIVALS],
            "prototypes": points_state(points),
            "scores": self._stats[:, SCORE],
            "members": self._stats[:, MEMBERS],
            "newest_rows": self._stats[:, NEWEST_ROW],
            "ranges": ranges_state(ranges),
        }

    def restore(self, saved: SavedState) -> None:
        points, _, counters, ranges, _ = self._arrays
        counters[ROWS_SEEN], counters[ARRIVALS] = saved.integer("seen"), saved.integer("arrivals")
        restore_points(points, saved.part("prototypes"))
        restore_ranges(ranges, points, saved.part("ranges"))
        stats, size = self._stats, len(self._stats)
        require(size < len(self._arrays.stats), "prototypes")
        stats[:, SCORE] = saved.integers("scores", size, low=-self.rows_seen)
        stats[:, MEMBERS] = saved.integers("members", size)
        stats[:, NEWEST_ROW] = saved.integers("newest_rows", size)

    @property
    def _stats(self) -> Ints:
        return self._arrays.stats[: self._arrays.points.size[0]]

    def _new_stats(self, max_prototypes: int) -> Ints:
        return np.zeros((max_prototypes, 3), np.int64)

    def _values(self, slots: Ints) -> Floats:
        return self._arrays.points.values[slots]


class AuthorsLevel(PrototypeLevel):
    """The prototype level of the authors' program.

    With the program's fixed scaling it stores phases, as the program does, so that it rounds in the
    same way. The features' bounds are then kept as the only period of its ranges.
    """

    initial_rows = 100

    def __init__(self, schema: Schema, settings: SyncStreamSettings) -> None:
        super().__init__(schema, settings)
        points, ranges = self._arrays.points, self._arrays.ranges
        if ranges.frozen:
            ranges.lows[0], ranges.highs[0] = np.array([each.bounds for each in schema.features]).T
            self.scale = points.scale.copy()
            points.origin[:], points.scale[:] = 0, 1

    def run(self, block: Block) -> None:
        authors.test_then_train(self._arrays, block)

    def compile_compaction(self) -> None:
        """Nothing to do: the compaction is compiled with the main loop."""

    def state(self) -> State:
        return super().state() | {"homes": self._stats[:, OWNER]}

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        stats, ranges = self._stats, self._arrays.ranges
        stats[:, OWNER] = saved.integers("homes", len(stats), below=len(stats))
        if ranges.frozen:
            require(np.isfinite([ranges.lows, ranges.highs]).all(), "ranges")
            self.scale[:] = scale_factors(ranges.highs[0] - ranges.lows[0], SPAN)

    def _new_stats(self, max_prototypes: int) -> Ints:
        return np.zeros((authors.CAPACITY_FACTOR * max_prototypes + 1, 4), np.int64)

    def _values(self, slots: Ints) -> Floats:
        values, ranges = super()._values(slots), self._arrays.ranges
        low, high = ranges.lows[0], ranges.highs[0]
        return low + values / SPAN * (high - low) if ranges.frozen else values
