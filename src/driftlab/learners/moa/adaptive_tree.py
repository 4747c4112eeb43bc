"""The Hoeffding adaptive tree: inner nodes monitor their error and grow alternate subtrees."""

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
    TreeRules,
    discard,
    enlarged,
    has_capacity,
    new_leaf,
    replace_child,
)
from driftlab.learners.moa.stored import ALTERNATE, forest_state
from driftlab.learners.moa.tree import (
    Prediction,
    child_for,
    copy_votes,
    path_end,
    predict,
    train_leaf,
)
from driftlab.learners.moa.underflow import watch_votes
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

MIN_WINDOW_WIDTH = 300  # both ADWIN windows must be wider to compare a node and its alternate
SWITCH_DELTA = 0.05

# Every leaf starts with the same random state, so all leaves draw the same weights.
_LEAF_RANDOM = seeded(1)


class HoeffdingAdaptiveTree(ForestLearner):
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
        monitored = 1 + _monitored_nodes(saved["trees"])
        self._errors = np.zeros(len(self._forest.nodes), adwin.ADWIN)
        self._errors[monitored] = adwin.load_windows(saved.part("errors"), len(monitored))

    def _rules_and_tree_count(self) -> tuple[TreeRules, int]:
        return self.settings.rules(), 1

    def _run_until_full(self, block: Block) -> tuple[int, int, int]:
        if len(self._errors) < len(self._forest.nodes):
            self._errors = enlarged(self._errors, len(self._forest.nodes))
        return _test_then_train(self._forest, self._errors, block)


def tree_state(forest: Forest, errors: np.ndarray) -> State:
    trees, indices = forest_state(forest, [0])
    return {"trees": trees, "errors": adwin.windows_state(errors[indices[_monitored_nodes(trees)]])}


def _monitored_nodes(trees: State) -> Ints:
    """The nodes whose error ADWIN monitors: inner nodes and alternates."""
    return np.flatnonzero((trees["kind"] != LEAF) | (trees["branch"] == ALTERNATE))


@single_typed
def _test_then_train(forest: Forest, errors: np.ndarray, block: Block) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    for i in range(len(rows)):
        end, depth = path_end(forest, 0, rows[i])
        # Each node on the path may start an alternate, and one leaf may split.
        nodes = depth + len(forest.branches)
        if not has_capacity(forest, nodes, depth):
            return i, nodes, depth
        prediction = predict(forest, 0 if delayed else end, queries[i])
        predictions[i] = prediction.label
        if len(votes):
            copy_votes(forest, prediction, votes[i])
        if labels[i] != NO_LABEL:
            if delayed:
                prediction = predict(forest, end, rows[i])
            alarms[i] = _train(forest, errors, prediction, rows[i], labels[i])
            watch_votes(forest, 0, rows[i])
    return len(rows), 0, 0


@helper
def _train(
    forest: Forest, errors: np.ndarray, prediction: Prediction, row: Floats, label: int
) -> bool:
    """Train on a row. Returns whether the error of a node on the row's path has increased."""
    # A nominal value without a child counts as a prediction of class 0.
    error = (prediction.label if forest.nodes[prediction.end].kind == LEAF else 0) != label
    parent, index, alarm = 0, forest.nodes[0].first_child, False
    while index != NONE and forest.nodes[index].kind != LEAF:
        node = forest.nodes[index]
        error_rose, promoted = _update_alternate(forest, errors, index, error)
        alarm |= error_rose
        alternate = node.alternate
        if alternate != NONE:
            alternate_prediction = predict(forest, alternate, row)
            adwin.update(errors[alternate], alternate_prediction.label != label, adwin.DELTA)
            # An alternate that splits takes over at once, with no comparison of errors.
            if _train_leaf(forest, errors, alternate_prediction, row, label) or promoted:
                node.alternate = NONE
                replace_child(forest, parent, index, alternate)
                return alarm
        parent, index = index, child_for(forest, index, row)
    if index != NONE:
        _train_leaf(forest, errors, prediction, row, label)
    return alarm


@helper
def _update_alternate(
    forest: Forest, errors: np.ndarray, index: int, error: bool
) -> tuple[bool, bool]:
    """Update a node's ADWIN, and start or drop its alternate.

    Returns whether an alternate was started, and whether the alternate has proved better.
    """
    node, window = forest.nodes[index], errors[index]
    before = adwin.estimate(window)
    if adwin.update(window, error, adwin.DELTA) and not before > adwin.estimate(window):
        discard(forest, node.alternate)
        node.alternate = new_leaf(forest)
        adwin.reset(errors[node.alternate])
        return True, False
    if (
        node.alternate != NONE
        and min(window.width, errors[node.alternate].width) > MIN_WINDOW_WIDTH
    ):
        alternate_window = errors[node.alternate]
        rate, alternate_rate = adwin.estimate(window), adwin.estimate(alternate_window)
        inverse_widths = 1 / alternate_window.width + 1 / window.width
        bound = math.sqrt(2 * rate * (1 - rate) * math.log(2 / SWITCH_DELTA) * inverse_widths)
        if rate - alternate_rate > bound:
            return False, True
        if alternate_rate - rate > bound:
            discard(forest, node.alternate)
            node.alternate = NONE
    return False, False


@helper
def _train_leaf(
    forest: Forest, errors: np.ndarray, prediction: Prediction, row: Floats, label: int
) -> bool:
    leaf, node = prediction.end, forest.nodes[prediction.end]
    node.random, count = poisson(_LEAF_RANDOM if node.random == NONE else node.random, 1.0)
    replaced = train_leaf(forest, leaf, prediction.bayes_label, row, label, float(max(count, 1)))
    if replaced:
        adwin.reset(errors[leaf])
    return replaced
