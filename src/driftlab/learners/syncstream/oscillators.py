"""The points that are being clustered, laid out for vector arithmetic."""

from typing import Any, NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper, inlined
from driftlab.jit.lanes import (
    F64_LANES,
    all_zero,
    broadcast,
    fma,
    less_equal_mask,
    load,
    reduce_sum,
    store,
    trailing_zeros,
)
from driftlab.jit.references import reference_to

PAIR_BATCH = 64
BLOCK_POINTS = 2 * F64_LANES


class Oscillators(NamedTuple):
    """The points, grouped by class, in the features that vary, and padded with zeros."""

    order: Ints  # each point's original index
    class_ends: Ints
    features: Ints
    scales: Floats
    origin: Floats
    rows: Floats  # points x features
    phases: Floats  # (rows - origin) * units
    columns: Floats  # the phases, transposed
    couplings: Floats
    nonzero: Ints  # storage for `PointBlock.nonzero`
    is_zero: Floats  # 1 for each feature that is 0 throughout the block
    neighbours: Floats
    coherence: Floats
    # Pairs of neighbours, and their squared distances.
    firsts: Ints
    seconds: Ints
    squares: Floats
    # The pairs that differ in the current features, and a vector of sines for each.
    differing_pairs: Ints
    sines: Floats


class PointBlock(NamedTuple):
    """BLOCK_POINTS consecutive points, kept in the cache while others are compared with them."""

    start: int
    nonzero: Ints  # the features in which a phase is not 0


@allocating
def new_oscillators(values: Floats, labels: Labels, scale: Floats) -> Oscillators:
    """Lay out the points for clustering.

    The arrays are views of a few large ones, because allocations dominate a small batch's time.
    """
    count, capacity = len(values), PAIR_BATCH + 2 * BLOCK_POINTS
    integers = np.empty((7, max(capacity, count, len(scale))), np.int64)
    order, class_ends, firsts, seconds = integers[0], integers[1], integers[2], integers[3]
    differing_pairs, features, nonzero = integers[4], integers[5], integers[6]
    kept = _find_varying(values, scale, features)
    width = kept + -kept % F64_LANES
    # An odd number of cache lines, or the columns would evict each other.
    length = count + -count % BLOCK_POINTS + F64_LANES
    by_point = aligned_matrix(3 * count + 3, width)  # three for each point, and three single rows
    by_feature = aligned_matrix(kept + 2, length)  # one for each feature, and two single rows
    by_pair = aligned_matrix(1, capacity * (F64_LANES + 1))[
        0
    ]  # a vector and a number for each pair
    by_point[:], by_feature[:] = 0, 0
    points = Oscillators(
        order=order[:count],
        class_ends=class_ends[:count],
        features=features[:kept],
        nonzero=nonzero,
        rows=by_point[:count],
        phases=by_point[count : 2 * count],
        couplings=by_point[2 * count : 3 * count],
        is_zero=by_point[-3],
        origin=by_point[-2],
        scales=by_point[-1],
        columns=by_feature[:kept],
        coherence=by_feature[-2],
        neighbours=by_feature[-1],
        firsts=firsts,
        seconds=seconds,
        differing_pairs=differing_pairs,
        sines=by_pair[: capacity * F64_LANES],
        squares=by_pair[capacity * F64_LANES :],
    )
    _group_by_class(labels, points.order, points.class_ends)
    points.scales[:] = 1  # the padding is divided by these too
    for position in range(kept):
        feature = np.uint64(features[position])
        origin = np.inf  # the value nearest 0; an outlier would cost the rest precision
        for point in range(count):
            value = points.rows[point, position] = values[np.uint64(order[point]), feature]
            origin = value if abs(value) < abs(origin) else origin
        points.scales[position], points.origin[position] = scale[feature], origin
    reference = reference_to(points)
    for point in range(count):
        update_phases(reference, point)
    return points


