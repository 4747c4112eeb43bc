"""The points that are being clustered, laid out for vector arithmetic."""

from typing import Any, NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper, inlined
from driftlab.jit.lanes import (
    DOUBLES,
    all_zero,
    at_most,
    broadcast,
    fused,
    load,
    store,
    sum_of_lanes,
    trailing_zeros,
)
from driftlab.jit.references import reference_to

PAIRS_AT_ONCE = 64
STRIDE = 2 * DOUBLES


class Oscillators(NamedTuple):
    """The points with each class side by side, in the features that vary, padded with zeros."""

    order: Ints  # each point's original place
    class_ends: Ints
    features: Ints
    units: Floats
    origin: Floats
    rows: Floats  # points x features
    phases: Floats  # (rows - origin) * units
    columns: Floats  # the phases, transposed
    pulls: Floats
    filled: Ints  # room for `Stride.filled`
    blank: Floats  # 1 for each feature that is not among those
    neighbours: Floats
    coherence: Floats
    # Pairs of neighbours, and their squared distances.
    firsts: Ints
    seconds: Ints
    squares: Floats
    # Those that differ in the features at hand, and a vector for each.
    apart: Ints
    sines: Floats


class Stride(NamedTuple):
    """STRIDE points in a row, whose columns stay in the cache while other points pass by."""

    start: int
    filled: Ints  # the features in which a phase is not 0


@allocating
def arrange(values: Floats, labels: Labels, scale: Floats) -> Oscillators:
    """The arrays are cut from a few large ones, as each allocation costs a small batch dearly."""
    count, room = len(values), PAIRS_AT_ONCE + 2 * STRIDE
    integers = np.empty((7, max(room, count, len(scale))), np.int64)
    order, class_ends, firsts, seconds = integers[0], integers[1], integers[2], integers[3]
    apart, features, filled = integers[4], integers[5], integers[6]
    kept = _find_varying(values, scale, features)
    width = kept + -kept % DOUBLES
    # An odd number of cache lines, or the columns would evict each other.
    length = count + -count % STRIDE + DOUBLES
    by_point = aligned_rows(3 * count + 3, width)  # three for each point, and three single rows
    by_feature = aligned_rows(kept + 2, length)  # one for each feature, and two single rows
    by_pair = aligned_rows(1, room * (DOUBLES + 1))[0]  # a vector and a number for each pair
    by_point[:], by_feature[:] = 0, 0
    points = Oscillators(
        order=order[:count],
        class_ends=class_ends[:count],
        features=features[:kept],
        filled=filled,
        rows=by_point[:count],
        phases=by_point[count : 2 * count],
        pulls=by_point[2 * count : 3 * count],
        blank=by_point[-3],
        origin=by_point[-2],
        units=by_point[-1],
        columns=by_feature[:kept],
        coherence=by_feature[-2],
        neighbours=by_feature[-1],
        firsts=firsts,
        seconds=seconds,
        apart=apart,
        sines=by_pair[: room * DOUBLES],
        squares=by_pair[room * DOUBLES :],
    )
    _group_by_class(labels, points.order, points.class_ends)
    points.units[:] = 1  # the padding is divided by it
    for place in range(kept):
        feature = np.uint64(features[place])
        origin = np.inf  # the value nearest 0: an outlier would cost the others their digits
        for point in range(count):
            value = points.rows[point, place] = values[np.uint64(order[point]), feature]
            origin = value if abs(value) < abs(origin) else origin
        points.units[place], points.origin[place] = scale[feature], origin
    reference = reference_to(points)
    for point in range(count):
        renew_phases(reference, point)
    return points


@inlined
def take_stride(points: Oscillators, start: int) -> Stride:
    """It holds until a point moves, or the next one is taken."""
    count = 0
    for j in range(len(points.columns)):
        low, high = load(points.columns[j], start), load(points.columns[j], start + DOUBLES)
        blank = all_zero(low) & all_zero(high)
        points.filled[count], points.blank[j] = j, blank
        count += not blank
    return Stride(start, points.filled[:count])


@inlined
def list_pairs(points: Oscillators, point: int, stride: Stride, limit: float, pairs: int) -> int:
    """Pair a point with the stride's later ones of its class that are within a squared distance.

    The list has `pairs` entries. Returns its new length.
    """
    start = stride.start
    low, high = squared_distances(points, point, stride)
    within = at_most(low, broadcast(limit)) | at_most(high, broadcast(limit)) << DOUBLES
    end, block = points.class_ends[point], points.squares[-STRIDE:]
    within &= (1 << min(end - start, STRIDE)) - (1 << max(point + 1 - start, 0))
    store(block, 0, low)
    store(block, DOUBLES, high)
    while within:
        at, lane = np.uint64(pairs), trailing_zeros(within)
        points.firsts[at], points.seconds[at] = point, start + lane
        points.squares[at] = block[np.uint64(lane)]
        pairs, within = pairs + 1, within & (within - 1)
    return pairs


@inlined
def squared_distances(points: Oscillators, point: int, stride: Stride) -> tuple[Any, Any]:
    """From a point to those of the stride, in two vectors."""
    own, common = points.phases[point], broadcast(0.0)
    # Where all the stride is 0, as in most one-hot features, its points are equally far away.
    for at in range(0, len(own) if len(stride.filled) < len(points.columns) else 0, DOUBLES):
        common = fused(load(own, at) * load(points.blank, at), load(own, at), common)
    low = high = broadcast(0.0)
    for n in range(len(stride.filled)):
        j = np.uint64(stride.filled[n])
        low = _add_square(low, points.columns[j], stride.start, own[j])
        high = _add_square(high, points.columns[j], stride.start + DOUBLES, own[j])
    common = broadcast(sum_of_lanes(common))
    return low + common, high + common


@inlined
def renew_phases(points: Oscillators, point: int) -> None:
    row, phases = points.rows[point], points.phases[point]
    for start in range(0, len(row), DOUBLES):
        offset = load(row, start) - load(points.origin, start)
        store(phases, start, offset * load(points.units, start))
    for j in range(len(points.features)):
        points.columns[j, point] = phases[j]


@inlined
def _add_square(total: Any, column: Floats, start: int, own: float) -> Any:
    gap = load(column, start) - broadcast(own)
    return fused(gap, gap, total)


@allocating
def aligned_rows(height: int, width: int) -> Floats:
    """They start on a cache line: a vector that straddles two is slow to store and reload."""
    room = np.empty(height * width + DOUBLES)
    start = -np.int64(room.ctypes.data) // room.itemsize % DOUBLES
    return room[start : start + height * width].reshape((height, width))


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
    """A stable order that groups the classes, and for each place in it the end of its group."""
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
