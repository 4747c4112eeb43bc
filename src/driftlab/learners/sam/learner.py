"""SAM-kNN's loop: which memory answers, and how points pass from one to the other."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Flags, Floats, Ints
from driftlab._utils.errors import UserError
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, kernel
from driftlab.jit.java_random import seeded
from driftlab.jit.reductions import copy_into, first_largest
from driftlab.learners.base import Block, Learner
from driftlab.learners.sam.compression import compress
from driftlab.learners.sam.memory import (
    Memory,
    Nearest,
    append,
    clean,
    delete,
    enter,
    fetch,
    find_nearest,
    measure,
    new_memory,
    new_nearest,
    vote,
    whole_norm,
)
from driftlab.learners.sam.sizing import (
    ABSENT,
    LEAST_SIZE,
    MOST_CANDIDATES,
    Records,
    best_size,
    drop_oldest,
    new_records,
    note_outcomes,
)
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

LONG_TERM_SHARE = 0.4

_SHORT, _LONG, _BOTH = range(3)


class SamSettings(Settings):
    k: int = Field(default=5, ge=1, lt=LEAST_SIZE)
    """Neighbours that vote, each with the inverse of its distance. Features are not scaled."""
    capacity: int = Field(default=5000, ge=2 * LEAST_SIZE, le=50_000)
    """Points in both memories together."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the k-means that compresses the long-term memory."""


class Sam(NamedTuple):
    capacity: int
    short: Memory
    long: Memory
    records: Records
    right: Flags  # short-term points x 3: whether each way of answering was right on its row
    scores: Ints  # the sums of those
    random: Ints
    # Scratch space.
    spare: Memory
    in_short: Nearest
    in_long: Nearest
    in_both: Nearest
    votes: Floats  # 3 x classes
    point: Floats


class SamKnn(Learner):
    """kNN with a self-adjusting memory (Losing, Hammer and Wersing, 2016), as MOA's SAMkNN."""

    settings_class = SamSettings
    settings: SamSettings
    untrained_prediction = 0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        features, classes, capacity = (
            len(schema.features),
            len(schema.classes),
            self.settings.capacity,
        )
        if classes > int(LONG_TERM_SHARE * capacity):  # compression keeps a point of each
            raise UserError(f"{classes} classes need a capacity of {3 * classes} or more")
        room = capacity + 1
        self._sam = Sam(
            capacity,
            new_memory(features, room),
            new_memory(features, room),
            new_records(room),
            np.zeros((room, 3), bool),
            np.zeros(3, np.int64),
            np.array([seeded(self.settings.seed)]),
            new_memory(features, room),
            new_nearest(self.settings.k),
            new_nearest(self.settings.k),
            new_nearest(self.settings.k),
            np.zeros((3, classes)),
            np.zeros(features),
        )

    def state(self) -> State:
        sam, records, size = self._sam, self._sam.records, self._sam.short.size[0]
        memories = {
            name: {"rows": m.columns[:, : m.size[0]].T, "labels": m.labels[: m.size[0]]}
            for name, m in (("short", sam.short), ("long", sam.long))
        }
        present, places = records.starts != ABSENT, np.arange(size)
        ends = records.ends * present
        covered = (records.starts[:, None] + self.settings.k <= places) & (places < ends[:, None])
        return memories | {
            "right": sam.right[:size],
            "random": sam.random[0],
            "starts": records.starts,
            "ends": ends,
            "hits": records.hits[:, :size] & covered,
        }

    def restore(self, saved: SavedState) -> None:
        sam, records = self._sam, self._sam.records
        for name, memory in (("short", sam.short), ("long", sam.long)):
            part = saved.part(name)
            rows = part.floats("rows", "n", "features", within=(-2e100, 2e100))
            memory.size[0] = len(rows)
            require(sam.short.size[0] + sam.long.size[0] <= sam.capacity, "rows")
            memory.columns[:, : len(rows)] = rows.T
            memory.labels[: len(rows)] = part.labels("labels", "n")
        size = int(sam.short.size[0])
        sam.right[:size] = saved.flags("right", size, 3)
        sam.scores[:] = sam.right[:size].sum(axis=0)
        sam.random[0] = saved.integer("random", below=1 << 48)
        records.starts[:] = saved.integers("starts", MOST_CANDIDATES, low=ABSENT)
        records.ends[:] = saved.integers("ends", MOST_CANDIDATES, below=size + 1)
        fitting = records.starts == records.ends - (records.ends >> np.arange(MOST_CANDIDATES))
        spans = records.ends - records.starts >= LEAST_SIZE
        require(((records.starts == ABSENT) | (fitting & spans)).all(), "starts")
        records.hits[:, :size] = saved.flags("hits", MOST_CANDIDATES, size)
        records.hit_counts[:] = records.hits.sum(axis=1)
        _renew(sam)

    def _run(self, block: Block) -> None:
        _follow(self._sam, block)


