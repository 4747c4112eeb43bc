"""The adaptive random forest. Given their weights, its members are independent of each other."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Flags, Floats, Ints, Labels
from driftlab.detectors import adwin
from driftlab.jit.decorators import helper, kernel
from driftlab.jit.java_random import poisson, seeded, take_out
from driftlab.jit.reductions import copy_into, first_largest
from driftlab.learners.base import Block, Learner
from driftlab.learners.moa.base import forest_doubts
from driftlab.learners.moa.forest import Forest, grown, has_room
from driftlab.learners.moa.members import (
    ANOTHER_TREE,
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
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

WARNING_DELTA, DRIFT_DELTA = 1e-2, 1e-3

# Every tree starts the same generator, whatever the ensemble's seed.
_TREE_RANDOM = seeded(1)
_MOST_VOTES = 2_000_000  # members x rows x classes, that wait to be added up in order
_LEAST_SHARED_ROWS = 8  # fewer are done sooner than a thread starts


class ForestSettings(MemberSettings):
    threads: int = Field(default=1, ge=1, le=256)
    """Threads that share the trees. The predictions are the same for any number."""


@dataclass
class _Grove:
    """The members of one thread, with storage of their own."""

    span: slice
    forest: Forest
    members: Members
    randoms: Ints  # of each head's tree

    def run(self, block: Block, weights: np.ndarray, votes: Floats) -> Flags:
        alarms, done = np.zeros(len(block.rows), bool), 0
        own = block._replace(alarms=alarms), weights[self.span], votes[self.span]
        while done < own[1].size:
            done, nodes = _follow(self.forest, self.members, self.randoms, *own, done)
            self.forest = grown(self.forest, nodes, 2)
        return alarms


class RandomForest(Learner):
    """The adaptive random forest (Gomes and others, 2017), as MOA's AdaptiveRandomForest."""

    settings_class = ForestSettings
    settings: ForestSettings
    untrained_prediction = 0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        features, count = len(schema.features), self.settings.members
        self._rules = self.settings.rules_for(max(rounded_share(features), 1), features)
        self._random = seeded(self.settings.seed)
        edges = [count * n // self.threads for n in range(self.threads + 1)]
        self._groves = [
            _Grove(
                slice(start, stop),
                *new_members(schema, self._rules, stop - start),
                np.full(2 * (stop - start), _TREE_RANDOM),
            )
            for start, stop in pairwise(edges)
        ]

    @property
    def threads(self) -> int:
        return min(self.settings.threads, self.settings.members)

    def diagnostics(self) -> list[str]:
        return forest_doubts(self.schema, [grove.forest for grove in self._groves])

    def state(self) -> State:
        groves = [members_state(g.forest, g.members) | {"randoms": g.randoms} for g in self._groves]
        return {"random": self._random, "groves": groves}

    def restore(self, saved: SavedState) -> None:
        self._random, parts = saved.integer("random", below=1 << 48), saved.parts("groves")
        require(len(parts) == len(self._groves), "groves")
        for grove, part in zip(self._groves, parts, strict=True):
            count = len(grove.members.records)
            grove.forest, grove.members = saved_members(part, self.schema, self._rules, count)
            grove.randoms = part.integers("randoms", 2 * count, below=1 << 48)

    def _run(self, block: Block) -> None:
        size = max(_MOST_VOTES // (self.settings.members * len(self.schema.classes)), 1)
        for start in range(0, len(block.rows), size):
            self._run_part(block.part(start, start + size))

    def _run_part(self, block: Block) -> None:
        """Each member goes through all the rows in turn, while its tree is in the cache."""
        weights = np.zeros((self.settings.members, len(block.rows)), np.uint8)
        votes = np.zeros((*weights.shape, len(self.schema.classes)))
        self._random = _draw_weights(self._random, block.labels, weights)
        if self.threads > 1 and len(block.rows) >= _LEAST_SHARED_ROWS:
            with ThreadPoolExecutor(self.threads) as pool:
                alarms = list(pool.map(lambda g: g.run(block, weights, votes), self._groves))
        else:
            alarms = [grove.run(block, weights, votes) for grove in self._groves]
        block.alarms[:] = np.logical_or.reduce(alarms)
        _add_up(votes, block)


@kernel
def _draw_weights(random: int, labels: Labels, weights: np.ndarray) -> int:
    for i in range(len(labels)):
        for member in range(len(weights) if labels[i] != NO_LABEL else 0):
            random, weights[member, i] = poisson(random, MEAN_WEIGHT)
    return random


@kernel
def _add_up(votes: Floats, block: Block) -> None:
    members, rows, classes = votes.shape
    for member in range(1, members):
        for i in range(rows):
            for label in range(classes):
                votes[0, i, label] += votes[member, i, label]
    for i in range(rows):
        block.predictions[i] = first_largest(votes[0, i], classes)
        if len(block.votes):
            copy_into(block.votes[i], votes[0, i], classes)


@kernel
def _follow(
    forest: Forest,
    members: Members,
    randoms: Ints,
    block: Block,
    weights: np.ndarray,
    votes: Floats,
    done: int,
) -> tuple[int, int]:
    """`done` counts pairs of a member and a row. Returns it, and the nodes needed to go on."""
    rows, labels, queries, delayed, _, _, alarms = block
    nodes = nodes_for_a_row(forest)
    first, start = divmod(done, len(rows))
    for at in range(first, len(weights)):
        member = members.records[at]
        for i in range(start if at == first else 0, len(rows)):
            if not has_room(forest, nodes, 2):
                return at * len(rows) + i, nodes
            answer = cast_vote(forest, member, queries[i], votes[at, i])
            if labels[i] == NO_LABEL:
                continue
            row, label = rows[i], labels[i]
            if delayed:
                answer = predict(forest, member.head, row)
            member.seen += 1
            member.correct += answer.label == label
            if not weights[at, i]:
                continue
            _train(forest, members, randoms, member.head, answer, row, label, float(weights[at, i]))
            if member.background:
                spare = member.head ^ 1
                _train(
                    forest, members, randoms, spare, unvoted(forest, spare, row), row, label, 1.0
                )
            wrong = label_for(forest, answer.end, row) != label
            warned = adwin.rises(members.warnings[at], wrong, WARNING_DELTA)
            drifted = adwin.rises(members.drifts[at], wrong, DRIFT_DELTA)
            if warned or drifted:
                _react(forest, members, randoms, at, warned, drifted)
                alarms[i] |= drifted
    return weights.size, nodes


@helper
def _train(
    forest: Forest,
    members: Members,
    randoms: Ints,
    head: int,
    answer: Answer,
    row: Floats,
    label: int,
    weight: float,
) -> None:
    leaf, size = leaf_for(forest, answer.end, row), forest.rules.subset_size
    if size and not forest.nodes[leaf].observed:
        features = members.features
        for j in range(len(features)):
            features[j] = j
        randoms[head] = take_out(randoms[head], features, size)
        # Those left are in order, so the subset is what lies between them.
        left = filled = 0
        for j in range(len(features)):
            if left < len(features) - size and features[left] == j:
                left += 1
            else:
                forest.subsets[leaf, filled] = j
                filled += 1
    train_leaf(forest, leaf, answer.bayes_label, row, label, weight)


@helper
def _react(
    forest: Forest, members: Members, randoms: Ints, at: int, warned: bool, drifted: bool
) -> None:
    member = members.records[at]
    if warned:
        replant(forest, member.head ^ 1)
        randoms[member.head ^ 1], member.background = _TREE_RANDOM, ANOTHER_TREE
        adwin.reset(members.warnings[at])
    if drifted:
        replant(forest, member.head)
        randoms[member.head], member.seen, member.correct = _TREE_RANDOM, 0, 0
        adwin.reset(members.drifts[at])
        if member.background:
            member.head, member.background = member.head ^ 1, NOTHING
            adwin.reset(members.warnings[at])
