"""Exact nearest-neighbour search in a small, changing set of points.

The distance is the sum of (scale_j * (x_j - p_j))^2, in float64 and in feature order, so it is
the same on every processor. Of equally near points the oldest wins.

A search first bounds all distances from below, in float32, and then measures only the points
that this cannot rule out. The bound is |x|^2 + |p|^2 - 2 x.p less its worst rounding error,
which lets it skip every feature where x is at its origin: most of them in sparse or one-hot data.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels, Singles
from driftlab.jit.decorators import approximate, helper, inlined
from driftlab.jit.lanes import (
    SINGLES,
    aligned_zeros,
    at_most,
    broadcast,
    fused,
    least_lane,
    lesser,
    load,
    set_bits,
    store,
    trailing_zeros,
)
from driftlab.jit.references import by_reference

# Clipping keeps float32 sums finite, and only shortens distances, so the bound stays one.
_CLIP = 1e15
_UNDERFLOW = 1e-30
_STRIDE = 4 * SINGLES
_FAR = 1e38


@by_reference
class Points(NamedTuple):
    size: Ints  # one element
    values: Floats  # points x features, unscaled
    labels: Labels
    arrivals: Ints  # lower is older
    origin: Floats
    scale: Floats
    columns: Singles  # features x points: (value - origin) * scale
    norms: Singles  # squared, less the rounding allowance; _FAR where there is no point
    # For nominal features whose values differ by the L1 distance of their profiles. Their scale
    # is 0, so they only add to a distance, and the bounds hold.
    profiled: Ints  # pairs of a feature and its first row in `profiles`
    profiles: Floats
    # Scratch space for one search.
    bounds: Singles
    features: Ints
    factors: Singles


def new_points(
    capacity: int, features: int, profiled: Mapping[int, int] = {}, profile_length: int = 0
) -> Points:
    """`profiled` gives the number of values of each feature that has profiles."""
    starts = np.cumsum([0, *profiled.values()])
    padded = capacity + -capacity % _STRIDE + SINGLES
    return Points(
        size=np.zeros(1, np.int64),
        values=np.zeros((capacity, features)),
        labels=np.zeros(capacity, np.int32),
        arrivals=np.zeros(capacity, np.int64),
        origin=np.zeros(features),
        scale=np.zeros(features),
        columns=aligned_zeros(features * padded).reshape(features, padded),
        norms=np.full(padded, _FAR, np.float32),
        profiled=np.array([*zip(profiled, starts, strict=False)], np.int64).reshape(-1, 2),
        profiles=np.zeros((starts[-1], profile_length)),
        bounds=np.zeros(padded, np.float32),
        features=np.zeros(features, np.int64),
        factors=np.zeros(features, np.float32),
    )


@inlined
def put(points: Points, slot: int, row: Floats, label: int, arrival: int) -> None:
    """Overwrite a point, or add one with `slot` equal to the size."""
    points.size[0] = max(points.size[0], slot + 1)
    points.labels[slot] = label
    points.arrivals[slot] = arrival
    for j in range(len(row)):
        points.values[slot, j] = row[j]
        points.factors[j] = _coordinate(row[j], points.origin[j], points.scale[j])
    for j in range(len(row)):
        points.columns[j, slot] = points.factors[j]
    points.norms[slot] = _reduced_norm(points.factors)


@helper
def remove(points: Points, slot: int) -> int:
    """Fill the slot with the last point, whose former slot is returned."""
    last = points.size[0] - 1
    put(points, slot, points.values[last], points.labels[last], points.arrivals[last])
    points.norms[last] = _FAR
    points.size[0] = last
    return last


@helper
def keep_only(points: Points, slots: Ints) -> None:
    """Close up on the points in `slots`, which ascend."""
    for to, slot in enumerate(slots):
        points.labels[to] = points.labels[slot]
        points.arrivals[to] = points.arrivals[slot]
        points.norms[to] = points.norms[slot]
        if to != slot:
            old, new = points.values[slot], points.values[to]
            for j in range(len(old)):
                new[j] = old[j]
    # Most of a compaction's survivors are neighbours at the end, and move as one copy.
    tail = len(slots) - 1
    while tail > 0 and slots[tail - 1] == slots[tail] - 1:
        tail -= 1
    for j in range(len(points.scale) if len(slots) else 0):
        column = points.columns[j]
        for to in range(tail):
            column[to] = column[slots[to]]
        for offset in range(0, len(slots) - tail, SINGLES):
            store(column, tail + offset, load(column, slots[tail] + offset))
    points.norms[len(slots) : points.size[0]] = _FAR
    points.size[0] = len(slots)


@helper
def rescale(points: Points, origin: Floats, scale: Floats) -> None:
    size = points.size[0]
    changed = False
    for j in range(len(scale)):
        if origin[j] != points.origin[j] or scale[j] != points.scale[j]:
            changed = True
            points.origin[j], points.scale[j] = origin[j], scale[j]
            for slot in range(size):
                points.columns[j, slot] = _coordinate(points.values[slot, j], origin[j], scale[j])
    if changed:
        _renew_norms(points)


@inlined
def distance(points: Points, slot: int, row: Floats) -> float:
    """The squared distance that defines "nearest"."""
    total = 0.0
    for j in range(len(row)):
        gap = (row[j] - points.values[slot, j]) * points.scale[j]
        total += gap * gap
    for n in range(len(points.profiled)):
        j, start = points.profiled[n]
        own = points.profiles[start + int(row[j])]
        other = points.profiles[start + int(points.values[slot, j])]
        gap = 0.0
        for at in range(len(own)):
            gap += abs(own[at] - other[at])
        total += gap * gap
    return total


@inlined
def nearest(points: Points, row: Floats) -> int:
    """The slot of the nearest point, or -1 if there are none."""
    size = points.size[0]
    if size == 0:
        return -1
    best = _next_within(points, 0, _bound_distances(points, row))
    least = distance(points, best, row)
    slot = _next_within(points, 0, least)
    while slot < size:
        if slot != best:
            measured = distance(points, slot, row)
            if _precedes(points, measured, slot, least, best):
                best, least = slot, measured
        slot = _next_within(points, slot + 1, least)
    return best


@inlined
def oldest_as_near(points: Points, row: Floats, best: int) -> int:
    """Follows `nearest`, for those who compare roots: two squared distances can have one root."""
    least = distance(points, best, row)
    limit = least * (1 + 1e-6)
    slot = _next_within(points, 0, limit)
    while slot < points.size[0]:
        older = points.arrivals[slot] < points.arrivals[best]
        if older and np.sqrt(distance(points, slot, row)) == np.sqrt(least):
            best = slot
        slot = _next_within(points, slot + 1, limit)
    return best


@helper
def nearest_by_class(points: Points, row: Floats, distances: Floats) -> None:
    """The distance to each class's nearest point. It follows a call of `nearest` for this row."""
    distances[:] = np.inf
    for slot in range(points.size[0] - 1, -1, -1):  # the newest tend to be the nearest
        label = points.labels[slot]
        if points.bounds[slot] < distances[label]:
            distances[label] = min(distances[label], distance(points, slot, row))