@kernel
def _renew(sam: Sam) -> None:
    """Rebuild what follows from the two memories' points."""
    for memory in (sam.short, sam.long):
        for place in range(memory.size[0]):
            fetch(memory, place, sam.point)
            memory.norms[place] = whole_norm(sam.point)
    for place in range(sam.short.size[0]):
        label = fetch(sam.short, place, sam.point)
        measure(sam.short, sam.point, place)
        note_outcomes(sam.records, sam.short, place, label, sam.in_short, sam.votes[_SHORT])


@kernel
def _follow(sam: Sam, block: Block) -> None:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    for i in range(len(rows)):
        _consult(sam, queries[i], labels[i])
        chosen = sam.votes[first_largest(sam.scores, 3)]
        predictions[i] = first_largest(chosen, len(chosen))
        if len(votes):
            copy_into(votes[i], chosen, len(chosen))
        if labels[i] != NO_LABEL:
            if delayed:
                _consult(sam, rows[i], labels[i])
            alarms[i] = _learn(sam, rows[i], labels[i])


@helper
def _consult(sam: Sam, row: Floats, label: int) -> None:
    """Find the row's nearest, and fill the three votes. The label only prepares for learning."""
    short, long, both = sam.in_short, sam.in_long, sam.in_both
    measure(sam.short, row, sam.short.size[0])
    note_outcomes(sam.records, sam.short, sam.short.size[0], label, short, sam.votes[_SHORT])
    measure(sam.long, row, sam.long.size[0])
    find_nearest(sam.long, long)
    vote(long, sam.votes[_LONG])
    for at in range(len(both.labels)):
        both.distances[at], both.labels[at] = long.distances[at], long.labels[at]
    for at in range(len(both.labels) - 1, -1, -1):
        if short.distances[at] <= both.distances[-1]:
            enter(both, short.distances[at], at, short.labels[at])
    vote(both, sam.votes[_BOTH])


@allocating
def _learn(sam: Sam, row: Floats, label: int) -> bool:
    """The row was the last to be consulted on. Returns whether the short-term memory was cut."""
    short, long, k = sam.short, sam.long, len(sam.in_short.labels)
    for way in range(3):
        sam.right[short.size[0], way] = first_largest(sam.votes[way], sam.votes.shape[1]) == label
        sam.scores[way] += sam.right[short.size[0], way]
    append(short, row, label)

    if short.size[0] + long.size[0] > sam.capacity:
        moving = int(LONG_TERM_SHARE * sam.capacity) - long.size[0] + 1
        if moving > 0:
            _move_oldest(sam, long, moving, MOST_CANDIDATES)
        sam.random[0] = compress(long, sam.spare, sam.votes.shape[1], sam.random[0])
        _clean_against(sam, long, short.size[0] - 1)
    elif short.size[0] > k:
        clean(long, sam.in_long, sam.in_short, label)

    candidate, size = best_size(sam.records, short.size[0], k)
    if candidate:
        sam.spare.size[0] = 0
        _move_oldest(sam, sam.spare, short.size[0] - size, candidate)
        for place in range(size):
            _clean_against(sam, sam.spare, place)
        for place in range(sam.spare.size[0]):
            append(long, sam.point, fetch(sam.spare, place, sam.point))
    return candidate > 0


@helper
def _move_oldest(sam: Sam, to: Memory, count: int, candidates: int) -> None:
    size = sam.short.size[0]
    for place in range(count):
        append(to, sam.point, fetch(sam.short, place, sam.point))
    delete(sam.short, 0, count)
    drop_oldest(sam.records, count, size, candidates)
    sam.scores[:] = 0
    for place in range(size - count):
        for way in range(3):
            sam.right[place, way] = sam.right[place + count, way]
            sam.scores[way] += sam.right[place, way]


@helper
def _clean_against(sam: Sam, memory: Memory, place: int) -> None:
    """Against the short-term point at that place."""
    label = fetch(sam.short, place, sam.point)
    measure(sam.short, sam.point, sam.short.size[0])
    sam.short.squares[place] = np.nan  # it is not its own neighbour
    find_nearest(sam.short, sam.in_short)
    measure(memory, sam.point, memory.size[0])
    find_nearest(memory, sam.in_long)
    clean(memory, sam.in_long, sam.in_short, label)
