"""The prototype level as the authors' program keeps it. docs/syncstream.md lists its quirks.

In that program several prototypes can share one position, and then move together. Here the first of
them is the position's "owner": clustering moves the owner's values, and the others copy them.
tests/twins/authors.py is a plain version with lists.
"""

from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import LARGEST, MIN_SPREAD, NO_LABEL, Floats, Ints
from driftlab.jit.decorators import allocating, helper, inlined, kernel
from driftlab.jit.reductions import copy_into
from driftlab.learners.base import Block
from driftlab.learners.neighbours.scaling import Ranges, update_ranges
from driftlab.learners.neighbours.search import (
    SPAN,
    Points,
    keep_only,
    nearest,
    oldest_tied_with,
    put,
)
from driftlab.learners.syncstream.authors_clustering import ClusteringBatch, new_batch, synchronise
from driftlab.learners.syncstream.prototypes import (
    ARRIVALS,
    INITIAL_SCORE,
    MEMBERS,
    NEWEST_ROW,
    ROWS_SEEN,
    SCORE,
    Level,
    examine,
    vote,
)

OWNER = 3  # an extra column of `Level.stats`: the slot that owns the prototype's position

# The program's level can grow without limit. Ours drops its oldest prototypes beyond this multiple
# of maxP.
CAPACITY_FACTOR = 2


class ClusteredPrototypes(NamedTuple):
    """The prototypes that clustering has made."""

    stats: Ints
    labels: Ints


@kernel
def test_then_train(level: Level, block: Block) -> None:
    points, stats, counters, ranges, config = level
    rows, labels, queries, delayed, predictions, votes, _ = block
    phases = np.empty(rows.shape[1])
    for i in range(len(rows)):
        seen = counters[ROWS_SEEN]
        can_predict = seen >= config.initial_rows and points.size[0] > 0
        _to_phases(ranges, queries[i], phases)
        slot = _nearest(points, phases) if can_predict else -1
        predictions[i] = points.labels[slot] if can_predict else NO_LABEL
        if len(votes) and can_predict:
            vote(points, phases, predictions[i], votes[i])
        if labels[i] == NO_LABEL:
            continue
        if delayed:
            _to_phases(ranges, rows[i], phases)
        if can_predict:
            slot = _nearest(points, phases) if delayed else slot
            stats[slot, SCORE] += 1 if points.labels[slot] == labels[i] else -1  # Eq. 10
        if points.size[0] >= config.max_prototypes:
            _compact(level)
        new = points.size[0]
        put(points, new, phases, labels[i], counters[ARRIVALS])
        stats[new, SCORE], stats[new, MEMBERS] = INITIAL_SCORE, 1
        stats[new, NEWEST_ROW], stats[new, OWNER] = seen, new
        counters[ARRIVALS] += 1
        counters[ROWS_SEEN] += 1
        update_ranges(ranges, points, rows[i], seen)


@inlined
def _to_phases(ranges: Ranges, row: Floats, phases: Floats) -> None:
    """Scale a row to phases, if the program's fixed scaling is in use.

    Any other scaling changes over time, so the row is copied and `Points.scale` applies.
    """
    if not ranges.frozen:
        copy_into(phases, row, len(row))
        return
    lows, highs = ranges.lows[0], ranges.highs[0]
    for j in range(len(row)):
        spread = highs[j] - lows[j]
        phase = min(max(SPAN * (row[j] - lows[j]) / spread, -LARGEST), LARGEST)
        phases[j] = phase if spread >= MIN_SPREAD else 0


@helper
def _nearest(points: Points, phases: Floats) -> int:
    return oldest_tied_with(points, phases, nearest(points, phases))


@allocating
def _compact(level: Level) -> None:
    points, stats, _, _, config = level
    kept, unchanged = examine(stats[: points.size[0]], config)
    if len(unchanged) == config.max_unchanged:
        kept = _insert_sorted(kept, unchanged[-1])  # the last unchanged prototype is also kept
    moved = np.zeros(points.size[0], np.bool_)  # indexed by owner
    results = _cluster_list(level, unchanged if config.clusters_unchanged else unchanged[:0], moved)
    excess = max(len(kept) + len(results.labels) - (len(stats) - 2), 0)
    first_new = max(excess - len(kept), 0)
    results = ClusteredPrototypes(results.stats[first_new:], results.labels[first_new:])
    _rebuild(level, kept[excess:], results, moved)


@allocating
def _insert_sorted(slots: Ints, slot: int) -> Ints:
    """A copy of the ascending `slots`, with `slot` inserted in order."""
    longer, position = np.empty(len(slots) + 1, np.int64), 0
    for n, other in enumerate(slots):
        longer[n + (other > slot)] = other
        position += other < slot
    longer[position] = slot
    return longer


