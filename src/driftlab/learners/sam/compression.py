"""Halves the long-term memory: each class's points are replaced by k-means++ centres."""

import math

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import allocating, helper
from driftlab.jit.java_random import below, uniform
from driftlab.jit.reductions import sum_of
from driftlab.learners.sam.memory import Memory, append, compute_distances, read_point

_MAX_ITERATIONS = 1000  # rounding could keep two assignments alternating


@allocating
def compress(memory: Memory, scratch: Memory, classes: int, random: int) -> int:
    """Compress `memory` in place, using `scratch`. Returns the next random state."""
    features, size = len(memory.columns), memory.size[0]
    row, centres, labels = np.empty(features), np.empty((size, features)), np.empty(size, np.int32)
    centre_count = 0
    for label in range(classes):
        # MOA takes the points in reverse, and sums the first feature last.
        scratch.size[0] = 0
        for index in range(size - 1, -1, -1):
            if memory.labels[index] == label:
                for j in range(features):
                    row[j] = memory.columns[(j + 1) % features, index]
                append(scratch, row, label)
        if scratch.size[0]:
            class_centres = centres[centre_count : centre_count + max(scratch.size[0] // 2, 1)]
            random = _init_centres(scratch, class_centres, random)
            _run_k_means(scratch, class_centres)
            labels[centre_count : centre_count + len(class_centres)] = label
            centre_count += len(class_centres)
    memory.size[0] = 0
    for at in range(centre_count):
        for j in range(features):
            row[(j + 1) % features] = centres[at, j]
        append(memory, row, labels[at])
    return random


@allocating
def _init_centres(points: Memory, centres: Floats, random: int) -> int:
    count = points.size[0]
    closest = np.empty(count)
    closest[:] = math.inf
    random, first = below(random, count)
    read_point(points, first, centres[0])
    for centre_count in range(1, len(centres)):
        compute_distances(points, centres[centre_count - 1], count)
        for at in range(count):
            closest[at] = min(closest[at], points.squared_distances[at])
        chosen, total = 0, sum_of(closest, count)
        if total > 0:
            random, draw = uniform(random)
            chosen = _first_cumulative_above(closest, total * draw)
        read_point(points, chosen, centres[centre_count])
    return random


@helper
def _first_cumulative_above(weights: Floats, threshold: float) -> int:
    running = 0.0
    for at in range(len(weights)):
        running += weights[at]
        if running > threshold:
            return at
    return len(weights) - 1


@allocating
def _run_k_means(points: Memory, centres: Floats) -> None:
    count, squared_distances = points.size[0], points.squared_distances
    closest, assignments = np.empty(count), np.zeros(count, np.int64)
    sums, sizes = np.empty(len(centres)), np.empty(len(centres))
    for _ in range(_MAX_ITERATIONS):
        closest[:] = math.inf
        for centre in range(len(centres)):
            compute_distances(points, centres[centre], count)
            for at in range(count):
                distance = math.sqrt(squared_distances[at])
                assignments[at] = centre if distance < closest[at] else assignments[at]
                closest[at] = min(closest[at], distance)
        sizes[:], moved = 0, False
        for at in range(count):
            sizes[assignments[at]] += 1
        for j in range(centres.shape[1]):
            sums[:] = 0
            for at in range(count):
                sums[assignments[at]] += points.columns[j, at]
            for centre in range(len(centres)):
                if sizes[centre] and sums[centre] / sizes[centre] != centres[centre, j]:
                    centres[centre, j], moved = sums[centre] / sizes[centre], True
        if not moved:
            return
