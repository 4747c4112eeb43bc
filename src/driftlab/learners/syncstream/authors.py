"""The prototype level as the authors' program keeps it. docs/syncstream.md lists its accidents.

In that program several prototypes can share one position, and then move together. Here the first
of them is the others' home: clustering moves the home's values, and the others copy them.
tests/twins/authors.py says the same with lists.
"""

from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import LARGEST, LEAST_SPREAD, NO_LABEL, Floats, Ints
from driftlab.jit.decorators import allocating, helper, inlined, kernel
from driftlab.jit.reductions import copy_into
from driftlab.learners.base import Block
from driftlab.learners.neighbours.scaling import SPAN, Ranges, follow_ranges
from driftlab.learners.neighbours.search import Points, keep_only, nearest, oldest_as_near, put
from driftlab.learners.syncstream.authors_clustering import Batch, new_batch, synchronise
from driftlab.learners.syncstream.prototypes import (
    ARRIVALS,
    MEMBERS,
    NEWEST_ROW,
    ROWS_SEEN,
    SCORE,
    STARTING_SCORE,
    Level,
    examine,
    vote,
)

HOME = 3  # a further column of `Level.notes`

# The program's level may grow without limit. Ours drops its oldest beyond so many times maxP.
ROOM = 2


class Results(NamedTuple):
    """The prototypes that clustering has made."""

    notes: Ints
    labels: Ints


@kernel
def test_then_train(level: Level, block: Block) -> None:
    points, notes, counters, ranges, rules = level
    rows, labels, queries, delayed, predictions, votes, _ = block
    phases = np.empty(rows.shape[1])
    for i in range(len(rows)):
        seen = counters[ROWS_SEEN]
        predicts = seen >= rules.filling_rows and points.size[0] > 0
        _to_phases(ranges, queries[i], phases)
        slot = _nearest(points, phases) if predicts else -1
        predictions[i] = points.labels[slot] if predicts else NO_LABEL
        if len(votes) and predicts:
            vote(points, phases, predictions[i], votes[i])
        if labels[i] == NO_LABEL:
            continue
        if delayed:
            _to_phases(ranges, rows[i], phases)
        if predicts:
            slot = _nearest(points, phases) if delayed else slot
            notes[slot, SCORE] += 1 if points.labels[slot] == labels[i] else -1  # Eq. 10
        if points.size[0] >= rules.full_at:
            _compact(level)
        new = points.size[0]
        put(points, new, phases, labels[i], counters[ARRIVALS])
        notes[new, SCORE], notes[new, MEMBERS] = STARTING_SCORE, 1
        notes[new, NEWEST_ROW], notes[new, HOME] = seen, new
        counters[ARRIVALS] += 1
        counters[ROWS_SEEN] += 1
        follow_ranges(ranges, points, rows[i], seen)


@inlined
def _to_phases(ranges: Ranges, row: Floats, phases: Floats) -> None:
    """Under the program's own scaling. Any other changes, and is left to the points' scale."""
    if not ranges.frozen:
        copy_into(phases, row, len(row))
        return
    lows, highs = ranges.lows[0], ranges.highs[0]
    for j in range(len(row)):
        spread = highs[j] - lows[j]
        phase = min(max(SPAN * (row[j] - lows[j]) / spread, -LARGEST), LARGEST)
        phases[j] = phase if spread >= LEAST_SPREAD else 0


@helper
def _nearest(points: Points, phases: Floats) -> int:
    return oldest_as_near(points, phases, nearest(points, phases))


@allocating
def _compact(level: Level) -> None:
    points, notes, _, _, rules = level
    kept, listed = examine(notes[: points.size[0]], rules)
    if len(listed) == rules.most_unchanged:
        kept = _with_slot(kept, listed[-1])  # the last one listed also stays
    moved = np.zeros(points.size[0], np.bool_)  # by home
    results = _cluster_list(level, listed if rules.clusters_unchanged else listed[:0], moved)
    excess = max(len(kept) + len(results.labels) - (len(notes) - 2), 0)
    first_new = max(excess - len(kept), 0)
    results = Results(results.notes[first_new:], results.labels[first_new:])
    _rebuild(level, kept[excess:], results, moved)


