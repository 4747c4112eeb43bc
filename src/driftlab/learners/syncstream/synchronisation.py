"""Constrained clustering by synchronisation (Section 3.2).

Points stay in their own units, and `scale` turns their differences into phases. A coordinate
on which neighbours agree therefore never moves, not even by a rounding error.

Indices in hot loops are unsigned, which spares numba's test for a negative one.
"""

import math
from typing import Any

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper, inlined, kernel
from driftlab.jit.lanes import (
    DOUBLES,
    all_zero,
    at_most,
    broadcast,
    greater,
    lesser,
    load,
    store,
)
from driftlab.jit.references import reference_to
from driftlab.learners.syncstream.oscillators import (
    PAIRS_AT_ONCE,
    STRIDE,
    Oscillators,
    arrange,
    list_pairs,
    renew_phases,
    squared_distances,
    take_stride,
)
from driftlab.learners.syncstream.series import decay, four_sines

MOST_ROUNDS = 10
SYNCHRONISED = 0.999
SETTLED = 1e-9
SAME_PHASE = 1e-4  # per feature


def cluster(
    values: Floats, labels: Labels, scale: Floats, rank: int, rounds: int, batch_size: int = 0
) -> Ints:
    """Move `values` into synchrony, in place. Returns for each point its cluster's first point.

    The interaction range is the mean distance to the `rank`-th nearest other point. With a
    `batch_size`, so many points at a time are clustered apart from the others.
    """
    leaders = np.full(len(labels), -1)
    _cluster_batches(values, labels, scale, rank, rounds, batch_size or len(labels) + 1, leaders)
    return leaders


@kernel
def _cluster_batches(
    values: Floats, labels: Labels, scale: Floats, rank: int, rounds: int, size: int, leaders: Ints
) -> None:
    for start in range(0, len(labels), size):
        stop = min(start + size, len(labels))
        _cluster(values[start:stop], labels[start:stop], scale, rank, rounds, leaders[start:stop])
        for n in range(start, stop):
            leaders[n] += start


@allocating
def _cluster(
    values: Floats, labels: Labels, scale: Floats, rank: int, rounds: int, leaders: Ints
) -> None:
    count, features = values.shape
    arrays = arrange(values, labels, scale)
    points = reference_to(arrays)
    reach = _interaction_range(points, np.empty((min(rank + 1, count), STRIDE)))
    previous = 0.0
    for _ in range(rounds):
        order_parameter = _interact(points, reach)
        if order_parameter > SYNCHRONISED or abs(order_parameter - previous) < SETTLED:
            break
        previous = order_parameter

    _find_leaders(points, SAME_PHASE**2 * features, leaders)
    for i in range(count):
        for at, j in enumerate(arrays.features):
            values[arrays.order[i], j] = arrays.rows[i, at]


@helper
def _find_leaders(points: Oscillators, limit: float, leaders: Ints) -> None:
    order = points.order
    for start in range(0, len(order), STRIDE):
        stride = take_stride(points, start)
        for i in range(_class_start(points, start), min(start + STRIDE, len(order))):
            if leaders[order[i]] in (-1, order[i]):
                leaders[order[i]] = order[i]
                for n in range(list_pairs(points, i, stride, limit, 0)):
                    if leaders[order[points.seconds[n]]] < 0:
                        leaders[order[points.seconds[n]]] = order[i]


@inlined
def _class_start(points: Oscillators, point: int) -> int:
    start = 0
    while points.class_ends[start] <= point:
        start = points.class_ends[start]
    return start


@helper
def _interaction_range(points: Oscillators, least: Floats) -> float:
    """Epsilon of Eq. 1, which the paper does not give.

    Each lane keeps one point's smallest squared distances in `least`, its own 0 among them.
    """
    count = len(points.rows)
    total = 0.0
    for start in range(0, count, STRIDE):
        stride = take_stride(points, start)
        least[:] = np.inf
        # Points that arrived together tend to be near, and then rule out the rest early.
        other = max(start - DOUBLES, 0)
        for _ in range(count):
            low, high = squared_distances(points, other, stride)
            if at_most(low, load(least[-1], 0)) | at_most(high, load(least[-1], DOUBLES)):
                for place in range(len(least)):
                    low = _keep_lesser(least[place], 0, low)
                    high = _keep_lesser(least[place], DOUBLES, high)
            other = other + 1 if other + 1 < count else 0
        for lane in range(min(STRIDE, count - start)):
            total += math.sqrt(least[-1, lane])
    # Equal distances must stay within their own mean, however the sum was rounded.
    return total / count * (1 + 1e-12)


@inlined
def _keep_lesser(held: Floats, at: int, offered: Any) -> Any:
    """Returns the greater."""
    before = load(held, at)
    store(held, at, lesser(before, offered))
    return greater(before, offered)


@helper
def _interact(points: Oscillators, reach: float) -> float:
    """One step of Eq. 4 for all points at once. Returns the order parameter (Eq. 3) before it."""
    rows, units, pulls = points.rows, points.units, points.pulls
    neighbours, coherence = points.neighbours, points.coherence
    neighbours[:] = 1  # Eq. 1 includes the point itself
    coherence[:] = 1
    pairs = 0
    for start in range(0, len(rows), STRIDE):
        stride = take_stride(points, start)
        for i in range(_class_start(points, start), min(start + STRIDE, len(rows))):
            pairs = list_pairs(points, i, stride, reach * reach, pairs)
            if pairs >= PAIRS_AT_ONCE or i == len(rows) - 1:
                _couple(points, pairs)
                pairs = 0
    total = 0.0
    for i in range(len(rows)):
        total += coherence[i] / neighbours[i]
        if neighbours[i] > 1:
            for start in range(0, len(units), DOUBLES):
                step = load(pulls[i], start) / (broadcast(neighbours[i]) * load(units, start))
                store(rows[i], start, load(rows[i], start) + step)
                store(pulls[i], start, broadcast(0.0))
            renew_phases(points, i)
    return total / len(rows)


@inlined
def _couple(points: Oscillators, pairs: int) -> None:
    """Add the listed pairs' terms to the sums of Eqs. 3 and 4, a vector of features at a time.

    `synchronise` in tests/twins/syncstream.py has the same sums as plain matrices.
    """
    rows, pulls, sines, squares = points.rows, points.pulls, points.sines, points.squares
    firsts, seconds = points.firsts, points.seconds
    for feature in range(0, len(points.units), DOUBLES):
        # Only the pairs that differ in these features need their sines.
        unit, differing = load(points.units, feature), 0
        for listed in range(pairs):
            first, second = np.uint64(firsts[listed]), np.uint64(seconds[listed])
            gap = (load(rows[second], feature) - load(rows[first], feature)) * unit
            store(sines, differing * DOUBLES, gap)
            points.apart[np.uint64(differing)] = listed
            differing += not all_zero(gap)
        for offset in range(0, differing * DOUBLES, 4 * DOUBLES):
            four_sines(sines, offset)
        for place in range(differing):
            pair, sine = np.uint64(points.apart[place]), load(sines, place * DOUBLES)
            earlier, later = pulls[np.uint64(firsts[pair])], pulls[np.uint64(seconds[pair])]
            store(earlier, feature, load(earlier, feature) + sine)
            store(later, feature, load(later, feature) - sine)
    for listed in range(pairs + -pairs % DOUBLES):
        squares[listed] = decay(math.sqrt(squares[listed]))
    for listed in range(pairs):
        for point in (np.uint64(firsts[listed]), np.uint64(seconds[listed])):
            points.neighbours[point] += 1
            points.coherence[point] += squares[listed]
