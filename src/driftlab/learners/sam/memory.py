"""An ordered list of labelled points, and the nearest among them.

The learner needs every distance, in order, so the bounded search of `neighbours` would not help.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.reductions import argmax

MIN_DISTANCE = 1e-9

_BLOCK_POINTS = 1024  # so that a block's sums stay in the L1 cache
_MAX_EXACT_INTEGER = 2.0**16
_ROOT_ROUNDING = 1 + 1e-15  # squares with a larger ratio have different square roots


class Memory(NamedTuple):
    size: Ints  # one element
    columns: Floats  # features x points
    labels: Labels
    norms: Floats  # see `integer_norm`
    squared_distances: Floats  # to the row last passed to `compute_distances`


class Nearest(NamedTuple):
    """The k nearest neighbours, nearest first. An unused entry has infinite distance."""

    distances: Floats
    indices: Ints
    labels: Labels


def new_memory(features: int, capacity: int) -> Memory:
    arrays = np.zeros((features, capacity)), np.zeros(capacity, np.int32)
    return Memory(np.zeros(1, np.int64), *arrays, np.zeros(capacity), np.zeros(capacity))


def new_nearest(k: int) -> Nearest:
    return Nearest(np.zeros(k), np.zeros(k, np.int64), np.zeros(k, np.int32))


@helper
def integer_norm(row: Floats) -> float:
    """The squared norm of a row of small integers, which is exact in any order; otherwise NaN."""
    norm = 0.0
    for value in row:
        if abs(value) > _MAX_EXACT_INTEGER or value != math.floor(value):
            return math.nan
        norm += value * value
    return norm


@helper
def append(memory: Memory, row: Floats, label: int) -> None:
    for j in range(len(row)):
        memory.columns[j, memory.size[0]] = row[j]
    memory.labels[memory.size[0]], memory.norms[memory.size[0]] = label, integer_norm(row)
    memory.size[0] += 1


@helper
def read_point(memory: Memory, index: int, row: Floats) -> int:
    """Fill `row` with a point, and return its label."""
    for j in range(len(row)):
        row[j] = memory.columns[j, index]
    return memory.labels[index]


@helper
def delete(memory: Memory, start: int, count: int) -> None:
    size = memory.size[0] = memory.size[0] - count
    for j in range(len(memory.columns)):
        column = memory.columns[j]
        for at in range(start, size):
            column[np.uint64(at)] = column[np.uint64(at + count)]
    for at in range(start, size):
        memory.labels[at], memory.norms[at] = memory.labels[at + count], memory.norms[at + count]


@helper
def compute_distances(memory: Memory, row: Floats, count: int) -> None:
    """Fill the first `count` squared distances. Each is summed in feature order."""
    if _try_sparse_distances(memory, row, count):
        return
    columns, unrolled = memory.columns, len(row) // 4 * 4
    for start in range(0, count, _BLOCK_POINTS):
        span = slice(start, min(start + _BLOCK_POINTS, count))
        sums = memory.squared_distances[span]
        sums[:] = 0
        for j in range(0, unrolled, 4):
            a, b, c, d = (
                columns[j][span],
                columns[j + 1][span],
                columns[j + 2][span],
                columns[j + 3][span],
            )
            p, q, r, s = row[j], row[j + 1], row[j + 2], row[j + 3]
            for i in range(len(sums)):
                sums[i] = (
                    sums[i] + (a[i] - p) ** 2 + (b[i] - q) ** 2 + (c[i] - r) ** 2 + (d[i] - s) ** 2
                )
        for j in range(unrolled, len(row)):
            a, p = columns[j][span], row[j]
            for i in range(len(sums)):
                sums[i] += (a[i] - p) ** 2


@helper
def _try_sparse_distances(memory: Memory, row: Floats, count: int) -> bool:
    """A fast path for sparse integer rows, such as word counts. Returns whether it applied."""
    norm, nonzero, sums = integer_norm(row), 0, memory.squared_distances[:count]
    for value in row:
        nonzero += value != 0
    if math.isnan(norm) or 4 * nonzero > len(row):
        return False
    for i in range(count):
        if math.isnan(memory.norms[i]):
            return False
        sums[i] = memory.norms[i] + norm
    for j in range(len(row)):
        column, twice = memory.columns[j], 2 * row[j]
        for i in range(count if twice else 0):
            sums[i] -= twice * column[i]
    return True


@inlined
def insert_next_neighbour(memory: Memory, nearest: Nearest, before: int) -> int:
    """Scan backwards from `before`, and insert the first point that is among the nearest so far.

    Returns its index, or -1 if there is none. Going backwards lets the earlier of two equally near
    points win.
    """
    distances, squared_distances = nearest.distances, memory.squared_distances
    limit = distances[-1] * distances[-1] * _ROOT_ROUNDING
    for index in range(before - 1, -1, -1):
        if (
            squared_distances[np.uint64(index)] <= limit
            and math.sqrt(squared_distances[index]) <= distances[-1]
        ):
            insert_neighbour(
                nearest, math.sqrt(squared_distances[index]), index, memory.labels[index]
            )
            return index
    return -1


@inlined
def insert_neighbour(nearest: Nearest, distance: float, index: int, label: int) -> None:
    """Insert a neighbour ahead of all that are at least as far. The farthest drops out."""
    distances, indices, labels = nearest
    at = len(distances) - 1
    while at and distances[at - 1] >= distance:
        distances[at], indices[at], labels[at] = distances[at - 1], indices[at - 1], labels[at - 1]
        at -= 1
    distances[at], indices[at], labels[at] = distance, index, label


@helper
def find_nearest(memory: Memory, nearest: Nearest) -> None:
    """Find the nearest points to the row that was last passed to `compute_distances`."""
    nearest.distances[:] = math.inf
    index = memory.size[0]
    while index > 0:
        index = insert_next_neighbour(memory, nearest, index)


@helper
def vote(nearest: Nearest, votes: Floats) -> int:
    votes[:] = 0
    for at in range(len(nearest.distances)):
        if nearest.distances[at] < math.inf:
            votes[nearest.labels[at]] += 1 / max(nearest.distances[at], MIN_DISTANCE)
    return argmax(votes, len(votes))


@helper
def clean(memory: Memory, nearest: Nearest, stm_nearest: Nearest, label: int) -> None:
    """SAM's cleaning: delete a point's neighbours in `memory` that have another label.

    Only those within a radius are deleted: the distance to the point's farthest STM neighbour of
    its own class.
    """
    radius = 0.0
    for at in range(len(stm_nearest.distances)):
        if stm_nearest.labels[at] == label:
            radius = stm_nearest.distances[at]
    indices = nearest.indices
    for at in range(len(indices)):
        if nearest.distances[at] <= radius and nearest.labels[at] != label:
            delete(memory, indices[at], 1)
            for later in range(at + 1, len(indices)):
                indices[later] -= indices[later] > indices[at]
