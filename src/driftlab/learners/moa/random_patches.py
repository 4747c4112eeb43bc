"""Streaming random patches. A new patch shifts all later draws, so the members keep in step."""

from itertools import combinations, cycle, islice
from math import comb
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Ints
from driftlab.detectors import adwin
from driftlab.jit.decorators import helper, kernel
from driftlab.jit.java_random import poisson, seeded, take_out
from driftlab.jit.reductions import copy_into, first_largest
from driftlab.learners.base import Block, Learner
from driftlab.learners.moa.base import forest_doubts
from driftlab.learners.moa.forest import Forest, grown, has_room
from driftlab.learners.moa.members import (
    ANOTHER_TREE,
    ITSELF,
    MEAN_WEIGHT,
    NOTHING,
    Members,
    MemberSettings,
    cast_vote,
    members_state,
    new_members,
    nodes_for_a_row,
    rounded_share,
    saved_members,
)
from driftlab.learners.moa.tree import (
    Answer,
    label_for,
    leaf_for,
    predict,
    replant,
    train_leaf,
    unvoted,
)
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

WARNING_DELTA, DRIFT_DELTA = 1e-4, 1e-5
MOST_LISTED_FEATURES = 20  # up to here the first patches are drawn from all that there are


class RandomPatches(Learner):
    """Streaming random patches (Gomes, Read and Bifet, 2019), as MOA's StreamingRandomPatches."""

    settings_class = MemberSettings
    settings: MemberSettings
    untrained_prediction = 0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        features, count = len(schema.features), self.settings.members
        rules = self.settings.rules_for(max(rounded_share(features), 2), features)
        self._forest, self._members = new_members(schema, rules, count)
        self._random = np.array([seeded(self.settings.seed)])
        size = rules.subset_size
        self._patches = np.zeros((2 * count, size), np.int64)  # of each head's tree
        if size:
            pool, listed = np.zeros((count, size), np.int64), features <= MOST_LISTED_FEATURES
            if listed:
                subsets = cycle(combinations(range(features), size))
                pool = np.array(list(islice(subsets, max(comb(features, size), count))))
            _deal(pool, listed, self._patches, self._members.features, self._random)

    def diagnostics(self) -> list[str]:
        return forest_doubts(self.schema, [self._forest])

    def state(self) -> State:
        own = {"random": self._random[0], "patches": self._patches}
        return members_state(self._forest, self._members) | own

    def restore(self, saved: SavedState) -> None:
        rules, count = self._forest.rules, self.settings.members
        self._forest, self._members = saved_members(saved, self.schema, rules, count)
        self._random[0] = saved.integer("random", below=1 << 48)
        features = len(self.schema.features)
        self._patches = saved.integers("patches", *self._patches.shape, below=features)

    def _run(self, block: Block) -> None:
        start = 0
        while start < len(block.rows):
            arrays = (self._members, self._patches, self._random)
            done, nodes, observers = _follow(self._forest, *arrays, block.part(start))
            self._forest = grown(self._forest, nodes, observers)
            start += done


@kernel
def _deal(pool: Ints, listed: bool, patches: Ints, features: Ints, random: Ints) -> None:
    for at in range(0 if listed else len(pool)):
        _draw_patch(pool[at], features, random)
    order = np.arange(len(pool))
    random[0] = take_out(random[0], order, len(patches) // 2)
    for member in range(len(patches) // 2):
        copy_into(patches[2 * member], pool[order[-1 - member]], pool.shape[1])


@kernel
def _follow(
    forest: Forest, members: Members, patches: Ints, random: Ints, block: Block
) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    count, totals = len(members.records), np.empty(len(forest.votes))
    nodes = count * nodes_for_a_row(forest)
    for i in range(len(rows)):
        if not has_room(forest, nodes, 2 * count):
            return i, nodes, 2 * count
        row, label, totals[:] = rows[i], labels[i], 0
        for at in range(count):
            member = members.records[at]
            answer = cast_vote(forest, member, queries[i], totals)
            if label == NO_LABEL:
                continue
            if delayed:
                answer = predict(forest, member.head, row)
            member.seen += 1
            member.correct += answer.label == label
            random[0], weight = poisson(random[0], MEAN_WEIGHT)
            if not weight:
                continue
            _train(forest, patches[member.head], answer, row, label, weight)
            wrong = label_for(forest, answer.end, row) != label
            if member.background:
                head = member.head if member.background == ITSELF else member.head ^ 1
                _train(forest, patches[head], unvoted(forest, head, row), row, label, weight)
            warned = adwin.rises(members.warnings[at], wrong, WARNING_DELTA)
            drifted = adwin.rises(members.drifts[at], wrong, DRIFT_DELTA)
            if warned or drifted:
                _react(forest, members, patches, random, at, warned, drifted)
                alarms[i] |= drifted
        predictions[i] = first_largest(totals, len(totals))
        if len(votes):
            copy_into(votes[i], totals, len(totals))
    return len(rows), 0, 0


@helper
def _train(
    forest: Forest, patch: Ints, answer: Answer, row: Floats, label: int, weight: int
) -> None:
    leaf = leaf_for(forest, answer.end, row)
    if not forest.nodes[leaf].observed:
        copy_into(forest.subsets[leaf], patch, len(patch))
    train_leaf(forest, leaf, answer.bayes_label, row, label, float(weight))


@helper
def _react(
    forest: Forest,
    members: Members,
    patches: Ints,
    random: Ints,
    at: int,
    warned: bool,
    drifted: bool,
) -> None:
    member = members.records[at]
    if warned:
        replant(forest, member.head ^ 1)
        _draw_patch(patches[member.head ^ 1], members.features, random)
        member.background = ANOTHER_TREE
        adwin.reset(members.warnings[at])
    if drifted:
        member.seen = member.correct = 0
    if drifted and member.background != ITSELF:
        replant(forest, member.head)
        adwin.reset(members.drifts[at])
        if member.background == NOTHING:
            _draw_patch(patches[member.head], members.features, random)
        else:
            # MOA forgets to clear the background, so the tree learns each row twice.
            member.head, member.background = member.head ^ 1, ITSELF
            adwin.reset(members.warnings[at])


@helper
def _draw_patch(patch: Ints, features: Ints, random: Ints) -> None:
    if len(patch):
        for j in range(len(features)):
            features[j] = j
        random[0] = take_out(random[0], features, len(features) - len(patch))
        copy_into(patch, features, len(patch))
