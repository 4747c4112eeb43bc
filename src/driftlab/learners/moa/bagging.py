"""Online bagging of Hoeffding trees, in which a rise in error costs the worst member its place."""

from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Floats, Ints
from driftlab.detectors import adwin
from driftlab.jit.decorators import helper, kernel
from driftlab.jit.java_random import poisson, seeded
from driftlab.jit.reductions import copy_into, first_largest
from driftlab.learners.base import Block
from driftlab.learners.moa.base import ForestLearner, TreeSettings
from driftlab.learners.moa.bayes import FOR_LABEL, FOR_SUMS
from driftlab.learners.moa.forest import Forest, Rules, has_room
from driftlab.learners.moa.tree import (
    Answer,
    add_normalised_votes,
    answer_to,
    label_for,
    replant,
    train,
)
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class BaggingSettings(TreeSettings):
    members: int = Field(default=10, ge=1, le=10_000)
    """Trees in the ensemble."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the weights with which the members see each row."""


class OzaBagAdwin(ForestLearner):
    """Online bagging with ADWIN (Bifet and others, 2009), as MOA's OzaBagAdwin."""

    settings_class = BaggingSettings
    settings: BaggingSettings
    mean_weight = 1.0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._errors = np.zeros(self.settings.members, adwin.ADWIN)
        self._random = np.array([seeded(self.settings.seed)], np.int64)

    def state(self) -> State:
        errors = adwin.windows_state(self._errors)
        return super().state() | {"errors": errors, "random": self._random[0]}

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        self._errors = adwin.saved_windows(saved.part("errors"), self.settings.members)
        self._random[0] = saved.integer("random", below=1 << 48)

    def _layout(self) -> tuple[Rules, int]:
        return self.settings.rules(), self.settings.members

    def _advance(self, block: Block) -> tuple[int, int, int]:
        return _bag(self._forest, self._errors, self._random, self.mean_weight, block)


class LeveragingBag(OzaBagAdwin):
    """Leveraging bagging (Bifet, Holmes and Pfahringer, 2010), as MOA's LeveragingBag."""

    mean_weight = 6.0


@kernel
def _bag(
    forest: Forest, errors: np.ndarray, random: Ints, mean: float, block: Block
) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    members, totals = len(errors), np.empty(len(forest.votes))
    answers = np.empty((members, 3), np.int64)
    nodes = members * (len(forest.branches) + 1)
    for i in range(len(rows)):
        if not has_room(forest, nodes, members):
            return i, nodes, members
        # Estimates settle the prediction, unless two classes come close or the votes are wanted.
        if len(votes) or not _poll(forest, queries[i], FOR_LABEL, answers, totals):
            _poll(forest, queries[i], FOR_SUMS, answers, totals)
        predictions[i] = first_largest(totals, len(totals))
        if len(votes):
            copy_into(votes[i], totals, len(totals))
        if labels[i] == NO_LABEL:
            continue
        risen = False
        for member in range(members):
            answer = Answer(answers[member, 0], answers[member, 1], answers[member, 2])
            if delayed:
                answer = answer_to(forest, member, rows[i], FOR_LABEL)
            random[0], count = poisson(random[0], mean)
            guess = answer.label
            if count:
                train(forest, answer, rows[i], labels[i], float(count))
                # The error is taken after training on the row.
                guess = label_for(forest, answer.end, rows[i])
            risen |= adwin.rises(errors[member], guess != labels[i], adwin.DELTA)
        if risen:
            alarms[i] = True
            _replace_worst(forest, errors)
    return len(rows), 0, 0


@helper
def _poll(forest: Forest, row: Floats, exact_from: float, answers: Ints, totals: Floats) -> bool:
    """Note each member's answer, and sum their votes. Returns whether one class clearly leads."""
    totals[:] = 0
    for member in range(len(answers)):
        answer = answer_to(forest, member, row, exact_from)
        add_normalised_votes(forest, answer, 1.0, totals)
        answers[member, 0], answers[member, 1], answers[member, 2] = answer
    floor, behind = totals[first_largest(totals, len(totals))] * FOR_LABEL, 0
    for total in totals:
        behind += total < floor
    return behind == len(totals) - 1


@helper
def _replace_worst(forest: Forest, errors: np.ndarray) -> None:
    worst, highest = 0, 0.0
    for member in range(len(errors)):
        rate = adwin.estimate(errors[member])
        if rate > highest:
            worst, highest = member, rate
    replant(forest, worst)
    adwin.reset(errors[worst])
