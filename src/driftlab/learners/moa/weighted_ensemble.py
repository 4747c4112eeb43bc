"""The accuracy-weighted ensemble (AWE): a tree per chunk, weighted by its latest error."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper, inlined, kernel
from driftlab.jit.java_random import seeded, shuffle
from driftlab.jit.reductions import argmax, copy_into, sum_of
from driftlab.jit.references import by_reference
from driftlab.learners.base import Block
from driftlab.learners.moa.base import ForestLearner, MoaSettings, TreeSettings
from driftlab.learners.moa.bayes import EXACT_FOR_SUMS
from driftlab.learners.moa.forest import Forest, TreeRules, has_capacity
from driftlab.learners.moa.stored import forest_state
from driftlab.learners.moa.tree import (
    add_normalised_votes,
    find_leaf,
    locate,
    predict,
    reset_tree,
    train,
    vote,
)
from driftlab.learners.moa.underflow import watch_votes
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

FOLDS = 10
MEMBER_SETTINGS = TreeSettings(grace_period=100, split_confidence=0.01)

_FOLD_RANDOM = seeded(1)
_CHUNK_ROWS, _STORED = range(2)


class AweSettings(MoaSettings):
    chunk_size: int = Field(default=500, ge=FOLDS, le=100_000)
    """Rows on which each tree is trained."""
    members: int = Field(default=15, ge=1, le=10_000)
    """How many of the trees vote: those with the highest weights."""
    stored: int = Field(default=30, ge=1, le=10_000)
    """How many trees are kept. All of them are reweighted after each chunk."""


@by_reference
class AweState(NamedTuple):
    members: int
    # The stored trees, lowest weight first. The next head is free for the candidate.
    heads: Ints
    weights: Floats
    chunk: Floats
    labels: Labels
    counters: Ints
    # Each voting tree's squared error on the chunk's first rows, summed while it votes, and the
    # number of those rows.
    errors: Floats
    counted: Ints


class AccuracyWeightedEnsemble(ForestLearner):
    """The weighted ensemble (Wang and others, 2003), as MOA's AccuracyWeightedEnsemble."""

    settings_class = AweSettings
    settings: AweSettings
    first_chunk = "chunk_size"

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        size, trees = self.settings.chunk_size, self.settings.stored + 1
        self._awe = AweState(
            members=self.settings.members,
            heads=np.arange(trees, dtype=np.int64),
            weights=np.zeros(trees),
            chunk=np.zeros((size, len(schema.features))),
            labels=np.zeros(size, np.int32),
            counters=np.zeros(2, np.int64),
            errors=np.zeros(trees),
            counted=np.zeros(trees, np.int64),
        )

    def state(self) -> State:
        awe, (filled, stored) = self._awe, self._awe.counters
        return {
            "trees": forest_state(self._forest, awe.heads[:stored])[0],
            "weights": awe.weights[:stored],
            "rows": awe.chunk[:filled],
            "labels": awe.labels[:filled],
        }

    def restore(self, saved: SavedState) -> None:
        awe, weights = self._awe, saved.floats("weights", "stored")
        rows = saved.rows("rows", "n", len(awe.labels) - 1)
        filled, stored = awe.counters[:] = len(rows), len(weights)
        require(stored <= self.settings.stored, "weights")
        self._restore_trees(saved, stored)
        awe.weights[:stored] = weights
        awe.chunk[:filled], awe.labels[:filled] = rows, saved.labels("labels", "n")

    def _rules_and_tree_count(self) -> tuple[TreeRules, int]:
        member = MEMBER_SETTINGS.model_copy(update={"log_votes": self.settings.log_votes})
        return member.rules(adaptive_leaves=False), self.settings.stored + 1

    def _run_until_full(self, block: Block) -> tuple[int, int, int]:
        return _test_then_train(self._forest, self._awe, block)


@kernel
def _test_then_train(forest: Forest, awe: AweState, block: Block) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, _ = block
    counters, size, totals = awe.counters, len(awe.labels), np.empty(len(forest.votes))
    # Room for one tree on one chunk.
    nodes = (int(size / forest.rules.grace_period) + 1) * len(forest.branches) + 1
    observers = size if forest.wide else min(size, nodes * len(totals))
    for i in range(len(rows)):
        if not has_capacity(forest, nodes, observers):
            return i, nodes, observers
        stored, filled = counters[_STORED], counters[_CHUNK_ROWS]
        voters = min(stored, awe.members)
        totals[:] = 0
        for at in range(stored - 1, stored - voters - 1, -1):
            if awe.weights[at] > 0:
                weight = awe.weights[at] / (voters + 1)
                prediction = predict(forest, awe.heads[at], queries[i])
                add_normalised_votes(forest, prediction, weight, totals)
                if labels[i] != NO_LABEL and not delayed and awe.counted[at] == filled:
                    length = forest.nodes[prediction.end].length
                    awe.errors[at] += _squared_error(forest.votes, length, labels[i])
                    awe.counted[at] += 1
        predictions[i] = argmax(totals, len(totals))
        if len(votes):
            copy_into(votes[i], totals, len(totals))
        if labels[i] != NO_LABEL:
            awe.labels[filled] = labels[i]
            for j in range(rows.shape[1]):
                awe.chunk[filled, j] = rows[i, j]
            counters[_CHUNK_ROWS] = (filled + 1) % size
            if filled + 1 == size:
                _end_chunk(forest, awe)
    return len(rows), 0, 0


