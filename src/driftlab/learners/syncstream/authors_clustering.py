"""One batch, clustered as the authors' program does it.

Ties decide much in such small batches, so every sum is taken in the program's order.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper, inlined
from driftlab.jit.lanes import F64_LANES, all_zero, broadcast, load, store, vector_sqrt
from driftlab.learners.neighbours.search import Points
from driftlab.learners.syncstream.oscillators import aligned_matrix
from driftlab.learners.syncstream.series import accurate_sines, exp_neg
from driftlab.learners.syncstream.synchronisation import (
    MAX_ROUNDS,
    MERGE_TOLERANCE,
    ORDER_THRESHOLD,
)

_PAIR_BATCH = 64


class ClusteringBatch(NamedTuple):
    """Arrays for one batch. The caller fills `owners` and `labels`, and reads `representatives`."""

    owners: Ints
    labels: Ints
    representatives: Ints  # the point that each has merged into, or itself
    first_sharing: Ints  # the first point with the same owner
    neighbours: Ints
    features: Ints  # those that vary within the batch; only they are in the arrays below
    rows: Floats  # points x features, as phases
    couplings: Floats
    columns: Floats  # the rows, transposed
    distances: Floats  # points x points
    smallest: Floats
    firsts: Ints  # pairs of neighbours
    seconds: Ints
    sines: Floats


@allocating
def new_batch(count: int, features: int) -> ClusteringBatch:
    height, width = count + -count % F64_LANES, features + -features % F64_LANES
    integers = np.empty((8, max(count + _PAIR_BATCH, features)), np.int64)
    by_point, columns = aligned_matrix(2 * count, width), aligned_matrix(features, height)
    by_point[:], columns[:] = 0, 0
    sines = aligned_matrix(1, (count + _PAIR_BATCH + 1) * F64_LANES)[0]
    return ClusteringBatch(
        owners=integers[0],
        labels=integers[1],
        representatives=integers[2],
        first_sharing=integers[3],
        neighbours=integers[4],
        features=integers[5],
        rows=by_point[:count],
        couplings=by_point[count:],
        columns=columns,
        distances=aligned_matrix(count, height),
        smallest=np.empty(count),
        firsts=integers[6],
        seconds=integers[7],
        sines=sines,
    )


@helper
def synchronise(
    batch: ClusteringBatch, count: int, points: Points, rank: int, epsilon: float, moved: np.ndarray
) -> float:
    """Synchronise the owners' positions in `points`, and mark them as `moved`.

    Returns the interaction range: the mean distance to the `rank`-th nearest point, or `epsilon` if
    `rank` is 0.
    """
    values, scale = points.values, points.scale
    width = _gather(batch, count, values, scale)
    _compute_distances(batch, count, width)
    if rank:
        epsilon = _mean_distance(batch, count, rank)
    for _ in range(MAX_ROUNDS):
        _sum_couplings(batch, count, width, epsilon)
        synchronised = _order_parameter(batch, count, epsilon) > ORDER_THRESHOLD
        if not _move(batch, count, width, moved):
            break  # every later round would be the same
        _compute_distances(batch, count, width)
        if synchronised:
            break
    for i in range(count):
        for position, j in enumerate(batch.features[: width if moved[batch.owners[i]] else 0]):
            values[batch.owners[i], j] = batch.rows[i, position] / scale[j]
    _find_representatives(batch, count, MERGE_TOLERANCE * math.sqrt(values.shape[1]))
    return epsilon


@helper
def _gather(batch: ClusteringBatch, count: int, values: Floats, scale: Floats) -> int:
    """Copy the batch's phases in the features that vary. Returns the number of those features."""
    owners, features, first = batch.owners, batch.features, values[batch.owners[0]]
    features[: len(first)] = 0
    for i in range(count):
        own, batch.first_sharing[i] = values[owners[i]], 0
        for j in range(len(first)):
            features[j] |= own[j] != first[j]
        while owners[batch.first_sharing[i]] != owners[i]:
            batch.first_sharing[i] += 1
    width = 0
    for j in range(len(first)):
        if features[j] and scale[j] > 0:
            for i in range(count):
                batch.rows[i, width] = batch.columns[width, i] = values[owners[i], j] * scale[j]
            features[width], width = j, width + 1
    batch.rows[:count, width : width + -width % F64_LANES] = 0
    return width


@helper
def _compute_distances(batch: ClusteringBatch, count: int, width: int) -> None:
    """Compute each point's distances to the later points, two points at a time for speed."""
    rows, distances = batch.rows, batch.distances
    for i in range(0, count, 2):
        k = min(i + 1, count - 1)
        for start in range(i - i % F64_LANES, count, F64_LANES):
            one = other = broadcast(0.0)
            for position in range(np.uint64(width)):
                column = load(batch.columns[position], start)
                diff, other_diff = (
                    column - broadcast(rows[i, position]),
                    column - broadcast(rows[k, position]),
                )
                one, other = one + diff * diff, other + other_diff * other_diff
            store(distances[i], start, vector_sqrt(one))
            store(distances[k], start, vector_sqrt(other))