@helper
def k_nearest(points: Points, row: Floats, slots: Ints, distances: Floats) -> int:
    """Fill `slots` and `distances`, nearest first. Returns how many points there were for them."""
    size = points.size[0]
    wanted = min(len(slots), size)
    if wanted == 0:
        return 0
    _bound_distances(points, row)
    # Measuring the likeliest points first leaves few others that could still displace one.
    likely, found = _limit_for(points, wanted), 0
    for first_pass in (True, False):
        slot = _next_within(points, 0, likely if first_pass else distances[wanted - 1])
        while slot < size:
            if first_pass or points.bounds[slot] > likely:
                found = _insert(points, slot, row, slots[:wanted], distances, found)
            slot = _next_within(points, slot + 1, likely if first_pass else distances[wanted - 1])
    return wanted


@inlined
def _insert(
    points: Points, slot: int, row: Floats, slots: Ints, distances: Floats, found: int
) -> int:
    measured, at = distance(points, slot, row), found
    while at and _precedes(points, measured, slot, distances[at - 1], slots[at - 1]):
        if at < len(slots):
            slots[at], distances[at] = slots[at - 1], distances[at - 1]
        at -= 1
    if at < len(slots):
        slots[at], distances[at] = slot, measured
    return min(found + 1, len(slots))


