"""Nearest-neighbour experts: two metrics x three horizons x two ways to weight the votes.

The "sharp" vote falls off steeply with distance. The "broad" vote depends only on rank.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Labels, Singles
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.lanes import F32_LANES, broadcast, fma, less_equal_mask, load, minimum, store
from driftlab.learners.mixture.window import (
    CAPACITY,
    TILE,
    WEIGHT,
    Window,
    scaled,
    slot_at_age,
    window_size,
)

K = 12
HORIZONS = (50, 400, CAPACITY)
METRICS = ("plain", "weighted")
EXPERTS = tuple(rows for _ in METRICS for rows in HORIZONS for _ in ("sharp", "broad"))

_MIN_SQUARE = 1e-12


class KnnBuffers(NamedTuple):
    """Scratch space for the neighbour search."""

    query: Singles
    weights: Singles
    squares: Singles  # squared distances: metrics x slots
    nearest: Singles
    labels: Labels


def new_knn_buffers(features: int) -> KnnBuffers:
    shapes = (features, features, (len(METRICS), CAPACITY), K)
    query, weights, squares, nearest = (np.zeros(shape, np.float32) for shape in shapes)
    return KnnBuffers(query, weights, squares, nearest, np.zeros(K, np.int32))


@helper
def predict(knn: KnnBuffers, window: Window, row: Floats, votes: Floats) -> None:
    _compute_distances(knn, window, row)
    nearest, expert = knn.nearest, 0
    for squares in knn.squares:
        nearest[:], age = math.inf, 0
        for horizon in HORIZONS:
            while age < min(horizon, window_size(window)):  # two passes if the ring buffer wraps
                newest = slot_at_age(window, age)
                count = min(min(horizon, window_size(window)) - age, newest + 1)
                _scan(knn, squares, window.labels, newest, count)
                age += count
            _vote(knn, min(age, K), votes[expert], votes[expert + 1])
            expert += 2


@helper
def _compute_distances(knn: KnnBuffers, window: Window, row: Floats) -> None:
    """Compute the row's squared distance to each row of the window, in both metrics.

    A feature adds at most 1, which is also what two different nominal values add.
    """
    query, weights, tiles = knn.query, knn.weights, window.tiles
    for j in range(len(row)):
        query[j], weights[j] = scaled(window, j, row[j]), window.scales[WEIGHT, j]
    cap, plain_squares, weighted_squares = broadcast(np.float32(1)), knn.squares[0], knn.squares[1]
    for first in range(0, window_size(window), TILE):
        plain = plain_2 = weighted = weighted_2 = broadcast(np.float32(0))
        for j in range(len(row)):
            start, value, weight = (
                first * len(row) + j * TILE,
                broadcast(query[j]),
                broadcast(weights[j]),
            )
            diff, diff_2 = load(tiles, start) - value, load(tiles, start + F32_LANES) - value
            square, square_2 = minimum(diff * diff, cap), minimum(diff_2 * diff_2, cap)
            plain, plain_2 = plain + square, plain_2 + square_2
            weighted, weighted_2 = (
                fma(square, weight, weighted),
                fma(square_2, weight, weighted_2),
            )
        store(plain_squares, first, plain)
        store(plain_squares, first + F32_LANES, plain_2)
        store(weighted_squares, first, weighted)
        store(weighted_squares, first + F32_LANES, weighted_2)


@inlined
def _scan(knn: KnnBuffers, squares: Singles, labels: Labels, newest: int, count: int) -> None:
    """Update the nearest neighbours with `count` rows. The newer row wins a tie."""
    nearest, slot, oldest = knn.nearest, newest, newest - count + 1
    while slot >= oldest:
        first = max(slot - F32_LANES + 1, 0)
        near = less_equal_mask(load(squares, first), broadcast(nearest[-1]))
        for candidate in range(slot, max(first, oldest) - 1 if near else slot, -1):
            square, at = squares[candidate], K - 1
            if square < nearest[at]:
                while at and nearest[at - 1] > square:
                    nearest[at], knn.labels[at] = nearest[at - 1], knn.labels[at - 1]
                    at -= 1
                nearest[at], knn.labels[at] = square, labels[candidate]
        slot = first - 1


@inlined
def _vote(knn: KnnBuffers, count: int, sharp: Floats, broad: Floats) -> None:
    for rank in range(count):
        closeness = (knn.nearest[0] + _MIN_SQUARE) / (knn.nearest[rank] + _MIN_SQUARE)
        sharp[knn.labels[rank]] += closeness**3 / (rank + 1)
        broad[knn.labels[rank]] += 1 / math.sqrt(rank + 1)
