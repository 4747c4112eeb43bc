"""The P-Tree's prototype level (Section 3.4): prediction, representativeness and compaction."""

from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper, kernel, single_typed
from driftlab.jit.reductions import copy_into
from driftlab.learners.base import Block
from driftlab.learners.neighbours.scaling import Ranges, update_ranges
from driftlab.learners.neighbours.search import Points, keep_only, nearest, nearest_by_class, put
from driftlab.learners.syncstream.synchronisation import MAX_ROUNDS, cluster

INITIAL_SCORE = 1
BATCH_RANK = 6

# The columns of `Level.stats`. SCORE is the paper's representativeness.
SCORE, MEMBERS, NEWEST_ROW = range(3)
# `Level.counters`
ROWS_SEEN, ARRIVALS = range(2)


class LevelConfig(NamedTuple):
    initial_rows: int  # D_init of Algorithm 1
    max_prototypes: int  # maxP
    max_unchanged: int  # a compaction examines the oldest until this many are unchanged
    max_kept: int
    batch_size: int
    resets_raised: bool
    clusters_unchanged: bool


class Level(NamedTuple):
    points: Points  # oldest first
    stats: Ints
    counters: Ints
    ranges: Ranges
    config: LevelConfig


@single_typed
def test_then_train(level: Level, block: Block, start: int) -> int:
    """Algorithm 1 from a row on, until the prototype level is full. Returns the next row."""
    points, stats, counters, ranges, config = level
    rows, labels, queries, delayed, predictions, votes, _ = block
    for i in range(start, len(rows)):
        slot = nearest(points, queries[i])
        predictions[i] = points.labels[slot] if slot >= 0 else NO_LABEL
        if len(votes) and slot >= 0:
            vote(points, queries[i], predictions[i], votes[i])
        if labels[i] == NO_LABEL:
            continue
        seen = counters[ROWS_SEEN]
        if slot >= 0 and seen >= config.initial_rows:
            if delayed:
                slot = nearest(points, rows[i])
            stats[slot, SCORE] += 1 if points.labels[slot] == labels[i] else -1  # Eq. 10
        new = points.size[0]
        put(points, new, rows[i], labels[i], counters[ARRIVALS])
        stats[new, SCORE], stats[new, MEMBERS], stats[new, NEWEST_ROW] = INITIAL_SCORE, 1, seen
        counters[ARRIVALS] += 1
        counters[ROWS_SEEN] += 1
        update_ranges(ranges, points, rows[i], seen)
        if points.size[0] == config.max_prototypes:
            return i + 1
    return len(rows)


@helper
def vote(points: Points, row: Floats, predicted: int, votes: Floats) -> None:
    """Vote with the inverse squared distance to each class's nearest prototype.

    This is our addition: the paper has no class probabilities.
    """
    nearest_by_class(points, row, votes)
    least = votes[predicted]
    for label in range(len(votes)):
        votes[label] = 1.0 if votes[label] <= least else least / votes[label]


@kernel
def clear(points: Points) -> None:
    keep_only(points, np.empty(0, np.int64))


def compact(level: Level) -> None:
    """Shrink a full level (Section 3.4.2).

    Prototypes whose score fell are removed, those whose score rose are kept, and the unchanged ones
    are summarised by clustering.
    """
    kept, values, labels, stats = _select_for_compaction(level)
    scale, batch_size = level.points.scale, level.config.batch_size
    representatives = cluster(
        values, labels, scale, BATCH_RANK, MAX_ROUNDS, batch_size, level.points.nominal
    )
    _rebuild(level, kept, values, labels, stats, representatives)


@single_typed
def _select_for_compaction(level: Level) -> tuple[Ints, Floats, Labels, Ints]:
    """The slots that stay, and the values, labels and stats of the prototypes to summarise."""
    points, stats, _, _, config = level
    kept, unchanged = examine(stats, config)
    count, features = len(unchanged) * config.clusters_unchanged, len(points.scale)
    values, labels = np.empty((count, features)), np.empty(count, np.int32)
    unchanged_stats = np.empty((count, stats.shape[1]), np.int64)
    for n, slot in enumerate(unchanged[:count]):
        labels[n] = points.labels[slot]
        copy_into(values[n], points.values[slot], features)
        copy_into(unchanged_stats[n], stats[slot], stats.shape[1])
    return kept, values, labels, unchanged_stats


@allocating
def examine(stats: Ints, config: LevelConfig) -> tuple[Ints, Ints]:
    """The slots that stay, and those of the unchanged prototypes that are to be summarised."""
    kept, unchanged = np.empty(len(stats), np.int64), np.empty(len(stats), np.int64)
    kept_count = unchanged_count = 0
    for slot in range(len(stats)):
        examined = unchanged_count < config.max_unchanged
        if not examined or stats[slot, SCORE] > INITIAL_SCORE:
            kept[kept_count] = slot
            kept_count += 1
            if examined and config.resets_raised:
                stats[slot, SCORE] = INITIAL_SCORE
        elif stats[slot, SCORE] == INITIAL_SCORE:
            unchanged[unchanged_count] = slot
            unchanged_count += 1
    return kept[:kept_count], unchanged[:unchanged_count]


@single_typed
def _rebuild(
    level: Level, kept: Ints, values: Floats, labels: Labels, new_stats: Ints, representatives: Ints
) -> None:
    """Replace the level with the kept prototypes, followed by one for each cluster."""
    points, stats, counters, _, config = level
    new_count = 0
    for n, representative in enumerate(representatives):
        new_count += representative == n
        if representative != n:
            merged, member = new_stats[representative], new_stats[n]
            merged[MEMBERS] += member[MEMBERS]
            merged[NEWEST_ROW] = max(merged[NEWEST_ROW], member[NEWEST_ROW])

    # Algorithm 1 does not promise that the level shrinks. If it has not, the oldest go.
    excess = max(len(kept) + new_count - config.max_kept, 0)
    keep_only(points, kept[excess:])
    for target, slot in enumerate(kept[excess:]):
        copy_into(stats[target], stats[slot], stats.shape[1])
    excess -= len(kept)
    for n, representative in enumerate(representatives):
        excess -= representative == n
        if representative == n and excess < 0:
            copy_into(stats[points.size[0]], new_stats[n], stats.shape[1])
            put(points, points.size[0], values[n], labels[n], counters[ARRIVALS])
            counters[ARRIVALS] += 1