@helper
def _limit_for(points: Points, wanted: int) -> np.float32:
    """A limit with `wanted` bounds within it, or a few more, by bisection of its logarithm."""
    low, high = np.float32(_UNDERFLOW), np.float32(_FAR / 2)
    for _ in range(16):
        middle = np.float32(np.sqrt(low) * np.sqrt(high))
        count = 0
        for start in range(0, points.size[0], SINGLES):
            count += set_bits(at_most(load(points.bounds, start), broadcast(middle)))
        if count < wanted:
            low = middle
        else:
            high = middle
            if count <= wanted + wanted // 4 + 2:
                break
    return high


@inlined
def _bound_distances(points: Points, row: Floats) -> float:
    """Fill `points.bounds`, and return the least of them."""
    features, factors, norms, bounds = points.features, points.factors, points.norms, points.bounds
    for j in range(len(row)):
        factors[j] = _coordinate(row[j], points.origin[j], points.scale[j])
    own_norm = broadcast(np.float32(_reduced_norm(factors) - _UNDERFLOW))
    used = 0
    for j in range(len(row)):
        coordinate = factors[j]
        features[used], factors[used] = j, -2 * coordinate
        used += coordinate != 0

    least = broadcast(np.float32(np.inf))
    # Each search starts where the one before ended, whose last columns are still in the cache.
    last, backwards = (points.size[0] - 1) // _STRIDE * _STRIDE, points.size[0] % 2
    for step in range(0, points.size[0], _STRIDE):
        first = last - step if backwards else step
        # Four independent sums keep the processor's multipliers busy.
        second, third, fourth = first + SINGLES, first + 2 * SINGLES, first + 3 * SINGLES
        a, b = load(norms, first) + own_norm, load(norms, second) + own_norm
        c, d = load(norms, third) + own_norm, load(norms, fourth) + own_norm
        for n in range(used):
            column, factor = points.columns[np.uint64(features[n])], broadcast(factors[n])
            a, b = fused(factor, load(column, first), a), fused(factor, load(column, second), b)
            c, d = fused(factor, load(column, third), c), fused(factor, load(column, fourth), d)
        store(bounds, first, a)
        store(bounds, second, b)
        store(bounds, third, c)
        store(bounds, fourth, d)
        least = lesser(least, lesser(lesser(a, b), lesser(c, d)))
    return least_lane(least)


@inlined
def _next_within(points: Points, slot: int, limit: float | np.float32) -> int:
    """The first slot from `slot` on whose bound is at most `limit`; the size or more if none."""
    limits, bounds, size = broadcast(np.float32(limit)), points.bounds, points.size[0]
    start, skipped = slot // _STRIDE * _STRIDE, slot % _STRIDE
    while start < size:
        within = 0
        for lane in range(0, _STRIDE, SINGLES):
            within |= at_most(load(bounds, start + lane), limits) << lane
        within &= -1 << skipped
        if within:
            return start + trailing_zeros(within)
        start, skipped = start + _STRIDE, 0
    return size


@inlined
def _precedes(points: Points, distance_a: float, a: int, distance_b: float, b: int) -> bool:
    if distance_a == distance_b:
        return points.arrivals[a] < points.arrivals[b]
    return distance_a < distance_b


@inlined
def _coordinate(value: float, origin: float, scale: float) -> np.float32:
    return np.float32(min(max((value - origin) * scale, -_CLIP), _CLIP))


@helper
def _allowance(features: int) -> float:
    """What remains of a norm once twice the worst error of the float32 sums is taken off."""
    return 1 - (3 * features + 16) * 2.0**-23


@approximate
def _reduced_norm(coordinates: Singles) -> float:
    total = np.float32(0)
    for j in range(len(coordinates)):
        total += coordinates[j] * coordinates[j]
    return float(total) * _allowance(len(coordinates))


@approximate
def _renew_norms(points: Points) -> None:
    norms = points.norms[: points.size[0]]
    norms[:] = 0
    allowance = np.float32(_allowance(len(points.scale)))
    for j in range(len(points.scale)):
        column = points.columns[j]
        for slot in range(len(norms)):
            norms[slot] += allowance * column[slot] * column[slot]
