"""The settings and the base class that the MOA tree learners share."""

import math
from abc import abstractmethod
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from driftlab._utils.settings import Settings
from driftlab.jit.decorators import kernel
from driftlab.learners.base import Block, Learner
from driftlab.learners.moa.forest import (
    LOST_VOTES,
    MAX_DENSE_VALUES,
    TOTAL_VOTES,
    Forest,
    TreeRules,
    new_forest,
    with_capacity,
)
from driftlab.learners.moa.stored import forest_state, load_forest
from driftlab.learners.moa.tree import reset_tree
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

_MAX_LOST_FRACTION = 0.1


class MoaSettings(Settings):
    variant: Annotated[Literal["current", "2012"], BeforeValidator(str)] = "current"
    """The current MOA, or the one that the SyncStream paper ran. They differ on weighted rows."""
    log_votes: bool = False
    """Whether naive Bayes sums logarithms. MOA multiplies, which underflows with many features."""


class TreeSettings(MoaSettings):
    grace_period: int = Field(default=200, ge=1, le=10**9)
    """The total weight of rows that a leaf sees between two split attempts."""
    split_confidence: float = Field(default=1e-7, gt=0, lt=1)
    """The delta of the Hoeffding bound."""
    tie_threshold: float = Field(default=0.05, ge=0)
    """A leaf splits despite a tie once the Hoeffding bound is below this."""

    def rules(self, adaptive_leaves: bool = True) -> TreeRules:
        limits = (float(self.grace_period), self.split_confidence, self.tie_threshold)
        return TreeRules(*limits, adaptive_leaves, self.variant == "current", self.log_votes)


class ForestLearner(Learner):
    untrained_prediction = 0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        rules, trees = self._rules_and_tree_count()
        self._forest = new_forest(schema, rules, trees)
        init_trees(self._forest, trees)

    def diagnostics(self) -> list[str]:
        return forest_diagnostics(self.schema, [self._forest])

    def state(self) -> State:
        return {"trees": forest_state(self._forest, range(self._rules_and_tree_count()[1]))[0]}

    def restore(self, saved: SavedState) -> None:
        self._restore_trees(saved, self._rules_and_tree_count()[1])

    def _restore_trees(self, saved: SavedState, count: int) -> None:
        """Restore `count` trees under the first heads. Their nodes keep the state's order."""
        self._forest = load_forest(
            saved.part("trees"), self.schema, *self._rules_and_tree_count(), count
        )

    @abstractmethod
    def _rules_and_tree_count(self) -> tuple[TreeRules, int]:
        """The trees' rules, and the number of trees."""

    @abstractmethod
    def _run_until_full(self, block: Block) -> tuple[int, int, int]:
        """Test, then train, until the forest's pools are full.

        Returns the number of rows done, and the nodes and observers that the next row needs.
        """

    def _run(self, block: Block) -> None:
        start = 0
        while start < len(block.rows):
            done, nodes, observers = self._run_until_full(block.part(start) if start else block)
            start += done
            if start < len(block.rows):
                self._forest = with_capacity(self._forest, nodes, observers)


def forest_diagnostics(schema: Schema, forests: list[Forest]) -> list[str]:
    diagnostics, stats = [], np.sum([forest.vote_stats for forest in forests], axis=0)
    if (share := stats[LOST_VOTES] / max(stats[TOTAL_VOTES], 1)) > _MAX_LOST_FRACTION:
        diagnostics.append(
            f"about {min(share, 1):.0%} of the naive Bayes votes underflow or overflow, as "
            "they do in MOA; the parameter log_votes=true avoids that"
        )
    widest = max(schema.features, key=lambda feature: len(feature.values or ()))
    values = len(widest.values or ())
    if values > MAX_DENSE_VALUES and forests[0].rules.grace_period < math.inf:
        diagnostics.append(
            f"column {widest.name!r} has {values:,} values, and a tree favours such a code "
            "even if it is noise; --drop leaves it out, and naive-bayes is not misled by it"
        )
    return diagnostics


@kernel
def init_trees(forest: Forest, trees: int) -> None:
    for head in range(trees):
        reset_tree(forest, head)
