"""SAM-kNN's main loop: which memory predicts, and how points move between the memories.

STM is the short-term memory and LTM the long-term memory. Three models vote: the STM, the LTM, and
both combined.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Flags, Floats, Ints
from driftlab._utils.errors import UserError
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, kernel
from driftlab.jit.java_random import seeded
from driftlab.jit.reductions import argmax, copy_into
from driftlab.learners.base import Block, Learner
from driftlab.learners.sam.compression import compress
from driftlab.learners.sam.memory import (
    Memory,
    Nearest,
    append,
    clean,
    compute_distances,
    delete,
    find_nearest,
    insert_neighbour,
    integer_norm,
    new_memory,
    new_nearest,
    read_point,
    vote,
)
from driftlab.learners.sam.scaling import Scaler, scale_diagnostics
from driftlab.learners.sam.sizing import (
    ABSENT,
    MAX_CANDIDATES,
    MIN_SIZE,
    SizeHistory,
    best_size,
    drop_oldest,
    new_size_history,
    record_outcomes,
)
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

LTM_FRACTION = 0.4

_STM, _LTM, _COMBINED = range(3)


class SamSettings(Settings):
    k: int = Field(default=5, ge=1, lt=MIN_SIZE)
    """The number of neighbours, weighted by inverse distance."""
    scaling: Literal["none", "robust", "running"] = "none"
    """none is MOA's. The others scale each row as it arrives, by the ranges that `knn` uses."""
    capacity: int = Field(default=5000, ge=2 * MIN_SIZE, le=50_000)
    """Points in both memories together."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the k-means that compresses the long-term memory."""


class SamState(NamedTuple):
    capacity: int
    stm: Memory
    ltm: Memory
    history: SizeHistory
    correct: Flags  # STM points x 3: whether each model predicted the point correctly
    scores: Ints  # each model's number of correct predictions
    random: Ints
    # Scratch space.
    scratch: Memory
    stm_nearest: Nearest
    ltm_nearest: Nearest
    combined_nearest: Nearest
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
        if classes > int(LTM_FRACTION * capacity):  # compression keeps a point of each
            raise UserError(f"{classes} classes need a capacity of {3 * classes} or more")
        slots, scaling = capacity + 1, self.settings.scaling
        self._scaler = None if scaling == "none" else Scaler(schema, scaling)
        self._sam = SamState(
            capacity,
            new_memory(features, slots),
            new_memory(features, slots),
            new_size_history(slots),
            np.zeros((slots, 3), bool),
            np.zeros(3, np.int64),
            np.array([seeded(self.settings.seed)]),
            new_memory(features, slots),
            new_nearest(self.settings.k),
            new_nearest(self.settings.k),
            new_nearest(self.settings.k),
            np.zeros((3, classes)),
            np.zeros(features),
        )

    def diagnostics(self) -> list[str]:
        return [] if self._scaler else scale_diagnostics(self.schema)

    def state(self) -> State:
        sam, history, size = self._sam, self._sam.history, self._sam.stm.size[0]
        memories = {
            name: {"rows": m.columns[:, : m.size[0]].T, "labels": m.labels[: m.size[0]]}
            for name, m in (("short", sam.stm), ("long", sam.ltm))
        }
        present, indices = history.starts != ABSENT, np.arange(size)
        ends = history.ends * present
        covered = (history.starts[:, None] + self.settings.k <= indices) & (indices < ends[:, None])
        return memories | {
            "right": sam.correct[:size],
            "random": sam.random[0],
            "starts": history.starts,
            "ends": ends,
            "hits": history.hits[:, :size] & covered,
            "scaler": self._scaler.state() if self._scaler else {},
        }

    def restore(self, saved: SavedState) -> None:
        sam, history = self._sam, self._sam.history
        for name, memory in (("short", sam.stm), ("long", sam.ltm)):
            part = saved.part(name)
            rows = part.floats("rows", "n", "features", within=(-2e100, 2e100))
            memory.size[0] = len(rows)
            require(sam.stm.size[0] + sam.ltm.size[0] <= sam.capacity, "rows")
            memory.columns[:, : len(rows)] = rows.T
            memory.labels[: len(rows)] = part.labels("labels", "n")
        size = int(sam.stm.size[0])
        sam.correct[:size] = saved.flags("right", size, 3)
        sam.scores[:] = sam.correct[:size].sum(axis=0)
        sam.random[0] = saved.integer("random", below=1 << 48)
        history.starts[:] = saved.integers("starts", MAX_CANDIDATES, low=ABSENT)
        history.ends[:] = saved.integers("ends", MAX_CANDIDATES, below=size + 1)
        fitting = history.starts == history.ends - (history.ends >> np.arange(MAX_CANDIDATES))
        spans = history.ends - history.starts >= MIN_SIZE
        require(((history.starts == ABSENT) | (fitting & spans)).all(), "starts")
        history.hits[:, :size] = saved.flags("hits", MAX_CANDIDATES, size)
        history.hit_counts[:] = history.hits.sum(axis=1)
        _rebuild_derived(sam)
        if self._scaler:
            self._scaler.restore(saved.part("scaler"))

    def _run(self, block: Block) -> None:
        _test_then_train(self._sam, self._scaler.scaled(block) if self._scaler else block)


