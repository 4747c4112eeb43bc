"""Constrained clustering by synchronisation (Section 3.2).

Points stay in their own units, and `scale` turns their differences into phases. A coordinate
on which neighbours agree therefore never moves, not even by a rounding error.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from driftlab.arrays import Floats, Ints, Labels
from driftlab.learners.compiling import inlined, kernel, routine
from driftlab.learners.lanes import DOUBLES, at_most, fused, greater, lesser, load, spread, store

MOST_ROUNDS = 10
SYNCHRONISED = 0.999
SETTLED = 1e-9
SAME_PHASE = 1e-4  # per feature

_LINEAR = 1e-8  # below this, sin x = x and exp(-x) = 1 - x to the last bit
_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))


class Oscillators(NamedTuple):
    """The points with each class side by side, in the features that vary, padded with zeros."""

    rows: Floats  # points x features
    columns: Floats  # the same, transposed
    units: Floats
    class_ends: Ints
    pulls: Floats
    neighbours: Floats
    coherence: Floats
    # One point's neighbours and their squared distances.
    found: Ints
    squares: Floats


@kernel
def cluster(values: Floats, labels: Labels, scale: Floats, rank: int, rounds: int) -> Ints:
    """Move `values` into synchrony, in place. Returns for each point its cluster's first point.

    The interaction range is the mean distance to the `rank`-th nearest other point.
    """
    count, features = values.shape
    integers = np.zeros(4 * count + features, np.int64)
    order, leaders = integers[:count], integers[count : 2 * count]
    varying = integers[4 * count :]
    varying = varying[: _find_varying(values, scale, varying)]
    width, padded = len(varying) + -len(varying) % DOUBLES, count + DOUBLES
    points = Oscillators(
        rows=np.zeros((count, width)),
        columns=np.zeros((len(varying), padded)),
        units=np.zeros(width),
        class_ends=integers[2 * count : 3 * count],
        pulls=np.zeros((count, width)),
        neighbours=np.zeros(count),
        coherence=np.zeros(count),
        found=integers[3 * count : 4 * count],
        squares=np.zeros(padded + DOUBLES),
    )
    _group_by_class(labels, order, points.class_ends)
    for at, j in enumerate(varying):
        points.units[at] = scale[j]
        for i in range(count):
            points.rows[i, at] = points.columns[at, i] = values[order[i], j]

    reach = _interaction_range(points, np.zeros((min(rank + 1, count), DOUBLES)))
    previous = 0.0
    for _ in range(rounds):
        order_parameter = _interact(points, reach)
        if order_parameter > SYNCHRONISED or abs(order_parameter - previous) < SETTLED:
            break
        previous = order_parameter

    leaders[:] = -1
    for i in range(count):
        for at, j in enumerate(varying):
            values[order[i], j] = points.rows[i, at]
        if leaders[order[i]] < 0:
            leaders[order[i]] = order[i]
            for n in range(_later_neighbours(points, i, SAME_PHASE**2 * features)):
                if leaders[order[points.found[n]]] < 0:
                    leaders[order[points.found[n]]] = order[i]
    return leaders


@routine
def _find_varying(values: Floats, scale: Floats, varying: Ints) -> int:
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


@routine
def _interaction_range(points: Oscillators, least: Floats) -> float:
    """Epsilon of Eq. 1, which the paper does not give.

    Each lane keeps one point's smallest squared distances in `least`, its own 0 among them.
    """
    count = len(points.rows)
    total = 0.0
    for start in range(0, count, DOUBLES):
        least[:] = np.inf
        for other in range(count):
            squares = _squared_distances(points, other, start)
            if at_most(squares, load(least[-1], 0)):
                for place in range(len(least)):
                    held = load(least[place], 0)
                    store(least[place], 0, lesser(held, squares))
                    squares = greater(held, squares)
        for lane in range(min(DOUBLES, count - start)):
            total += math.sqrt(least[-1, lane])
    # Equal distances must stay within their own mean, however the sum was rounded.
    return total / count * (1 + 1e-12)


@routine
def _interact(points: Oscillators, reach: float) -> float:
    """One step of Eq. 4 for all points at once. Returns the order parameter (Eq. 3) before it."""
    rows, columns, units, _, pulls, neighbours, coherence, found, squares = points
    neighbours[:] = 1  # Eq. 1 includes the point itself
    coherence[:] = 1
    for i in range(len(rows)):
        count = _later_neighbours(points, i, reach * reach)
        for n in range(count):
            closeness = _decay(math.sqrt(squares[n]))
            neighbours[found[n]] += 1
            coherence[found[n]] += closeness
            coherence[i] += closeness
        neighbours[i] += count
        for start in range(0, len(units), DOUBLES):
            own, unit, pull = load(rows[i], start), load(units, start), load(pulls[i], start)
            for n in range(count):
                other = found[n]
                sine = (load(rows[other], start) - own) * unit
                if squares[n] > _LINEAR**2:
                    sine = _coupling(sine)
                pull = pull + sine
                store(pulls[other], start, load(pulls[other], start) - sine)
            store(pulls[i], start, pull)
    total = 0.0
    for i in range(len(rows)):
        total += coherence[i] / neighbours[i]
        for j in range(len(columns)):
            rows[i, j] = columns[j, i] = rows[i, j] + pulls[i, j] / (neighbours[i] * units[j])
            pulls[i, j] = 0
    return total / len(rows)


@inlined
def _later_neighbours(points: Oscillators, point: int, limit: float) -> int:
    """List the later points of the same class within a squared distance, and count them."""
    end, count = points.class_ends[point], 0
    block = points.squares[-DOUBLES:]
    for start in range(point + 1, end, DOUBLES):
        squares = _squared_distances(points, point, start)
        store(block, 0, squares)
        within = at_most(squares, spread(limit)) & ((1 << min(end - start, DOUBLES)) - 1)
        while within:
            lane = trailing_zeros(within)
            points.found[count], points.squares[count] = start + lane, block[lane]
            count += 1
            within &= within - 1
    return count


@inlined
def _squared_distances(points: Oscillators, point: int, start: int) -> Any:
    own, total = points.rows[point], spread(0.0)
    for j in range(len(points.columns)):
        gap = (load(points.columns[j], start) - spread(own[j])) * spread(points.units[j])
        total = total + gap * gap
    return total


@inlined
def _decay(distance: float) -> float:
    return math.exp(-distance) if distance > _LINEAR else 1 - distance


@inlined
def _coupling(gap: Any) -> Any:
    """The sine, held at its peak beyond pi/2, where rescaling can leave old prototypes.

    Its series is exact to rounding here and, unlike a library's sine, the same everywhere.
    """
    gap = lesser(greater(gap, spread(-math.pi / 2)), spread(math.pi / 2))
    square, total = gap * gap, spread(0.0)
    for coefficient in _SINE_SERIES:
        total = fused(total, square, spread(coefficient))
    return total * gap
