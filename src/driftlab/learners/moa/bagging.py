"""Online bagging of Hoeffding trees. When a member's error increases, the worst one is reset."""

from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Floats, Ints
from driftlab.detectors import adwin
from driftlab.jit.decorators import helper, kernel
from driftlab.jit.java_random import poisson, seeded
from driftlab.jit.reductions import argmax, copy_into
from driftlab.learners.base import Block
from driftlab.learners.moa.base import ForestLearner, TreeSettings
from driftlab.learners.moa.bayes import EXACT_FOR_LABEL, EXACT_FOR_SUMS
from driftlab.learners.moa.forest import Forest, TreeRules, has_capacity
from driftlab.learners.moa.tree import (
    Prediction,
    add_normalised_votes,
    predict_label,
    predict_with_precision,
    reset_tree,
    train,
)
from driftlab.learners.moa.underflow import watch_votes
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class BaggingSettings(TreeSettings):
    members: int = Field(default=10, ge=1, le=10_000)
    """Trees in the ensemble."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the Poisson weights with which the members train on each row."""


class OzaBagAdwin(ForestLearner):
    """Online bagging with ADWIN (Bifet and others, 2009), as MOA's OzaBagAdwin."""

    settings_class = BaggingSettings
    settings: BaggingSettings
    poisson_lambda = 1.0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._errors = np.zeros(self.settings.members, adwin.ADWIN)
        self._random = np.array([seeded(self.settings.seed)], np.int64)

    def state(self) -> State:
        errors = adwin.windows_state(self._errors)
        return super().state() | {"errors": errors, "random": self._random[0]}

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        self._errors = adwin.load_windows(saved.part("errors"), self.settings.members)
        self._random[0] = saved.integer("random", below=1 << 48)

    def _rules_and_tree_count(self) -> tuple[TreeRules, int]:
        return self.settings.rules(), self.settings.members

    def _run_until_full(self, block: Block) -> tuple[int, int, int]:
        return _test_then_train(
            self._forest, self._errors, self._random, self.poisson_lambda, block
        )


class LeveragingBag(OzaBagAdwin):
    """Leveraging bagging (Bifet, Holmes and Pfahringer, 2010), as MOA's LeveragingBag."""

    poisson_lambda = 6.0


@kernel
def _test_then_train(
    forest: Forest, errors: np.ndarray, random: Ints, poisson_lambda: float, block: Block
) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    members, totals = len(errors), np.empty(len(forest.votes))
    member_predictions = np.empty((members, 3), np.int64)
    nodes = members * (len(forest.branches) + 1)
    for i in range(len(rows)):
        if not has_capacity(forest, nodes, members):
            return i, nodes, members
        # Approximate votes suffice, unless two classes are close or probabilities are wanted.
        if len(votes) or not _collect_votes(
            forest, queries[i], EXACT_FOR_LABEL, member_predictions, totals
        ):
            _collect_votes(forest, queries[i], EXACT_FOR_SUMS, member_predictions, totals)
        predictions[i] = argmax(totals, len(totals))
        if len(votes):
            copy_into(votes[i], totals, len(totals))
        if labels[i] == NO_LABEL:
            continue
        error_rose = False
        for member in range(members):
            prediction = Prediction(
                member_predictions[member, 0],
                member_predictions[member, 1],
                member_predictions[member, 2],
            )
            if delayed:
                prediction = predict_with_precision(forest, member, rows[i], EXACT_FOR_LABEL)
            random[0], count = poisson(random[0], poisson_lambda)
            predicted = prediction.label
            if count:
                train(forest, prediction, rows[i], labels[i], float(count))
                # The error is taken after training on the row.
                predicted = predict_label(forest, prediction.end, rows[i])
            error_rose |= adwin.error_increased(errors[member], predicted != labels[i], adwin.DELTA)
        watch_votes(forest, 0, rows[i])
        if error_rose:
            alarms[i] = True
            _replace_worst(forest, errors)
    return len(rows), 0, 0


@helper
def _collect_votes(
    forest: Forest, row: Floats, exact_from: float, member_predictions: Ints, totals: Floats
) -> bool:
    """Record each member's prediction and sum the votes. Returns whether one class clearly wins."""
    totals[:] = 0
    for member in range(len(member_predictions)):
        prediction = predict_with_precision(forest, member, row, exact_from)
        add_normalised_votes(forest, prediction, 1.0, totals)
        (
            member_predictions[member, 0],
            member_predictions[member, 1],
            member_predictions[member, 2],
        ) = prediction
    cutoff, trailing = totals[argmax(totals, len(totals))] * EXACT_FOR_LABEL, 0
    for total in totals:
        trailing += total < cutoff
    return trailing == len(totals) - 1


@helper
def _replace_worst(forest: Forest, errors: np.ndarray) -> None:
    worst, highest = 0, 0.0
    for member in range(len(errors)):
        rate = adwin.estimate(errors[member])
        if rate > highest:
            worst, highest = member, rate
    reset_tree(forest, worst)
    adwin.reset(errors[worst])
