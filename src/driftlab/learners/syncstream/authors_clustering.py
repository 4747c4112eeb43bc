"""One batch, clustered as the authors' program does it.

Ties decide much in such small batches, so every sum is taken in the program's order.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper, inlined
from driftlab.jit.lanes import DOUBLES, all_zero, broadcast, load, root, store
from driftlab.learners.neighbours.search import Points
from driftlab.learners.syncstream.oscillators import aligned_rows
from driftlab.learners.syncstream.series import decay, rounded_sines
from driftlab.learners.syncstream.synchronisation import MOST_ROUNDS, SAME_PHASE, SYNCHRONISED

_PAIRS_AT_ONCE = 64


class Batch(NamedTuple):
    """Room for a batch. The caller fills `homes` and `labels`, and reads `leaders`."""

    homes: Ints
    labels: Ints
    leaders: Ints  # the point that each has merged into, or itself
    twins: Ints  # the first point with the same home
    neighbours: Ints
    features: Ints  # those that vary within the batch; only they are in the arrays below
    rows: Floats  # points x features, as phases
    pulls: Floats
    columns: Floats  # the rows, transposed
    distances: Floats  # points x points
    least: Floats
    firsts: Ints  # pairs of neighbours
    seconds: Ints
    sines: Floats


@allocating
def new_batch(count: int, features: int) -> Batch:
    height, width = count + -count % DOUBLES, features + -features % DOUBLES
    integers = np.empty((8, max(count + _PAIRS_AT_ONCE, features)), np.int64)
    by_point, columns = aligned_rows(2 * count, width), aligned_rows(features, height)
    by_point[:], columns[:] = 0, 0
    sines = aligned_rows(1, (count + _PAIRS_AT_ONCE + 1) * DOUBLES)[0]
    return Batch(
        homes=integers[0],
        labels=integers[1],
        leaders=integers[2],
        twins=integers[3],
        neighbours=integers[4],
        features=integers[5],
        rows=by_point[:count],
        pulls=by_point[count:],
        columns=columns,
        distances=aligned_rows(count, height),
        least=np.empty(count),
        firsts=integers[6],
        seconds=integers[7],
        sines=sines,
    )


@helper
def synchronise(
    batch: Batch, count: int, points: Points, rank: int, reach: float, moved: np.ndarray
) -> float:
    """Move the homes among `points` into synchrony, and mark them as `moved`. Returns the range.

    That is the mean distance to the `rank`-th nearest point, or `reach` if `rank` is 0.
    """
    values, scale = points.values, points.scale
    width = _gather(batch, count, values, scale)
    _measure(batch, count, width)
    if rank:
        reach = _mean_distance(batch, count, rank)
    for _ in range(MOST_ROUNDS):
        _sum_pulls(batch, count, width, reach)
        synchronised = _order_parameter(batch, count, reach) > SYNCHRONISED
        if not _move(batch, count, width, moved):
            break  # every later round would be the same
        _measure(batch, count, width)
        if synchronised:
            break
    for i in range(count):
        for place, j in enumerate(batch.features[: width if moved[batch.homes[i]] else 0]):
            values[batch.homes[i], j] = batch.rows[i, place] / scale[j]
    _find_leaders(batch, count, SAME_PHASE * math.sqrt(values.shape[1]))
    return reach


@helper
def _gather(batch: Batch, count: int, values: Floats, scale: Floats) -> int:
    """Returns how many features vary."""
    homes, features, first = batch.homes, batch.features, values[batch.homes[0]]
    features[: len(first)] = 0
    for i in range(count):
        own, batch.twins[i] = values[homes[i]], 0
        for j in range(len(first)):
            features[j] |= own[j] != first[j]
        while homes[batch.twins[i]] != homes[i]:
            batch.twins[i] += 1
    width = 0
    for j in range(len(first)):
        if features[j] and scale[j] > 0:
            for i in range(count):
                batch.rows[i, width] = batch.columns[width, i] = values[homes[i], j] * scale[j]
            features[width], width = j, width + 1
    batch.rows[:count, width : width + -width % DOUBLES] = 0
    return width


@helper
def _measure(batch: Batch, count: int, width: int) -> None:
    """Two points at a time, whose sums overlap. Each gets its distances to the later points."""
    rows, distances = batch.rows, batch.distances
    for i in range(0, count, 2):
        k = min(i + 1, count - 1)
        for start in range(i - i % DOUBLES, count, DOUBLES):
            one = other = broadcast(0.0)
            for place in range(np.uint64(width)):
                column = load(batch.columns[place], start)
                gap, other_gap = (
                    column - broadcast(rows[i, place]),
                    column - broadcast(rows[k, place]),
                )
                one, other = one + gap * gap, other + other_gap * other_gap
            store(distances[i], start, root(one))
            store(distances[k], start, root(other))


@inlined
def _apart(batch: Batch, i: int, k: int) -> float:
    return batch.distances[np.uint64(min(i, k)), np.uint64(max(i, k))]


@helper
def _mean_distance(batch: Batch, count: int, rank: int) -> float:
    """To the `rank`-th nearest point of any class, the point itself being the first."""
    least, total = batch.least, 0.0
    for i in range(count):
        least[:rank] = np.inf
        for k in range(count):
            offered = _apart(batch, i, k)
            for place in range(np.uint64(rank)):
                least[place], offered = min(least[place], offered), max(least[place], offered)
        total += least[rank - 1]
    return total / count


@helper
def _sum_pulls(batch: Batch, count: int, width: int, reach: float) -> None:
    """The sums of Eq. 4, over the neighbours strictly inside the range."""
    batch.neighbours[:count] = 1
    pairs = 0
    for i in range(count):
        label = batch.labels[i]
        for k in range(np.uint64(i + 1), np.uint64(count)):
            batch.firsts[np.uint64(pairs)], batch.seconds[np.uint64(pairs)] = i, k
            pairs += (batch.distances[i, k] < reach) & (batch.labels[k] == label)
        if pairs >= _PAIRS_AT_ONCE or i == count - 1:
            _couple(batch, pairs, width)
            pairs = 0


@inlined
def _couple(batch: Batch, pairs: int, width: int) -> None:
    rows, pulls, sines = batch.rows, batch.pulls, batch.sines
    for pair in range(np.uint64(pairs)):
        batch.neighbours[np.uint64(batch.firsts[pair])] += 1
        batch.neighbours[np.uint64(batch.seconds[pair])] += 1
    for start in range(0, width, DOUBLES):
        for pair in range(np.uint64(pairs)):
            first, second = np.uint64(batch.firsts[pair]), np.uint64(batch.seconds[pair])
            store(sines, pair * DOUBLES, load(rows[second], start) - load(rows[first], start))
        for at in range(0, pairs * DOUBLES, DOUBLES):
            rounded_sines(sines, at)
        for pair in range(np.uint64(pairs)):
            sine = load(sines, pair * DOUBLES)
            earlier, later = (
                pulls[np.uint64(batch.firsts[pair])],
                pulls[np.uint64(batch.seconds[pair])],
            )
            store(earlier, start, load(earlier, start) + sine)
            store(later, start, load(later, start) - sine)


@helper
def _order_parameter(batch: Batch, count: int, reach: float) -> float:
    """Eq. 3, in which the program counts a point without neighbours as 0."""
    lonely = 0
    for i in range(count):
        lonely += batch.neighbours[i] == 1
    if (count - lonely) / count <= SYNCHRONISED:
        return 0.0  # too low, whatever the others add
    total = 0.0
    for i in range(count):
        for k in range(count if batch.neighbours[i] > 1 else 0):
            if batch.labels[k] == batch.labels[i] and _apart(batch, i, k) < reach:
                total += decay(_apart(batch, i, k)) / batch.neighbours[i]
    return total / count


@helper
def _move(batch: Batch, count: int, width: int, moved: np.ndarray) -> bool:
    """Of points that share a home the last to move decides. Returns whether anything changed."""
    rows, pulls, changed = batch.rows, batch.pulls, False
    for i in range(count):
        share = broadcast(1 / batch.neighbours[i])
        for start in range(0, width if batch.neighbours[i] > 1 else 0, DOUBLES):
            before = load(rows[i], start)
            after = before + share * load(pulls[i], start)
            store(pulls[i], start, after)
            changed |= not all_zero(after - before)
    for i in range(count):
        for start in range(0, width if batch.neighbours[i] > 1 else 0, DOUBLES):
            store(rows[batch.twins[i]], start, load(pulls[i], start))
            store(pulls[i], start, broadcast(0.0))
            moved[batch.homes[i]] = True
    for i in range(count):
        own, twin = rows[i], rows[batch.twins[i]]
        for place in range(
            np.uint64(width if batch.neighbours[i] > 1 or moved[batch.homes[i]] else 0)
        ):
            batch.columns[place, i] = own[place] = twin[place]
    return changed


@helper
def _find_leaders(batch: Batch, count: int, limit: float) -> None:
    """Three or more points at one place merge, whatever their classes. A pair does not."""
    leaders = batch.leaders
    leaders[:count] = -1
    for i in range(count):
        if leaders[i] >= 0:
            continue
        together = 0
        for k in range(count):
            together += leaders[k] < 0 and _apart(batch, i, k) < limit
        for k in range(count if together > 2 else 0):
            if leaders[k] < 0 and _apart(batch, i, k) < limit:
                leaders[k] = i
        leaders[i] = i