@inlined
def load_block(points: Oscillators, start: int) -> PointBlock:
    """The block of points from `start` on.

    It is valid until a point moves or the next is loaded.
    """
    count = 0
    for j in range(len(points.columns)):
        low, high = load(points.columns[j], start), load(points.columns[j], start + F64_LANES)
        is_zero = all_zero(low) & all_zero(high)
        points.nonzero[count], points.is_zero[j] = j, is_zero
        count += not is_zero
    return PointBlock(start, points.nonzero[:count])


@inlined
def list_pairs(
    points: Oscillators, point: int, point_block: PointBlock, limit: float, pairs: int
) -> int:
    """List the block's later points of the same class within squared distance `limit` of `point`.

    The list already has `pairs` entries. Returns its new length.
    """
    start = point_block.start
    low, high = squared_distances(points, point, point_block)
    within = (
        less_equal_mask(low, broadcast(limit))
        | less_equal_mask(high, broadcast(limit)) << F64_LANES
    )
    end, block = points.class_ends[point], points.squares[-BLOCK_POINTS:]
    within &= (1 << min(end - start, BLOCK_POINTS)) - (1 << max(point + 1 - start, 0))
    store(block, 0, low)
    store(block, F64_LANES, high)
    while within:
        at, lane = np.uint64(pairs), trailing_zeros(within)
        points.firsts[at], points.seconds[at] = point, start + lane
        points.squares[at] = block[np.uint64(lane)]
        pairs, within = pairs + 1, within & (within - 1)
    return pairs


@inlined
def squared_distances(points: Oscillators, point: int, point_block: PointBlock) -> tuple[Any, Any]:
    """The squared distances from a point to the block's points, as two vectors."""
    own, common = points.phases[point], broadcast(0.0)
    # Features that are 0 throughout the block, like most one-hot ones, add the same to each
    # distance.
    for at in range(
        0, len(own) if len(point_block.nonzero) < len(points.columns) else 0, F64_LANES
    ):
        common = fma(load(own, at) * load(points.is_zero, at), load(own, at), common)
    low = high = broadcast(0.0)
    for n in range(len(point_block.nonzero)):
        j = np.uint64(point_block.nonzero[n])
        low = _add_square(low, points.columns[j], point_block.start, own[j])
        high = _add_square(high, points.columns[j], point_block.start + F64_LANES, own[j])
    common = broadcast(reduce_sum(common))
    return low + common, high + common


@inlined
def update_phases(points: Oscillators, point: int) -> None:
    row, phases = points.rows[point], points.phases[point]
    for start in range(0, len(row), F64_LANES):
        offset = load(row, start) - load(points.origin, start)
        store(phases, start, offset * load(points.scales, start))
    for j in range(len(points.features)):
        points.columns[j, point] = phases[j]


@inlined
def _add_square(total: Any, column: Floats, start: int, own: float) -> Any:
    diff = load(column, start) - broadcast(own)
    return fma(diff, diff, total)


@allocating
def aligned_matrix(height: int, width: int) -> Floats:
    """An empty matrix aligned to a cache line. A vector that spans two lines is slow to reload."""
    capacity = np.empty(height * width + F64_LANES)
    start = -np.int64(capacity.ctypes.data) // capacity.itemsize % F64_LANES
    return capacity[start : start + height * width].reshape((height, width))


@helper
def _find_varying(values: Floats, scale: Floats, varying: Ints) -> int:
    varying[: len(scale)] = 0
    for i in range(len(values)):
        for j in range(len(scale)):
            varying[j] |= values[i, j] != values[0, j]
    count = 0
    for j in range(len(scale)):
        if varying[j] and scale[j] > 0:
            varying[count] = j
            count += 1
    return count


@helper
def _group_by_class(labels: Labels, order: Ints, class_ends: Ints) -> None:
    """Fill `order` with a stable sort by class, and `class_ends` with where each group ends."""
    end, done = 0, -1
    while end < len(labels):
        start, current = end, 2**31
        for label in labels:
            if done < label < current:
                current = label
        for i in range(len(labels)):
            if labels[i] == current:
                order[end] = i
                end += 1
        class_ends[start:end] = end
        done = current
