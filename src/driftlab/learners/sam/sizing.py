"""Chooses the short-term memory's size among candidates: all of it, the newer half, and so on.

Each candidate has a history: which of its points were predicted correctly by its earlier points.
When a point arrives, we record for every possible start of a candidate whether the point is
predicted correctly, so no distance is ever computed again. Histories are indexed by position in the
memory.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints
from driftlab.jit.decorators import helper, inlined
from driftlab.learners.sam.memory import Memory, Nearest, insert_next_neighbour, vote

MIN_SIZE = 50
MAX_CANDIDATES = 12

ABSENT = -1  # the start of a candidate that has no history


class SizeHistory(NamedTuple):
    # Points x bytes. Bit n says whether the n + 1 preceding points predict the point correctly.
    outcomes: np.ndarray
    # For each candidate.
    starts: Ints
    ends: Ints
    hit_counts: Ints
    hits: Flags  # candidates x points


def new_size_history(capacity: int) -> SizeHistory:
    return SizeHistory(
        np.zeros((capacity, capacity // 8 + 1), np.uint8),
        np.full(MAX_CANDIDATES, ABSENT),
        np.zeros(MAX_CANDIDATES, np.int64),
        np.zeros(MAX_CANDIDATES, np.int64),
        np.zeros((MAX_CANDIDATES, capacity), bool),
    )


@helper
def record_outcomes(
    history: SizeHistory, memory: Memory, index: int, label: int, nearest: Nearest, votes: Floats
) -> None:
    """Record the outcomes of the point at `index`, and fill `nearest` with its neighbours.

    The point must be the one last passed to `compute_distances`. It need not be stored yet.
    """
    bits, hit, latest = history.outcomes[index], False, index
    bits[:], nearest.distances[:] = 0, math.inf
    while latest >= 0:
        inserted = insert_next_neighbour(memory, nearest, latest)
        if hit:
            _set_bits(bits, index - 1 - latest, index - 1 - inserted)
        latest, hit = inserted, vote(nearest, votes) == label


@helper
def best_size(history: SizeHistory, size: int, k: int) -> tuple[int, int]:
    """The candidate with the least error, and its size."""
    if size < 2 * MIN_SIZE:
        return 0, size
    full_error = best_error = _candidate_error(history, 0, 0, size, k)
    best, candidate = 0, 0
    while size >> candidate >= 2 * MIN_SIZE:
        candidate += 1
        start = size - (size >> candidate)
        error = _candidate_error(history, candidate, start, size, k)
        if error < full_error:  # an incrementally updated history is approximate, so recompute it
            history.starts[candidate] = ABSENT
            error = _candidate_error(history, candidate, start, size, k)
        if error < best_error:
            best, best_error = candidate, error
    return best, size >> best


@helper
def drop_oldest(history: SizeHistory, count: int, size: int, candidates: int) -> None:
    """Drop the oldest `count` of `size` points, and the histories of the largest `candidates`."""
    outcomes, starts, ends, hit_counts, hits = history
    for index in range(size - count):
        for byte in range(index // 8 + 1):
            outcomes[index, byte] = outcomes[index + count, byte]
    for target in range(MAX_CANDIDATES):
        old = target + candidates
        if old >= MAX_CANDIDATES or starts[old] == ABSENT:
            starts[target] = ABSENT
            continue
        starts[target], ends[target], hit_counts[target] = (
            starts[old] - count,
            ends[old] - count,
            hit_counts[old],
        )
        for index in range(starts[target], ends[target]):
            hits[target, index] = hits[old, index + count]


@helper
def _candidate_error(history: SizeHistory, candidate: int, start: int, size: int, k: int) -> float:
    """A candidate's interleaved test-train error.

    Old entries are not recomputed when the candidate's start moves, so the result is approximate.
    """
    outcomes, starts, ends, hit_counts, hits = history
    if starts[candidate] == ABSENT:
        starts[candidate], ends[candidate], hit_counts[candidate] = start, start + k, 0
    for index in range(starts[candidate] + k, start + k):
        hit_counts[candidate] -= hits[candidate, index]
    for index in range(ends[candidate], size):
        bit = index - 1 - start
        hits[candidate, index] = outcomes[index, bit >> 3] >> (bit & 7) & 1
        hit_counts[candidate] += hits[candidate, index]
    starts[candidate], ends[candidate] = start, size
    return 1 - hit_counts[candidate] / (size - start - k)


@inlined
def _set_bits(bits: np.ndarray, start: int, stop: int) -> None:
    first, last = start >> 3, stop >> 3
    if first == last:
        bits[first] |= (1 << (stop & 7)) - (1 << (start & 7))
        return
    bits[first] |= 256 - (1 << (start & 7))
    bits[first + 1 : last] = 255
    bits[last] |= (1 << (stop & 7)) - 1