@allocating
def _cluster_list(level: Level, unchanged: Ints, moved: np.ndarray) -> ClusteredPrototypes:
    """Cluster the unchanged prototypes in batches, which take every second one and overlap."""
    size, count, features = level.config.batch_size, len(unchanged), len(level.points.scale)
    # Only a list of less than two batches can be clustered whole, and then once for each batch.
    max_batch = count if count < 2 * size else size
    capacity = count * (int(np.log2(count + 1)) + 2 if count < 2 * size else 1)
    results = ClusteredPrototypes(np.empty((capacity, 4), np.int64), np.empty(capacity, np.int64))
    batch, slots = new_batch(max_batch, features), np.empty(max_batch, np.int64)
    start = new_count = 0
    while start < count:
        step, divisor = (1, 5) if count <= size else (2, 3)
        taken = min((count - start + step - 1) // step, size)
        for n in range(taken):
            slots[n] = unchanged[start + step * n]
        end, epsilon = _cluster(
            level, batch, slots[:taken], taken // divisor, 0.0, results, new_count, moved
        )
        if count > size and end - new_count > count // 2:
            end, _ = _cluster(level, batch, unchanged, 0, 2 * epsilon, results, new_count, moved)
        start, new_count = start + taken, end
    return ClusteredPrototypes(results.stats[:new_count], results.labels[:new_count])


@helper
def _cluster(
    level: Level,
    batch: ClusteringBatch,
    slots: Ints,
    rank: int,
    epsilon: float,
    results: ClusteredPrototypes,
    new_count: int,
    moved: np.ndarray,
) -> tuple[int, float]:
    """Cluster one batch, and append its prototypes to the first `new_count` results.

    Returns the new number of results, and the interaction range.
    """
    points, stats, count = level.points, level.stats, len(slots)
    for n in range(count):
        batch.owners[n], batch.labels[n] = stats[slots[n], OWNER], points.labels[slots[n]]
    epsilon = synchronise(batch, count, points, rank, epsilon, moved)
    for first in range(count):
        representative = batch.representatives[first]
        if representative != first:
            continue
        label, members, newest_row = batch.labels[first], stats[slots[first], MEMBERS], 0
        for other in range(count):
            if batch.representatives[other] != first:
                continue
            other_stats = stats[slots[other]]
            newest_row = max(newest_row, other_stats[NEWEST_ROW])
            if other != first and batch.labels[other] == label:
                members += other_stats[MEMBERS]
            elif other != first:
                label = batch.labels[other]
                new_count = _add(
                    results,
                    new_count,
                    label,
                    other_stats[OWNER],
                    other_stats[MEMBERS],
                    other_stats[NEWEST_ROW],
                )
        # Overlapping batches count the same row repeatedly, so cap the count.
        members = min(members, level.counters[ROWS_SEEN])
        new_count = _add(results, new_count, label, batch.owners[first], members, newest_row)
    return new_count, epsilon


@inlined
def _add(
    results: ClusteredPrototypes,
    new_count: int,
    label: int,
    owner: int,
    members: int,
    newest_row: int,
) -> int:
    stats, results.labels[new_count] = results.stats[new_count], label
    stats[SCORE], stats[MEMBERS], stats[NEWEST_ROW] = INITIAL_SCORE, members, newest_row
    stats[OWNER] = owner
    return new_count + 1


@allocating
def _rebuild(level: Level, kept: Ints, results: ClusteredPrototypes, moved: np.ndarray) -> None:
    """Replace the level with the kept prototypes, then the results.

    Each takes its owner's position.
    """
    points, stats, counters, _, _ = level
    size, features = len(kept) + len(results.labels), len(points.scale)
    for target, slot in enumerate(kept):
        copy_into(stats[target], stats[slot], stats.shape[1])
    for n in range(len(results.labels)):
        copy_into(stats[len(kept) + n], results.stats[n], stats.shape[1])
    positions = np.empty((size, features))
    for target in range(size):
        if target >= len(kept) or moved[stats[target, OWNER]]:
            copy_into(positions[target], points.values[stats[target, OWNER]], features)

    keep_only(points, kept)
    new_owners = np.full(len(moved), -1)
    for target in range(size):
        owner = stats[target, OWNER]
        if target >= len(kept):
            put(
                points,
                target,
                positions[target],
                results.labels[target - len(kept)],
                counters[ARRIVALS],
            )
            counters[ARRIVALS] += 1
        elif moved[owner]:
            put(points, target, positions[target], points.labels[target], points.arrivals[target])
        if new_owners[owner] < 0:
            new_owners[owner] = target
        stats[target, OWNER] = new_owners[owner]
