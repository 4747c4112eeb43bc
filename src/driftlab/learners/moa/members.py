"""What the random forest and the random patches share: trees that are watched and replaced.

A member has two heads. Its tree is under one, and a background tree may grow under the other.
"""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import Floats, Ints, Struct
from driftlab.detectors import adwin
from driftlab.jit.decorators import inlined
from driftlab.learners.moa.base import TreeSettings, plant
from driftlab.learners.moa.forest import Forest, Rules, new_forest
from driftlab.learners.moa.stored import forest_state, saved_forest
from driftlab.learners.moa.tree import Answer, add_normalised_votes, predict
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

MEAN_WEIGHT = 6.0
FEATURE_SHARE = 0.6

# What grows in the background. Only the patches know the last, in which the tree is both.
NOTHING, ANOTHER_TREE, ITSELF = range(3)

MEMBER = np.dtype([(name, np.int64) for name in ("head", "background", "seen", "correct")])


class MemberSettings(TreeSettings):
    members: int = Field(default=100, ge=1, le=10_000)
    """Trees in the ensemble."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the ensemble's random draws."""
    grace_period: int = Field(default=50, ge=1, le=10**9)
    """The weight that a leaf takes in between attempts to split."""
    split_confidence: float = Field(default=0.01, gt=0, lt=1)
    """The delta of the Hoeffding bound."""

    def rules_for(self, heeded: int, features: int) -> Rules:
        return self.rules()._replace(subset_size=heeded if heeded < features else 0)


class Members(NamedTuple):
    records: np.ndarray  # member i has the heads 2i and 2i + 1
    warnings: np.ndarray
    drifts: np.ndarray
    features: Ints  # scratch space for a draw


def rounded_share(features: int) -> int:
    return math.floor(features * FEATURE_SHARE + 0.5)


def new_members(schema: Schema, rules: Rules, count: int) -> tuple[Forest, Members]:
    forest = new_forest(schema, rules, 2 * count)
    plant(forest, 2 * count)
    records = np.zeros(count, MEMBER)
    records["head"] = 2 * np.arange(count)
    windows = (np.zeros(count, adwin.ADWIN) for _ in range(2))
    return forest, Members(records, next(windows), next(windows), np.arange(len(schema.features)))


def members_state(forest: Forest, members: Members) -> State:
    return {
        "trees": forest_state(forest, range(2 * len(members.records)))[0],
        "warnings": adwin.windows_state(members.warnings),
        "drifts": adwin.windows_state(members.drifts),
        **{name: members.records[name] for name in MEMBER.names or ()},
    }


def saved_members(
    saved: SavedState, schema: Schema, rules: Rules, count: int
) -> tuple[Forest, Members]:
    records = np.zeros(count, MEMBER)
    for name in MEMBER.names or ():
        records[name] = saved.integers(name, count)
    require((records["head"] // 2 == np.arange(count)).all(), "head")
    require((records["background"] <= ITSELF).all(), "background")
    warnings, drifts = (adwin.saved_windows(saved.part(n), count) for n in ("warnings", "drifts"))
    forest = saved_forest(saved.part("trees"), schema, rules, 2 * count, 2 * count)
    return forest, Members(records, warnings, drifts, np.arange(len(schema.features)))


@inlined
def cast_vote(forest: Forest, member: Struct, row: Floats, totals: Floats) -> Answer:
    """A vote weighs the member's accuracy in percent."""
    answer = predict(forest, member.head, row)
    weight = member.correct / member.seen * 100 if member.correct else 1.0
    add_normalised_votes(forest, answer, weight, totals)
    return answer


@inlined
def nodes_for_a_row(forest: Forest) -> int:
    """Of one member: up to two trainings, each with a new leaf and a split, and two new trees."""
    return 2 * (len(forest.branches) + 2)
