"""Experts that ask the nearest rows: two metrics, three horizons, and a sharp and a broad vote."""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Labels, Singles
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.lanes import SINGLES, at_most, broadcast, fused, lesser, load, store
from driftlab.learners.mixture.window import CAPACITY, TILE, WEIGHT, Window, held, place_of, scaled

NEAREST = 12
HORIZONS = (50, 400, CAPACITY)
METRICS = ("plain", "weighted")
EXPERTS = tuple(rows for _ in METRICS for rows in HORIZONS for _ in ("sharp", "broad"))

_LEAST_SQUARE = 1e-12


class Search(NamedTuple):
    """Scratch space."""

    query: Singles
    weights: Singles
    squares: Singles  # metrics x places
    nearest: Singles
    labels: Labels


def new_search(features: int) -> Search:
    shapes = (features, features, (len(METRICS), CAPACITY), NEAREST)
    query, weights, squares, nearest = (np.zeros(shape, np.float32) for shape in shapes)
    return Search(query, weights, squares, nearest, np.zeros(NEAREST, np.int32))


@helper
def consult(search: Search, window: Window, row: Floats, opinions: Floats) -> None:
    _measure(search, window, row)
    nearest, expert = search.nearest, 0
    for squares in search.squares:
        nearest[:], age = math.inf, 0
        for horizon in HORIZONS:
            while age < min(horizon, held(window)):  # twice where the ring wraps
                newest = place_of(window, age)
                count = min(min(horizon, held(window)) - age, newest + 1)
                _scan(search, squares, window.labels, newest, count)
                age += count
            _vote(search, min(age, NEAREST), opinions[expert], opinions[expert + 1])
            expert += 2


@helper
def _measure(search: Search, window: Window, row: Floats) -> None:
    """A feature adds at most 1, which is also what two different nominal values add."""
    query, weights, tiles = search.query, search.weights, window.tiles
    for j in range(len(row)):
        query[j], weights[j] = scaled(window, j, row[j]), window.scales[WEIGHT, j]
    most, plains, weighteds = broadcast(np.float32(1)), search.squares[0], search.squares[1]
    for first in range(0, held(window), TILE):
        plain = plain_2 = weighted = weighted_2 = broadcast(np.float32(0))
        for j in range(len(row)):
            start, value, weight = (
                first * len(row) + j * TILE,
                broadcast(query[j]),
                broadcast(weights[j]),
            )
            gap, gap_2 = load(tiles, start) - value, load(tiles, start + SINGLES) - value
            square, square_2 = lesser(gap * gap, most), lesser(gap_2 * gap_2, most)
            plain, plain_2 = plain + square, plain_2 + square_2
            weighted, weighted_2 = (
                fused(square, weight, weighted),
                fused(square_2, weight, weighted_2),
            )
        store(plains, first, plain)
        store(plains, first + SINGLES, plain_2)
        store(weighteds, first, weighted)
        store(weighteds, first + SINGLES, weighted_2)


@inlined
def _scan(search: Search, squares: Singles, labels: Labels, newest: int, count: int) -> None:
    """Of two rows that are equally near, the newer comes first."""
    nearest, place, oldest = search.nearest, newest, newest - count + 1
    while place >= oldest:
        first = max(place - SINGLES + 1, 0)
        near = at_most(load(squares, first), broadcast(nearest[-1]))
        for candidate in range(place, max(first, oldest) - 1 if near else place, -1):
            square, at = squares[candidate], NEAREST - 1
            if square < nearest[at]:
                while at and nearest[at - 1] > square:
                    nearest[at], search.labels[at] = nearest[at - 1], search.labels[at - 1]
                    at -= 1
                nearest[at], search.labels[at] = square, labels[candidate]
        place = first - 1


@inlined
def _vote(search: Search, count: int, sharp: Floats, broad: Floats) -> None:
    for rank in range(count):
        closeness = (search.nearest[0] + _LEAST_SQUARE) / (search.nearest[rank] + _LEAST_SQUARE)
        sharp[search.labels[rank]] += closeness**3 / (rank + 1)
        broad[search.labels[rank]] += 1 / math.sqrt(rank + 1)
