"""The compiled loop of `reset`, for naive Bayes or a Hoeffding tree with a compiled detector."""

from copy import copy
from typing import Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, read_only
from driftlab.detectors.base import ALARM, WARNING
from driftlab.detectors.compiled.base import CompiledDetector, Monitor
from driftlab.detectors.compiled.dispatch import step
from driftlab.jit.decorators import helper, inlined, single_typed
from driftlab.learners.base import Block, Context
from driftlab.learners.moa.base import ForestLearner, init_trees
from driftlab.learners.moa.bayes import EXACT_FOR_LABEL, EXACT_FOR_SUMS
from driftlab.learners.moa.forest import (
    LOST,
    USES_LOGS,
    WATCHED,
    Forest,
    has_capacity,
    new_forest,
    with_capacity,
)
from driftlab.learners.moa.stored import forest_state, load_forest
from driftlab.learners.moa.tree import (
    Prediction,
    copy_votes,
    locate,
    predict_with_precision,
    reset_tree,
    train,
)
from driftlab.learners.moa.underflow import watch_votes
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

_MAIN, _WARNED = range(2)  # which tree is the main one, and whether the last input gave a warning
_NO_NOTES = np.zeros((0, 0, 0)), np.zeros(0, np.int64), np.zeros(0, np.int64)


class TreePair:
    def __init__(self, base: ForestLearner) -> None:
        self._schema, self._status = base.schema, np.zeros(2, np.int64)
        self._forest = new_forest(base.schema, base.rules, 2)
        init_trees(self._forest, 2)

    def run(self, detector: CompiledDetector, block: Block, context: Context | None) -> None:
        # Each tree may split, and each may be emptied.
        nodes, observers, start = 2 * (len(self._forest.branches) + 2), 2, 0
        notes, query_slots, row_slots = context[:3] if context else _NO_NOTES
        while start < len(block.rows):
            start += _test_then_train(
                self._forest,
                detector.monitor,
                self._status,
                block.part(start),
                notes,
                read_only(query_slots[start:], np.int64),
                read_only(row_slots[start:], np.int64),
                nodes,
            )
            if start < len(block.rows):
                self._forest = with_capacity(self._forest, nodes, observers)

    def state(self) -> State:
        return {"trees": forest_state(self._forest, range(2))[0], "status": self._status}

    def restore(self, saved: SavedState) -> None:
        self._forest = load_forest(saved.part("trees"), self._schema, self._forest.rules, 2, 2)
        self._status = saved.integers("status", 2, below=2)

    def widened(self, schema: Schema) -> Self:
        wider = copy(self)
        wider._schema = schema
        wider.restore(SavedState(self.state(), self._schema, schema))
        return wider


@single_typed
def _test_then_train(
    forest: Forest,
    monitor: Monitor,
    status: Ints,
    block: Block,
    notes: Floats,
    query_slots: Ints,
    row_slots: Ints,
    nodes: int,
) -> int:
    """Returns the number of rows that were done before the forest's pools were full."""
    rows, labels, queries, delayed, predictions, votes, alarms = block
    noting, precision = len(query_slots) > 0, EXACT_FOR_SUMS if len(votes) else EXACT_FOR_LABEL
    for i in range(len(rows)):
        if not has_capacity(forest, nodes, 2):
            return i
        main = forest.voter[0] = status[_MAIN]
        prediction = predict_with_precision(forest, main, queries[i], precision)
        predictions[i] = prediction.label
        if len(votes):
            copy_votes(forest, prediction, votes[i])
        if noting and query_slots[i] >= 0:
            for label in range(notes.shape[2]):
                notes[query_slots[i], 0, label] = label == prediction.label
        if labels[i] == NO_LABEL:
            continue
        said = NO_LABEL if delayed else prediction.label
        if noting:
            said = _noted(notes[row_slots[i], 0])
        if said != NO_LABEL:
            signal = step(monitor, 1.0 * (said != labels[i]))
            if signal == WARNING:
                if not status[_WARNED]:
                    _empty(forest, 1 - main)
                _train(forest, 1 - main, locate(forest, 1 - main, rows[i]), rows[i], labels[i])
            elif signal == ALARM:
                _empty(forest, main)
                main = status[_MAIN] = 1 - main
            status[_WARNED], alarms[i] = signal == WARNING, signal == ALARM
        if delayed or alarms[i]:
            prediction = locate(forest, main, rows[i])
        _train(forest, main, prediction, rows[i], labels[i])
    return len(rows)


@inlined
def _noted(note: Floats) -> int:
    for label in range(len(note)):
        if note[label]:
            return label
    return NO_LABEL


@helper
def _train(forest: Forest, tree: int, prediction: Prediction, row: Floats, label: int) -> None:
    forest.voter[0] = tree
    train(forest, prediction, row, label, 1.0)
    watch_votes(forest, tree, row)


@helper
def _empty(forest: Forest, tree: int) -> None:
    reset_tree(forest, tree)
    stats = forest.vote_stats[tree]
    stats[WATCHED], stats[LOST], stats[USES_LOGS] = 0, 0, forest.rules.log_votes