@allocating
def _with_slot(slots: Ints, slot: int) -> Ints:
    """The slots ascend."""
    longer, place = np.empty(len(slots) + 1, np.int64), 0
    for n, other in enumerate(slots):
        longer[n + (other > slot)] = other
        place += other < slot
    longer[place] = slot
    return longer


@allocating
def _cluster_list(level: Level, listed: Ints, moved: np.ndarray) -> Results:
    """Batches take every other prototype, and overlap."""
    size, count, features = level.rules.batch_size, len(listed), len(level.points.scale)
    # Only a list of less than two batches can be clustered whole, and then once for each batch.
    widest = count if count < 2 * size else size
    room = count * (int(np.log2(count + 1)) + 2 if count < 2 * size else 1)
    results = Results(np.empty((room, 4), np.int64), np.empty(room, np.int64))
    batch, slots = new_batch(widest, features), np.empty(widest, np.int64)
    start = made = 0
    while start < count:
        step, divisor = (1, 5) if count <= size else (2, 3)
        taken = min((count - start + step - 1) // step, size)
        for n in range(taken):
            slots[n] = listed[start + step * n]
        end, reach = _cluster(
            level, batch, slots[:taken], taken // divisor, 0.0, results, made, moved
        )
        if count > size and end - made > count // 2:
            end, _ = _cluster(level, batch, listed, 0, 2 * reach, results, made, moved)
        start, made = start + taken, end
    return Results(results.notes[:made], results.labels[:made])


@helper
def _cluster(
    level: Level,
    batch: Batch,
    slots: Ints,
    rank: int,
    reach: float,
    results: Results,
    made: int,
    moved: np.ndarray,
) -> tuple[int, float]:
    """Add a batch's prototypes to the `made` results. Returns their new number, and the range."""
    points, notes, count = level.points, level.notes, len(slots)
    for n in range(count):
        batch.homes[n], batch.labels[n] = notes[slots[n], HOME], points.labels[slots[n]]
    reach = synchronise(batch, count, points, rank, reach, moved)
    for first in range(count):
        leader = batch.leaders[first]
        if leader != first:
            continue
        label, members, newest_row = batch.labels[first], notes[slots[first], MEMBERS], 0
        for other in range(count):
            if batch.leaders[other] != first:
                continue
            own = notes[slots[other]]
            newest_row = max(newest_row, own[NEWEST_ROW])
            if other != first and batch.labels[other] == label:
                members += own[MEMBERS]
            elif other != first:
                label = batch.labels[other]
                made = _add(results, made, label, own[HOME], own[MEMBERS], own[NEWEST_ROW])
        # Overlapping batches count a row again and again.
        members = min(members, level.counters[ROWS_SEEN])
        made = _add(results, made, label, batch.homes[first], members, newest_row)
    return made, reach


@inlined
def _add(results: Results, made: int, label: int, home: int, members: int, newest_row: int) -> int:
    notes, results.labels[made] = results.notes[made], label
    notes[SCORE], notes[MEMBERS], notes[NEWEST_ROW] = STARTING_SCORE, members, newest_row
    notes[HOME] = home
    return made + 1


@allocating
def _rebuild(level: Level, kept: Ints, results: Results, moved: np.ndarray) -> None:
    """The level becomes the kept prototypes and then the results, each at its home's position."""
    points, notes, counters, _, _ = level
    size, features = len(kept) + len(results.labels), len(points.scale)
    for to, slot in enumerate(kept):
        copy_into(notes[to], notes[slot], notes.shape[1])
    for n in range(len(results.labels)):
        copy_into(notes[len(kept) + n], results.notes[n], notes.shape[1])
    positions = np.empty((size, features))
    for to in range(size):
        if to >= len(kept) or moved[notes[to, HOME]]:
            copy_into(positions[to], points.values[notes[to, HOME]], features)

    keep_only(points, kept)
    new_homes = np.full(len(moved), -1)
    for to in range(size):
        home = notes[to, HOME]
        if to >= len(kept):
            put(points, to, positions[to], results.labels[to - len(kept)], counters[ARRIVALS])
            counters[ARRIVALS] += 1
        elif moved[home]:
            put(points, to, positions[to], points.labels[to], points.arrivals[to])
        if new_homes[home] < 0:
            new_homes[home] = to
        notes[to, HOME] = new_homes[home]