@inlined
def _distance(batch: ClusteringBatch, i: int, k: int) -> float:
    return batch.distances[np.uint64(min(i, k)), np.uint64(max(i, k))]


@helper
def _mean_distance(batch: ClusteringBatch, count: int, rank: int) -> float:
    """The mean distance to the `rank`-th nearest point of any class, counting the point itself."""
    smallest, total = batch.smallest, 0.0
    for i in range(count):
        smallest[:rank] = np.inf
        for k in range(count):
            candidate = _distance(batch, i, k)
            for position in range(np.uint64(rank)):
                smallest[position], candidate = (
                    min(smallest[position], candidate),
                    max(smallest[position], candidate),
                )
        total += smallest[rank - 1]
    return total / count


@helper
def _sum_couplings(batch: ClusteringBatch, count: int, width: int, epsilon: float) -> None:
    """The sums of Eq. 4, over the neighbours strictly inside the range."""
    batch.neighbours[:count] = 1
    pairs = 0
    for i in range(count):
        label = batch.labels[i]
        for k in range(np.uint64(i + 1), np.uint64(count)):
            batch.firsts[np.uint64(pairs)], batch.seconds[np.uint64(pairs)] = i, k
            pairs += (batch.distances[i, k] < epsilon) & (batch.labels[k] == label)
        if pairs >= _PAIR_BATCH or i == count - 1:
            _couple(batch, pairs, width)
            pairs = 0


@inlined
def _couple(batch: ClusteringBatch, pairs: int, width: int) -> None:
    rows, couplings, sines = batch.rows, batch.couplings, batch.sines
    for pair in range(np.uint64(pairs)):
        batch.neighbours[np.uint64(batch.firsts[pair])] += 1
        batch.neighbours[np.uint64(batch.seconds[pair])] += 1
    for start in range(0, width, F64_LANES):
        for pair in range(np.uint64(pairs)):
            first, second = np.uint64(batch.firsts[pair]), np.uint64(batch.seconds[pair])
            store(sines, pair * F64_LANES, load(rows[second], start) - load(rows[first], start))
        for at in range(0, pairs * F64_LANES, F64_LANES):
            accurate_sines(sines, at)
        for pair in range(np.uint64(pairs)):
            sine = load(sines, pair * F64_LANES)
            earlier, later = (
                couplings[np.uint64(batch.firsts[pair])],
                couplings[np.uint64(batch.seconds[pair])],
            )
            store(earlier, start, load(earlier, start) + sine)
            store(later, start, load(later, start) - sine)


@helper
def _order_parameter(batch: ClusteringBatch, count: int, epsilon: float) -> float:
    """Eq. 3, in which the program counts a point without neighbours as 0."""
    isolated = 0
    for i in range(count):
        isolated += batch.neighbours[i] == 1
    if (count - isolated) / count <= ORDER_THRESHOLD:
        return 0.0  # too low, whatever the others add
    total = 0.0
    for i in range(count):
        for k in range(count if batch.neighbours[i] > 1 else 0):
            if batch.labels[k] == batch.labels[i] and _distance(batch, i, k) < epsilon:
                total += exp_neg(_distance(batch, i, k)) / batch.neighbours[i]
    return total / count


@helper
def _move(batch: ClusteringBatch, count: int, width: int, moved: np.ndarray) -> bool:
    """Move the points by Eq. 4. Returns whether anything changed.

    Where points share a position, the last one to move determines it.
    """
    rows, couplings, changed = batch.rows, batch.couplings, False
    for i in range(count):
        weight = broadcast(1 / batch.neighbours[i])
        for start in range(0, width if batch.neighbours[i] > 1 else 0, F64_LANES):
            before = load(rows[i], start)
            after = before + weight * load(couplings[i], start)
            store(couplings[i], start, after)
            changed |= not all_zero(after - before)
    for i in range(count):
        for start in range(0, width if batch.neighbours[i] > 1 else 0, F64_LANES):
            store(rows[batch.first_sharing[i]], start, load(couplings[i], start))
            store(couplings[i], start, broadcast(0.0))
            moved[batch.owners[i]] = True
    for i in range(count):
        own, shared = rows[i], rows[batch.first_sharing[i]]
        for position in range(
            np.uint64(width if batch.neighbours[i] > 1 or moved[batch.owners[i]] else 0)
        ):
            batch.columns[position, i] = own[position] = shared[position]
    return changed


@helper
def _find_representatives(batch: ClusteringBatch, count: int, limit: float) -> None:
    """Three or more points at one place merge, whatever their classes. A pair does not."""
    representatives = batch.representatives
    representatives[:count] = -1
    for i in range(count):
        if representatives[i] >= 0:
            continue
        together = 0
        for k in range(count):
            together += representatives[k] < 0 and _distance(batch, i, k) < limit
        for k in range(count if together > 2 else 0):
            if representatives[k] < 0 and _distance(batch, i, k) < limit:
                representatives[k] = i
        representatives[i] = i
