"""The points that are being clustered, laid out for vector arithmetic."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from driftlab.arrays import Floats, Ints, Labels
from driftlab.learners.compiling import allocating, inlined, routine
from driftlab.learners.lanes import DOUBLES, at_most, fused, load, spread, store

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
    neighbours: Floats
    coherence: Floats
    # Pairs of neighbours, and their squared distances.
    firsts: Ints
    seconds: Ints
    squares: Floats
    # Those that differ in the features at hand, and a vector for each.
    apart: Ints
    sines: Floats


@allocating
def arrange(values: Floats, labels: Labels, scale: Floats) -> Oscillators:
    count, room = len(values), PAIRS_AT_ONCE + 2 * STRIDE
    integers = np.empty((6, max(room, count, len(scale))), np.int64)
    features = integers[5]
    kept = _find_varying(values, scale, features)
    width, height = kept + -kept % DOUBLES, kept + kept % 2
    # An odd number of cache lines, or the columns would evict each other.
    length = count + -count % STRIDE + DOUBLES
    by_point = _aligned_rows(3 * count + 2, width)
    by_feature = _aligned_rows(height + 2, length)
    by_pair = _aligned_rows(1, room * (DOUBLES + 1))[0]
    by_point[:], by_feature[:] = 0, 0
    points = Oscillators(
        order=integers[0, :count],
        class_ends=integers[1, :count],
        features=features[:kept],
        units=by_point[-1],
        origin=by_point[-2],
        rows=by_point[:count],
        phases=by_point[count : 2 * count],
        pulls=by_point[2 * count : 3 * count],
        columns=by_feature[:height],
        neighbours=by_feature[-1],
        coherence=by_feature[-2],
        firsts=integers[2],
        seconds=integers[3],
        apart=integers[4],
        sines=by_pair[: room * DOUBLES],
        squares=by_pair[room * DOUBLES :],
    )
    _group_by_class(labels, points.order, points.class_ends)
    points.units[:] = 1  # the padding is divided by it
    for at in range(kept):
        j = np.uint64(features[at])
        origin = np.inf  # the value nearest 0: an outlier would cost the others their digits
        for i in range(count):
            value = points.rows[i, at] = values[np.uint64(points.order[i]), j]
            origin = value if abs(value) < abs(origin) else origin
        points.units[at], points.origin[at] = scale[j], origin
    for i in range(count):
        renew_phases(points, i)
    return points


@inlined
def list_pairs(points: Oscillators, point: int, start: int, limit: float, pairs: int) -> int:
    """Pair a point with the later ones of its class that are within a squared distance.

    It looks at STRIDE points from `start` on. The list has `pairs` entries; returns its new length.
    """
    low, high = squared_distances(points, point, start)
    within = at_most(low, spread(limit)) | at_most(high, spread(limit)) << DOUBLES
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
def squared_distances(points: Oscillators, point: int, start: int) -> tuple[Any, Any]:
    """From a point to the STRIDE points from `start` on, in two vectors."""
    own, columns = points.phases[point], points.columns
    # Four independent sums keep the processor's multipliers busy.
    low_even = low_odd = high_even = high_odd = spread(0.0)
    for pair in range(len(columns) // 2):
        even, odd = 2 * pair, 2 * pair + 1
        low_even = _add_square(low_even, columns[even], start, own[even])
        high_even = _add_square(high_even, columns[even], start + DOUBLES, own[even])
        low_odd = _add_square(low_odd, columns[odd], start, own[odd])
        high_odd = _add_square(high_odd, columns[odd], start + DOUBLES, own[odd])
    return low_even + low_odd, high_even + high_odd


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
    gap = load(column, start) - spread(own)
    return fused(gap, gap, total)


@allocating
def _aligned_rows(height: int, width: int) -> Floats:
    """They start on a cache line: a vector that straddles two is slow to store and reload."""
    room = np.empty(height * width + DOUBLES)
    start = -np.int64(room.ctypes.data) // room.itemsize % DOUBLES
    return room[start : start + height * width].reshape((height, width))


@routine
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


@routine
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
