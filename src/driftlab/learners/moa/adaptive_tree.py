"""The Hoeffding adaptive tree: each inner node watches its error, and grows an alternate."""

import math
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Ints
from driftlab.detectors import adwin
from driftlab.jit.decorators import helper, single_typed
from driftlab.jit.java_random import poisson, seeded
from driftlab.learners.base import Block
from driftlab.learners.moa.base import ForestLearner, TreeSettings
from driftlab.learners.moa.forest import (
    LEAF,
    NONE,
    Forest,
    Rules,
    discard,
    enlarged,
    has_room,
    new_leaf,
    replace_child,
)
from driftlab.learners.moa.stored import ALTERNATE, forest_state
from driftlab.learners.moa.tree import Answer, child_for, copy_votes, path_end, predict, train_leaf
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

LEAST_WIDTH = 300  # both windows must be wider before a node and its alternate are compared
SWITCH_DELTA = 0.05

# Every leaf starts the same generator, and so sees the same weights.
_LEAF_RANDOM = seeded(1)


class AdaptiveTree(ForestLearner):
    """The Hoeffding adaptive tree (Bifet and Gavalda, 2009), as MOA's HoeffdingAdaptiveTree."""

    settings_class = TreeSettings
    settings: TreeSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._errors = np.zeros(0, adwin.ADWIN)  # one for each node

    def state(self) -> State:
        return tree_state(self._forest, self._errors)

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        watched = 1 + _watched(saved["trees"])
        self._errors = np.zeros(len(self._forest.nodes), adwin.ADWIN)
        self._errors[watched] = adwin.saved_windows(saved.part("errors"), len(watched))

    def _layout(self) -> tuple[Rules, int]:
        return self.settings.rules(), 1

    def _advance(self, block: Block) -> tuple[int, int, int]:
        if len(self._errors) < len(self._forest.nodes):
            self._errors = enlarged(self._errors, len(self._forest.nodes))
        return _adapt(self._forest, self._errors, block)


def tree_state(forest: Forest, errors: np.ndarray) -> State:
    trees, indices = forest_state(forest, [0])
    return {"trees": trees, "errors": adwin.windows_state(errors[indices[_watched(trees)]])}


def _watched(trees: State) -> Ints:
    """The nodes whose error counts: inner ones and alternates."""
    return np.flatnonzero((trees["kind"] != LEAF) | (trees["branch"] == ALTERNATE))


@single_typed
def _adapt(forest: Forest, errors: np.ndarray, block: Block) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    for i in range(len(rows)):
        end, depth = path_end(forest, 0, rows[i])
        # Each node on the path may start an alternate, and one leaf may split.
        nodes = depth + len(forest.branches)
        if not has_room(forest, nodes, depth):
            return i, nodes, depth
        answer = predict(forest, 0 if delayed else end, queries[i])
        predictions[i] = answer.label
        if len(votes):
            copy_votes(forest, answer, votes[i])
        if labels[i] != NO_LABEL:
            if delayed:
                answer = predict(forest, end, rows[i])
            alarms[i] = _train(forest, errors, answer, rows[i], labels[i])
    return len(rows), 0, 0


@helper
def _train(forest: Forest, errors: np.ndarray, answer: Answer, row: Floats, label: int) -> bool:
    """Returns whether the error of a node on the row's path has risen."""
    # A nominal value without a child counts as a prediction of class 0.
    error = (answer.label if forest.nodes[answer.end].kind == LEAF else 0) != label
    parent, index, alarm = 0, forest.nodes[0].first_child, False
    while index != NONE and forest.nodes[index].kind != LEAF:
        node = forest.nodes[index]
        risen, promoted = _review(forest, errors, index, error)
        alarm |= risen
        alternate = node.alternate
        if alternate != NONE:
            other = predict(forest, alternate, row)
            adwin.update(errors[alternate], other.label != label, adwin.DELTA)
            # An alternate that splits takes over at once, with no comparison of errors.
            if _train_leaf(forest, errors, other, row, label) or promoted:
                node.alternate = NONE
                replace_child(forest, parent, index, alternate)
                return alarm
        parent, index = index, child_for(forest, index, row)
    if index != NONE:
        _train_leaf(forest, errors, answer, row, label)
    return alarm


@helper
def _review(forest: Forest, errors: np.ndarray, index: int, error: bool) -> tuple[bool, bool]:
    """Start or drop a node's alternate. Returns whether one was started, or has proved better."""
    node, own = forest.nodes[index], errors[index]
    before = adwin.estimate(own)
    if adwin.update(own, error, adwin.DELTA) and not before > adwin.estimate(own):
        discard(forest, node.alternate)
        node.alternate = new_leaf(forest)
        adwin.reset(errors[node.alternate])
        return True, False
    if node.alternate != NONE and min(own.width, errors[node.alternate].width) > LEAST_WIDTH:
        other = errors[node.alternate]
        rate, other_rate = adwin.estimate(own), adwin.estimate(other)
        sizes = 1 / other.width + 1 / own.width
        bound = math.sqrt(2 * rate * (1 - rate) * math.log(2 / SWITCH_DELTA) * sizes)
        if rate - other_rate > bound:
            return False, True
        if other_rate - rate > bound:
            discard(forest, node.alternate)
            node.alternate = NONE
    return False, False


@helper
def _train_leaf(
    forest: Forest, errors: np.ndarray, answer: Answer, row: Floats, label: int
) -> bool:
    leaf, node = answer.end, forest.nodes[answer.end]
    node.random, count = poisson(_LEAF_RANDOM if node.random == NONE else node.random, 1.0)
    replaced = train_leaf(forest, leaf, answer.bayes_label, row, label, float(max(count, 1)))
    if replaced:
        adwin.reset(errors[leaf])
    return replaced
