"""Choosing the short-term memory's size: the whole, its newer half, that one's newer half, ...

A candidate's record says which of its points its earlier points predict. When a point arrives we
note, for every possible start of a candidate, whether it would be predicted, so that no record
ever needs a distance again. The record of a point is found by its place in the memory.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints
from driftlab.jit.decorators import helper, inlined
from driftlab.learners.sam.memory import Memory, Nearest, next_entering, vote

LEAST_SIZE = 50
MOST_CANDIDATES = 12

ABSENT = -1  # in place of a record's start


class Records(NamedTuple):
    # Points x bytes. Bit n says whether the n + 1 points before it predict the point.
    outcomes: np.ndarray
    # For each candidate.
    starts: Ints
    ends: Ints
    hit_counts: Ints
    hits: Flags  # candidates x points


def new_records(capacity: int) -> Records:
    return Records(
        np.zeros((capacity, capacity // 8 + 1), np.uint8),
        np.full(MOST_CANDIDATES, ABSENT),
        np.zeros(MOST_CANDIDATES, np.int64),
        np.zeros(MOST_CANDIDATES, np.int64),
        np.zeros((MOST_CANDIDATES, capacity), bool),
    )


@helper
def note_outcomes(
    records: Records, memory: Memory, place: int, label: int, nearest: Nearest, votes: Floats
) -> None:
    """For the point that was last measured, and has or will have that place. Fills `nearest`."""
    bits, hit, latest = records.outcomes[place], False, place
    bits[:], nearest.distances[:] = 0, math.inf
    while latest >= 0:
        entering = next_entering(memory, nearest, latest)
        if hit:
            _set_bits(bits, place - 1 - latest, place - 1 - entering)
        latest, hit = entering, vote(nearest, votes) == label


@helper
def best_size(records: Records, size: int, k: int) -> tuple[int, int]:
    """The candidate with the least error, and its size."""
    if size < 2 * LEAST_SIZE:
        return 0, size
    whole = least = _error(records, 0, 0, size, k)
    best, candidate = 0, 0
    while size >> candidate >= 2 * LEAST_SIZE:
        candidate += 1
        start = size - (size >> candidate)
        error = _error(records, candidate, start, size, k)
        if error < whole:  # a patched record only suggests it
            records.starts[candidate] = ABSENT
            error = _error(records, candidate, start, size, k)
        if error < least:
            best, least = candidate, error
    return best, size >> best


@helper
def drop_oldest(records: Records, count: int, size: int, candidates: int) -> None:
    """So many of the `size` points leave, and with them the records of so many candidates."""
    outcomes, starts, ends, hit_counts, hits = records
    for place in range(size - count):
        for byte in range(place // 8 + 1):
            outcomes[place, byte] = outcomes[place + count, byte]
    for to in range(MOST_CANDIDATES):
        old = to + candidates
        if old >= MOST_CANDIDATES or starts[old] == ABSENT:
            starts[to] = ABSENT
            continue
        starts[to], ends[to], hit_counts[to] = (
            starts[old] - count,
            ends[old] - count,
            hit_counts[old],
        )
        for place in range(starts[to], ends[to]):
            hits[to, place] = hits[old, place + count]


@helper
def _error(records: Records, candidate: int, start: int, size: int, k: int) -> float:
    """An entry stays as it was made, though the candidate's start moves on."""
    outcomes, starts, ends, hit_counts, hits = records
    if starts[candidate] == ABSENT:
        starts[candidate], ends[candidate], hit_counts[candidate] = start, start + k, 0
    for place in range(starts[candidate] + k, start + k):
        hit_counts[candidate] -= hits[candidate, place]
    for place in range(ends[candidate], size):
        bit = place - 1 - start
        hits[candidate, place] = outcomes[place, bit >> 3] >> (bit & 7) & 1
        hit_counts[candidate] += hits[candidate, place]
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
