"""Removing many points at once, evenly over the space that they fill."""

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper
from driftlab.jit.reductions import argmax
from driftlab.learners.neighbours.search import Points, distance, keep_only


@allocating
def remove_oldest(points: Points, count: int, leaf_size: int) -> None:
    """Remove `count` points, spread evenly over space.

    The points are halved into regions of at most `leaf_size`. Each region loses a proportional
    number of its oldest points.
    """
    size = points.size[0]
    slots, keep = np.arange(size), np.ones(size, np.bool_)
    keys = np.zeros(size)
    ends = np.empty(64, np.int64)  # a stack: the ends of the regions that are still to be done
    start, depth, ends[0] = 0, 0, size
    while depth >= 0:
        end = ends[depth]
        region = slots[start:end]
        keys[: len(region)] = 0
        _sort(points, region, keys)
        if len(region) > leaf_size:
            _project_on_pivots(points, region, keys)
            _sort(points, region, keys)
            depth += 1
            ends[depth] = start + len(region) // 2
        else:
            for slot in region[: count * end // size - count * start // size]:
                keep[slot] = False
            start, depth = end, depth - 1
    keep_only(points, np.flatnonzero(keep))


@helper
def _project_on_pivots(points: Points, region: Ints, keys: Floats) -> None:
    """Fill `keys` with the difference of each point's distances to two pivots.

    The first pivot is the point farthest from the oldest point, and the second is the point
    farthest from the first.
    """
    pivot = region[0]
    for _ in range(2):
        for n, slot in enumerate(region):
            keys[n] = np.sqrt(distance(points, slot, points.values[pivot]))
        pivot = region[argmax(keys, len(region))]
    for n, slot in enumerate(region):
        keys[n] -= np.sqrt(distance(points, slot, points.values[pivot]))


@helper
def _sort(points: Points, slots: Ints, keys: Floats) -> None:
    """Shell sort by key, then oldest first. NumPy's sorts take seconds to compile."""
    step = len(slots)
    while step > 1:
        step = max(5 * step // 11, 1)
        for first in range(step, len(slots)):
            at, slot, key = first, slots[first], (keys[first], points.arrivals[slots[first]])
            while at >= step and key < (keys[at - step], points.arrivals[slots[at - step]]):
                slots[at], keys[at] = slots[at - step], keys[at - step]
                at -= step
            slots[at], keys[at] = slot, key[0]