@allocating
def _end_chunk(forest: Forest, awe: AweState) -> None:
    heads, weights, stored = awe.heads, awe.weights, awe.counters[_STORED]
    all_rows = np.arange(len(awe.labels))
    random_error = _random_classifier_error(awe.labels, len(forest.votes))
    for at in range(stored):
        rest = all_rows[awe.counted[at] :]
        weights[at] = _member_weight(forest, awe, heads[at], rest, awe.errors[at], random_error)
        awe.errors[at] = awe.counted[at] = 0
    # After the stored trees, since training may change how votes are computed.
    weights[stored] = _cross_validate(forest, awe, heads[stored], random_error)
    _fit(forest, awe, heads[stored], all_rows)
    if stored < len(heads) - 1:
        awe.counters[_STORED] += 1
    else:
        _sort_by_weight(awe)
        if weights[0] < weights[stored]:
            heads[0], heads[stored], weights[0] = heads[stored], heads[0], weights[stored]
    _sort_by_weight(awe)


@helper
def _random_classifier_error(labels: Labels, classes: int) -> float:
    """MSE_r: the mean squared error of a classifier that guesses by the class frequencies."""
    error = 0.0
    for label in range(classes):
        count = 0
        for other in labels:
            count += other == label
        share = count / len(labels)
        error += share * ((1 - share) * (1 - share))
    return error


@allocating
def _cross_validate(forest: Forest, awe: AweState, head: int, random_error: float) -> float:
    """The mean weight over stratified folds, drawn as Weka draws them."""
    size = len(awe.labels)
    order, training, testing = np.arange(size), np.arange(size), np.arange(size)
    random = shuffle(_FOLD_RANDOM, order)
    cursor = 1
    while cursor < size:
        label = awe.labels[order[cursor - 1]]
        for at in range(cursor, size):
            if awe.labels[order[at]] == label:
                order[cursor], order[at] = order[at], order[cursor]
                cursor += 1
        cursor += 1

    total = 0.0
    for fold in range(FOLDS):
        trained = tested = 0
        for other in range(FOLDS):
            for at in range(other, size, FOLDS):
                if other == fold:
                    testing[tested] = order[at]
                    tested += 1
                else:
                    training[trained] = order[at]
                    trained += 1
        random = shuffle(random, training[:trained])
        _fit(forest, awe, head, training[:trained])
        total += _member_weight(forest, awe, head, testing[:tested], 0.0, random_error)
    return total / FOLDS


@helper
def _fit(forest: Forest, awe: AweState, head: int, rows: Ints) -> None:
    reset_tree(forest, head)
    for row in rows:
        values = awe.chunk[row]
        train(forest, locate(forest, head, values), values, awe.labels[row], 1.0)
        watch_votes(forest, head, values)


@helper
def _member_weight(
    forest: Forest, awe: AweState, head: int, rows: Ints, error: float, random_error: float
) -> float:
    """MSE_r - MSE_i. The divisor is the whole chunk even for a fold, which favours a new tree.

    `error` is the sum over the rows before these.
    """
    for row in rows:
        values, label = awe.chunk[row], awe.labels[row]
        length = vote(forest, find_leaf(forest, head, values), values, EXACT_FOR_SUMS)
        error += _squared_error(forest.votes, length, label)
    return max(random_error - error / len(awe.labels), 0.0)


@inlined
def _squared_error(votes: Floats, length: int, label: int) -> float:
    total = sum_of(votes, length)
    share = votes[label] / total if total > 0 and label < length else 0.0
    return (1 - share) * (1 - share)


@helper
def _sort_by_weight(awe: AweState) -> None:
    """Sort the trees by weight.

    It is stable, since the order of ties carries over between chunks.
    """
    heads, weights = awe.heads, awe.weights
    for end in range(1, awe.counters[_STORED]):
        at = end
        while at and weights[at - 1] > weights[at]:
            heads[at - 1], heads[at] = heads[at], heads[at - 1]
            weights[at - 1], weights[at] = weights[at], weights[at - 1]
            at -= 1
