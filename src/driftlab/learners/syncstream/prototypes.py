"""The P-Tree's prototype level (Section 3.4): prediction, representativeness and compaction."""

from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper, kernel, single_typed
from driftlab.jit.reductions import copy_into
from driftlab.learners.base import Block
from driftlab.learners.neighbours.scaling import Ranges, follow_ranges
from driftlab.learners.neighbours.search import Points, keep_only, nearest, nearest_by_class, put
from driftlab.learners.syncstream.synchronisation import MOST_ROUNDS, cluster

STARTING_SCORE = 1
BATCH_RANK = 6

# What `Level.notes` holds about each prototype.
SCORE, MEMBERS, NEWEST_ROW = range(3)
# `Level.counters`
ROWS_SEEN, ARRIVALS = range(2)


class LevelRules(NamedTuple):
    filling_rows: int  # D_init of Algorithm 1
    full_at: int  # maxP
    most_unchanged: int  # a compaction examines the oldest until it has found so many
    most_kept: int
    batch_size: int
    resets_raised: bool
    clusters_unchanged: bool


class Level(NamedTuple):
    points: Points  # oldest first
    notes: Ints
    counters: Ints
    ranges: Ranges
    rules: LevelRules


@single_typed
def test_then_train(level: Level, block: Block, start: int) -> int:
    """Algorithm 1 from a row on, until the prototype level is full. Returns the next row."""
    points, notes, counters, ranges, rules = level
    rows, labels, queries, delayed, predictions, votes, _ = block
    for i in range(start, len(rows)):
        slot = nearest(points, queries[i])
        predictions[i] = points.labels[slot] if slot >= 0 else NO_LABEL
        if len(votes) and slot >= 0:
            vote(points, queries[i], predictions[i], votes[i])
        if labels[i] == NO_LABEL:
            continue
        seen = counters[ROWS_SEEN]
        if slot >= 0 and seen >= rules.filling_rows:
            if delayed:
                slot = nearest(points, rows[i])
            notes[slot, SCORE] += 1 if points.labels[slot] == labels[i] else -1  # Eq. 10
        new = points.size[0]
        put(points, new, rows[i], labels[i], counters[ARRIVALS])
        notes[new, SCORE], notes[new, MEMBERS], notes[new, NEWEST_ROW] = STARTING_SCORE, 1, seen
        counters[ARRIVALS] += 1
        counters[ROWS_SEEN] += 1
        follow_ranges(ranges, points, rows[i], seen)
        if points.size[0] == rules.full_at:
            return i + 1
    return len(rows)


@helper
def vote(points: Points, row: Floats, predicted: int, votes: Floats) -> None:
    """Ours, as the paper has no votes: the inverse squared distance to each class's nearest."""
    nearest_by_class(points, row, votes)
    least = votes[predicted]
    for label in range(len(votes)):
        votes[label] = 1.0 if votes[label] <= least else least / votes[label]


@kernel
def clear(points: Points) -> None:
    keep_only(points, np.empty(0, np.int64))


def compact(level: Level) -> None:
    """Remove the lowered, keep the raised, and summarise the unchanged (Section 3.4.2)."""
    kept, values, labels, notes = _sort_out(level)
    scale, batch_size = level.points.scale, level.rules.batch_size
    leaders = cluster(values, labels, scale, BATCH_RANK, MOST_ROUNDS, batch_size)
    _replace(level, kept, values, labels, notes, leaders)


@single_typed
def _sort_out(level: Level) -> tuple[Ints, Floats, Labels, Ints]:
    """The slots that stay, and the values, labels and notes of the prototypes to summarise."""
    points, notes, _, _, rules = level
    kept, unchanged = examine(notes, rules)
    count, features = len(unchanged) * rules.clusters_unchanged, len(points.scale)
    values, labels = np.empty((count, features)), np.empty(count, np.int32)
    their_notes = np.empty((count, notes.shape[1]), np.int64)
    for n, slot in enumerate(unchanged[:count]):
        labels[n] = points.labels[slot]
        copy_into(values[n], points.values[slot], features)
        copy_into(their_notes[n], notes[slot], notes.shape[1])
    return kept, values, labels, their_notes


@allocating
def examine(notes: Ints, rules: LevelRules) -> tuple[Ints, Ints]:
    """The slots that stay, and those of the unchanged prototypes that are to be summarised."""
    kept, unchanged = np.empty(len(notes), np.int64), np.empty(len(notes), np.int64)
    kept_count = unchanged_count = 0
    for slot in range(len(notes)):
        examined = unchanged_count < rules.most_unchanged
        if not examined or notes[slot, SCORE] > STARTING_SCORE:
            kept[kept_count] = slot
            kept_count += 1
            if examined and rules.resets_raised:
                notes[slot, SCORE] = STARTING_SCORE
        elif notes[slot, SCORE] == STARTING_SCORE:
            unchanged[unchanged_count] = slot
            unchanged_count += 1
    return kept[:kept_count], unchanged[:unchanged_count]


@single_typed
def _replace(
    level: Level, kept: Ints, values: Floats, labels: Labels, new_notes: Ints, leaders: Ints
) -> None:
    """The level becomes the kept prototypes, and then the leaders of the clustered ones."""
    points, notes, counters, _, rules = level
    made = 0
    for n, leader in enumerate(leaders):
        made += leader == n
        if leader != n:
            merged, member = new_notes[leader], new_notes[n]
            merged[MEMBERS] += member[MEMBERS]
            merged[NEWEST_ROW] = max(merged[NEWEST_ROW], member[NEWEST_ROW])

    # Algorithm 1 does not promise that the level shrinks. If it has not, the oldest go.
    excess = max(len(kept) + made - rules.most_kept, 0)
    keep_only(points, kept[excess:])
    for to, slot in enumerate(kept[excess:]):
        copy_into(notes[to], notes[slot], notes.shape[1])
    excess -= len(kept)
    for n, leader in enumerate(leaders):
        excess -= leader == n
        if leader == n and excess < 0:
            copy_into(notes[points.size[0]], new_notes[n], notes.shape[1])
            put(points, points.size[0], values[n], labels[n], counters[ARRIVALS])
            counters[ARRIVALS] += 1