@kernel
def _rebuild_derived(sam: SamState) -> None:
    """Recompute the norms and outcomes, which are derived from the points and not saved."""
    for memory in (sam.stm, sam.ltm):
        for index in range(memory.size[0]):
            read_point(memory, index, sam.point)
            memory.norms[index] = integer_norm(sam.point)
    for index in range(sam.stm.size[0]):
        label = read_point(sam.stm, index, sam.point)
        compute_distances(sam.stm, sam.point, index)
        record_outcomes(sam.history, sam.stm, index, label, sam.stm_nearest, sam.votes[_STM])


@kernel
def _test_then_train(sam: SamState, block: Block) -> None:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    for i in range(len(rows)):
        _predict(sam, queries[i], labels[i])
        chosen = sam.votes[argmax(sam.scores, 3)]
        predictions[i] = argmax(chosen, len(chosen))
        if len(votes):
            copy_into(votes[i], chosen, len(chosen))
        if labels[i] != NO_LABEL:
            if delayed:
                _predict(sam, rows[i], labels[i])
            alarms[i] = _learn(sam, rows[i], labels[i])


@helper
def _predict(sam: SamState, row: Floats, label: int) -> None:
    """Find the row's neighbours, and fill the three models' votes.

    The label does not affect the votes. It is used only to record outcomes for `_learn`.
    """
    stm, ltm, combined = sam.stm_nearest, sam.ltm_nearest, sam.combined_nearest
    compute_distances(sam.stm, row, sam.stm.size[0])
    record_outcomes(sam.history, sam.stm, sam.stm.size[0], label, stm, sam.votes[_STM])
    compute_distances(sam.ltm, row, sam.ltm.size[0])
    find_nearest(sam.ltm, ltm)
    vote(ltm, sam.votes[_LTM])
    for at in range(len(combined.labels)):
        combined.distances[at], combined.labels[at] = ltm.distances[at], ltm.labels[at]
    for at in range(len(combined.labels) - 1, -1, -1):
        if stm.distances[at] <= combined.distances[-1]:
            insert_neighbour(combined, stm.distances[at], at, stm.labels[at])
    vote(combined, sam.votes[_COMBINED])


@allocating
def _learn(sam: SamState, row: Floats, label: int) -> bool:
    """Learn the row that was last passed to `_predict`. Returns whether the STM was shortened."""
    stm, ltm, k = sam.stm, sam.ltm, len(sam.stm_nearest.labels)
    for model in range(3):
        sam.correct[stm.size[0], model] = argmax(sam.votes[model], sam.votes.shape[1]) == label
        sam.scores[model] += sam.correct[stm.size[0], model]
    append(stm, row, label)

    if stm.size[0] + ltm.size[0] > sam.capacity:
        move_count = int(LTM_FRACTION * sam.capacity) - ltm.size[0] + 1
        if move_count > 0:
            _move_oldest(sam, ltm, move_count, MAX_CANDIDATES)
        sam.random[0] = compress(ltm, sam.scratch, sam.votes.shape[1], sam.random[0])
        _clean_against(sam, ltm, stm.size[0] - 1)
    elif stm.size[0] > k:
        clean(ltm, sam.ltm_nearest, sam.stm_nearest, label)

    candidate, size = best_size(sam.history, stm.size[0], k)
    if candidate:
        sam.scratch.size[0] = 0
        _move_oldest(sam, sam.scratch, stm.size[0] - size, candidate)
        for index in range(size):
            _clean_against(sam, sam.scratch, index)
        for index in range(sam.scratch.size[0]):
            append(ltm, sam.point, read_point(sam.scratch, index, sam.point))
    return candidate > 0


@helper
def _move_oldest(sam: SamState, target: Memory, count: int, candidates: int) -> None:
    size = sam.stm.size[0]
    for index in range(count):
        append(target, sam.point, read_point(sam.stm, index, sam.point))
    delete(sam.stm, 0, count)
    drop_oldest(sam.history, count, size, candidates)
    sam.scores[:] = 0
    for index in range(size - count):
        for model in range(3):
            sam.correct[index, model] = sam.correct[index + count, model]
            sam.scores[model] += sam.correct[index, model]


@helper
def _clean_against(sam: SamState, memory: Memory, index: int) -> None:
    """Clean `memory` with respect to the STM point at `index`."""
    label = read_point(sam.stm, index, sam.point)
    compute_distances(sam.stm, sam.point, sam.stm.size[0])
    sam.stm.squared_distances[index] = np.nan  # it is not its own neighbour
    find_nearest(sam.stm, sam.stm_nearest)
    compute_distances(memory, sam.point, memory.size[0])
    find_nearest(memory, sam.ltm_nearest)
    clean(memory, sam.ltm_nearest, sam.stm_nearest, label)
