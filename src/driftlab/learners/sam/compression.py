"""Halving the long-term memory: each class's points give way to the centres of k-means++."""

import math

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import allocating, helper
from driftlab.jit.java_random import below, uniform
from driftlab.jit.reductions import sum_of
from driftlab.learners.sam.memory import Memory, append, fetch, measure

_MOST_ROUNDS = 1000  # rounding could keep two assignments alternating


@allocating
def compress(memory: Memory, spare: Memory, classes: int, random: int) -> int:
    """`spare` is scratch space. Returns the generator's next state."""
    features, size = len(memory.columns), memory.size[0]
    row, centres, labels = np.empty(features), np.empty((size, features)), np.empty(size, np.int32)
    made = 0
    for label in range(classes):
        # MOA takes the points in reverse, and sums the first feature last.
        spare.size[0] = 0
        for place in range(size - 1, -1, -1):
            if memory.labels[place] == label:
                for j in range(features):
                    row[j] = memory.columns[(j + 1) % features, place]
                append(spare, row, label)
        if spare.size[0]:
            own = centres[made : made + max(spare.size[0] // 2, 1)]
            random = _seed(spare, own, random)
            _iterate(spare, own)
            labels[made : made + len(own)] = label
            made += len(own)
    memory.size[0] = 0
    for at in range(made):
        for j in range(features):
            row[(j + 1) % features] = centres[at, j]
        append(memory, row, labels[at])
    return random


@allocating
def _seed(points: Memory, centres: Floats, random: int) -> int:
    count = points.size[0]
    closest = np.empty(count)
    closest[:] = math.inf
    random, first = below(random, count)
    fetch(points, first, centres[0])
    for made in range(1, len(centres)):
        measure(points, centres[made - 1], count)
        for at in range(count):
            closest[at] = min(closest[at], points.squares[at])
        chosen, total = 0, sum_of(closest, count)
        if total > 0:
            random, share = uniform(random)
            chosen = _first_beyond(closest, total * share)
        fetch(points, chosen, centres[made])
    return random


@helper
def _first_beyond(weights: Floats, threshold: float) -> int:
    running = 0.0
    for at in range(len(weights)):
        running += weights[at]
        if running > threshold:
            return at
    return len(weights) - 1


@allocating
def _iterate(points: Memory, centres: Floats) -> None:
    count, squares = points.size[0], points.squares
    closest, owners = np.empty(count), np.zeros(count, np.int64)
    sums, sizes = np.empty(len(centres)), np.empty(len(centres))
    for _ in range(_MOST_ROUNDS):
        closest[:] = math.inf
        for centre in range(len(centres)):
            measure(points, centres[centre], count)
            for at in range(count):
                distance = math.sqrt(squares[at])
                owners[at] = centre if distance < closest[at] else owners[at]
                closest[at] = min(closest[at], distance)
        sizes[:], moved = 0, False
        for at in range(count):
            sizes[owners[at]] += 1
        for j in range(centres.shape[1]):
            sums[:] = 0
            for at in range(count):
                sums[owners[at]] += points.columns[j, at]
            for centre in range(len(centres)):
                if sizes[centre] and sums[centre] / sizes[centre] != centres[centre, j]:
                    centres[centre, j], moved = sums[centre] / sizes[centre], True
        if not moved:
            return
