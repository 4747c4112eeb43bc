"""Exact nearest-neighbour search in a small, changing set of points.

The distance is the sum of (scale_j * (x_j - p_j))^2, in float64 and in feature order, so it is
the same on every processor. Of equally near points the oldest wins. For a feature that is marked as
nominal, the term is mismatch_j^2 if the values differ (the overlap metric). A cluster's centre may
hold a blend of the values 0 and 1, and then differs from each in part.

A search first bounds all distances from below, in float32, and then measures only the points
that this cannot rule out. The bound is |x|^2 + |p|^2 - 2 x.p less its worst rounding error,
which lets it skip every feature where x is at its origin: most of them in sparse or one-hot data.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints, Labels, Singles
from driftlab.jit.decorators import approximate, helper, inlined
from driftlab.jit.lanes import (
    F32_LANES,
    aligned_zeros,
    broadcast,
    fma,
    less_equal_mask,
    load,
    minimum,
    popcount,
    reduce_min,
    store,
    trailing_zeros,
)
from driftlab.jit.references import by_reference

SPAN = math.pi / 2  # what a feature's range is scaled to

# Clipping keeps float32 sums finite. It only shortens distances, so the lower bound holds.
_CLIP = 1e15
_UNDERFLOW = 1e-30
_BLEND_ERROR = 1e-6  # what rounding a blend to float32 can add to a term
_STRIDE = 4 * F32_LANES
_FAR = 1e38


@by_reference
class Points(NamedTuple):
    size: Ints  # one element
    values: Floats  # points x features, unscaled
    labels: Labels
    arrivals: Ints  # lower is older
    origin: Floats
    scale: Floats
    # Features x points: (value - origin) * scale. The indices of the `coded` ones follow.
    columns: Singles
    norms: Singles  # squared, less the rounding allowance; _FAR where there is no point
    nominal: Flags  # by feature; empty if none is
    mismatch: Floats  # likewise: how far apart two different values are
    # The nominal features with more than two values, which cannot be evenly spaced on a line. Their
    # coordinate is 0, and the bounds compare their indices.
    coded: Ints
    # For nominal features whose values differ by the L1 distance of their profiles. Their scale
    # is 0, so they only add to a distance, and the bounds hold.
    profiled: Ints  # pairs of a feature and its first row in `profiles`
    profiles: Floats
    # Scratch space for one search.
    bounds: Singles
    features: Ints
    factors: Singles


def new_points(
    capacity: int,
    features: int,
    profiled: Mapping[int, int] = {},
    profile_length: int = 0,
    value_counts: Sequence[int] = (),
) -> Points:
    """`profiled` gives the number of values of each feature that has profiles.

    With the schema's `value_counts`, nominal features use the overlap metric.
    """
    counts = np.array(value_counts if any(value_counts) else (), np.int64)
    coded = np.flatnonzero(counts > 2)
    starts = np.cumsum([0, *profiled.values()])
    padded = capacity + -capacity % _STRIDE + F32_LANES
    return Points(
        size=np.zeros(1, np.int64),
        values=np.zeros((capacity, features)),
        labels=np.zeros(capacity, np.int32),
        arrivals=np.zeros(capacity, np.int64),
        origin=np.zeros(features),
        scale=np.zeros(features),
        columns=aligned_zeros((features + len(coded)) * padded).reshape(-1, padded),
        norms=np.full(padded, _FAR, np.float32),
        nominal=counts > 0,
        mismatch=np.full(len(counts), SPAN),
        coded=coded,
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
    for n in range(len(points.coded)):
        points.factors[points.coded[n]] = 0
        points.columns[len(row) + n, slot] = row[points.coded[n]]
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
    """Keep only the points in `slots`, which must be ascending, and move them to the front."""
    for target, slot in enumerate(slots):
        points.labels[target] = points.labels[slot]
        points.arrivals[target] = points.arrivals[slot]
        points.norms[target] = points.norms[slot]
        if target != slot:
            old, new = points.values[slot], points.values[target]
            for j in range(len(old)):
                new[j] = old[j]
    # After a compaction most kept points are adjacent at the end, so copy them as one run.
    tail = len(slots) - 1
    while tail > 0 and slots[tail - 1] == slots[tail] - 1:
        tail -= 1
    for j in range(len(points.columns) if len(slots) else 0):
        column = points.columns[j]
        for target in range(tail):
            column[target] = column[slots[target]]
        for offset in range(0, len(slots) - tail, F32_LANES):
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
        for j in points.coded:
            points.columns[j, :size] = 0
        _update_norms(points)


@inlined
def distance(points: Points, slot: int, row: Floats) -> float:
    """The squared distance that defines "nearest"."""
    total = 0.0
    if len(points.nominal):
        for j in range(len(row)):
            gap = abs(row[j] - points.values[slot, j])
            diff = (
                min(gap, 1.0) * points.mismatch[j] if points.nominal[j] else gap * points.scale[j]
            )
            total += diff * diff
        return total
    for j in range(len(row)):
        diff = (row[j] - points.values[slot, j]) * points.scale[j]
        total += diff * diff
    for n in range(len(points.profiled)):
        j, start = points.profiled[n]
        own = points.profiles[start + int(row[j])]
        other = points.profiles[start + int(points.values[slot, j])]
        diff = 0.0
        for at in range(len(own)):
            diff += abs(own[at] - other[at])
        total += diff * diff
    return total


@inlined
def nearest(points: Points, row: Floats) -> int:
    """The slot of the nearest point, or -1 if there are none."""
    size = points.size[0]
    if size == 0:
        return -1
    best = _next_within(points, 0, _compute_lower_bounds(points, row))
    best_distance = distance(points, best, row)
    slot = _next_within(points, 0, best_distance)
    while slot < size:
        if slot != best:
            candidate_distance = distance(points, slot, row)
            if _precedes(points, candidate_distance, slot, best_distance, best):
                best, best_distance = slot, candidate_distance
        slot = _next_within(points, slot + 1, best_distance)
    return best


@inlined
def oldest_tied_with(points: Points, row: Floats, best: int) -> int:
    """After `nearest`: the oldest point that ties with `best` once square roots are taken.

    Two different squared distances can round to the same square root.
    """
    best_distance = distance(points, best, row)
    limit = best_distance * (1 + 1e-6)
    slot = _next_within(points, 0, limit)
    while slot < points.size[0]:
        older = points.arrivals[slot] < points.arrivals[best]
        if older and np.sqrt(distance(points, slot, row)) == np.sqrt(best_distance):
            best = slot
        slot = _next_within(points, slot + 1, limit)
    return best


@helper
def nearest_by_class(points: Points, row: Floats, distances: Floats) -> None:
    """Fill `distances` with each class's least squared distance.

    Call `nearest` on the row first.
    """
    distances[:] = np.inf
    for slot in range(points.size[0] - 1, -1, -1):  # the newest tend to be the nearest
        label = points.labels[slot]
        if points.bounds[slot] < distances[label]:
            distances[label] = min(distances[label], distance(points, slot, row))


@helper
def k_nearest(points: Points, row: Floats, slots: Ints, distances: Floats) -> int:
    """Fill `slots` and `distances`, nearest first. Returns the number of neighbours found."""
    size = points.size[0]
    k = min(len(slots), size)
    if k == 0:
        return 0
    _compute_lower_bounds(points, row)
    # Measuring the likeliest points first leaves few others that could still displace one.
    cutoff, found = _bound_cutoff(points, k), 0
    for first_pass in (True, False):
        slot = _next_within(points, 0, cutoff if first_pass else distances[k - 1])
        while slot < size:
            if first_pass or points.bounds[slot] > cutoff:
                found = _insert(points, slot, row, slots[:k], distances, found)
            slot = _next_within(points, slot + 1, cutoff if first_pass else distances[k - 1])
    return k


@inlined
def _insert(
    points: Points, slot: int, row: Floats, slots: Ints, distances: Floats, found: int
) -> int:
    candidate_distance, at = distance(points, slot, row), found
    while at and _precedes(points, candidate_distance, slot, distances[at - 1], slots[at - 1]):
        if at < len(slots):
            slots[at], distances[at] = slots[at - 1], distances[at - 1]
        at -= 1
    if at < len(slots):
        slots[at], distances[at] = slot, candidate_distance
    return min(found + 1, len(slots))


@helper
def _bound_cutoff(points: Points, k: int) -> np.float32:
    """A cutoff that k lower bounds, or a few more, do not exceed. Found by geometric bisection."""
    low, high = np.float32(_UNDERFLOW), np.float32(_FAR / 2)
    for _ in range(16):
        middle = np.float32(np.sqrt(low) * np.sqrt(high))
        count = 0
        for start in range(0, points.size[0], F32_LANES):
            count += popcount(less_equal_mask(load(points.bounds, start), broadcast(middle)))
        if count < k:
            low = middle
        else:
            high = middle
            if count <= k + k // 4 + 2:
                break
    return high


@inlined
def _compute_lower_bounds(points: Points, row: Floats) -> float:
    """Fill `points.bounds` with lower bounds on the distances, and return the smallest."""
    features, factors, norms, bounds = points.features, points.factors, points.norms, points.bounds
    for j in range(len(row)):
        factors[j] = _coordinate(row[j], points.origin[j], points.scale[j])
    for j in points.coded:
        factors[j] = 0
    allowance = _UNDERFLOW + _BLEND_ERROR * len(points.coded)
    query_norm = broadcast(np.float32(_reduced_norm(factors) - allowance))
    used = 0
    for j in range(len(row)):
        coordinate = factors[j]
        features[used], factors[used] = j, -2 * coordinate
        used += coordinate != 0

    smallest = broadcast(np.float32(np.inf))
    # Each search starts where the one before ended, whose last columns are still in the cache.
    last, backwards = (points.size[0] - 1) // _STRIDE * _STRIDE, points.size[0] % 2
    for step in range(0, points.size[0], _STRIDE):
        first = last - step if backwards else step
        # Four independent sums keep the processor's multipliers busy.
        second, third, fourth = first + F32_LANES, first + 2 * F32_LANES, first + 3 * F32_LANES
        a, b = load(norms, first) + query_norm, load(norms, second) + query_norm
        c, d = load(norms, third) + query_norm, load(norms, fourth) + query_norm
        for n in range(used):
            column, factor = points.columns[np.uint64(features[n])], broadcast(factors[n])
            a, b = fma(factor, load(column, first), a), fma(factor, load(column, second), b)
            c, d = fma(factor, load(column, third), c), fma(factor, load(column, fourth), d)
        for n in range(len(points.coded)):
            j, column = points.coded[n], points.columns[len(row) + n]
            own = broadcast(np.float32(row[j]))
            mismatch = broadcast(np.float32(points.mismatch[j] ** 2 * _rounding_factor(len(row))))
            a = fma(mismatch, _differs(load(column, first), own), a)
            b = fma(mismatch, _differs(load(column, second), own), b)
            c = fma(mismatch, _differs(load(column, third), own), c)
            d = fma(mismatch, _differs(load(column, fourth), own), d)
        store(bounds, first, a)
        store(bounds, second, b)
        store(bounds, third, c)
        store(bounds, fourth, d)
        smallest = minimum(smallest, minimum(minimum(a, b), minimum(c, d)))
    return reduce_min(smallest)


@inlined
def _next_within(points: Points, slot: int, limit: float | np.float32) -> int:
    """The first slot from `slot` on whose bound is at most `limit`; the size or more if none."""
    limits, bounds, size = broadcast(np.float32(limit)), points.bounds, points.size[0]
    start, skipped = slot // _STRIDE * _STRIDE, slot % _STRIDE
    while start < size:
        within = 0
        for lane in range(0, _STRIDE, F32_LANES):
            within |= less_equal_mask(load(bounds, start + lane), limits) << lane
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
def _differs(indices: Any, own: Any) -> Any:
    """1 in the lanes whose indices differ, and 0 in the others."""
    return minimum((indices - own) * (indices - own), broadcast(np.float32(1)))


@inlined
def _coordinate(value: float, origin: float, scale: float) -> np.float32:
    return np.float32(min(max((value - origin) * scale, -_CLIP), _CLIP))


@helper
def _rounding_factor(features: int) -> float:
    """A factor that shrinks a norm by twice the worst rounding error of the float32 sums."""
    return 1 - (3 * features + 16) * 2.0**-23


@approximate
def _reduced_norm(coordinates: Singles) -> float:
    total = np.float32(0)
    for j in range(len(coordinates)):
        total += coordinates[j] * coordinates[j]
    return float(total) * _rounding_factor(len(coordinates))


@approximate
def _update_norms(points: Points) -> None:
    norms = points.norms[: points.size[0]]
    norms[:] = 0
    rounding_factor = np.float32(_rounding_factor(len(points.scale)))
    for j in range(len(points.scale)):
        column = points.columns[j]
        for slot in range(len(norms)):
            norms[slot] += rounding_factor * column[slot] * column[slot]
