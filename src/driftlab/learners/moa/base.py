"""The settings and the base class that the MOA tree learners share."""

import math
from abc import abstractmethod
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from driftlab._utils.settings import Settings
from driftlab.jit.decorators import kernel
from driftlab.learners.base import Block, Learner
from driftlab.learners.moa.forest import (
    MAX_DENSE_VALUES,
    Forest,
    TreeRules,
    new_forest,
    with_capacity,
)
from driftlab.learners.moa.stored import forest_state, load_forest
from driftlab.learners.moa.tree import reset_tree
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class MoaSettings(Settings):
    variant: Annotated[Literal["current", "2012"], BeforeValidator(str)] = "current"
    """The current MOA, or the one that the SyncStream paper ran. They differ on weighted rows."""
    log_votes: bool | Literal["auto"] = "auto"
    """Whether naive Bayes sums logarithms. MOA multiplies, which underflows with many features.
    auto changes to logarithms for good once a tenth of the products have failed."""


class TreeSettings(MoaSettings):
    grace_period: int = Field(default=200, ge=1, le=10**9)
    """The total weight of rows that a leaf sees between two split attempts."""
    split_confidence: float = Field(default=1e-7, gt=0, lt=1)
    """The delta of the Hoeffding bound."""
    tie_threshold: float = Field(default=0.05, ge=0)
    """A leaf splits despite a tie once the Hoeffding bound is below this."""

    def rules(self, adaptive_leaves: bool = True) -> TreeRules:
        limits = (float(self.grace_period), self.split_confidence, self.tie_threshold)
        votes = (self.log_votes is True, self.log_votes == "auto")
        return TreeRules(*limits, adaptive_leaves, self.variant == "current", *votes)


class ForestLearner(Learner):
    untrained_prediction = 0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self.rules, trees = self._rules_and_tree_count()
        self._forest = new_forest(schema, self.rules, trees)
        init_trees(self._forest, trees)

    def diagnostics(self) -> list[str]:
        return tree_diagnostics(self.schema) if self.rules.grace_period < math.inf else []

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


def tree_diagnostics(schema: Schema) -> list[str]:
    widest = max(schema.features, key=lambda feature: len(feature.values or ()))
    if (values := len(widest.values or ())) <= MAX_DENSE_VALUES:
        return []
    return [
        f"column {widest.name!r} has {values:,} values, and MOA's trees favour such a code "
        "even if it is noise; --drop leaves it out, and naive-bayes is not misled by it"
    ]


@kernel
def init_trees(forest: Forest, trees: int) -> None:
    for head in range(trees):
        reset_tree(forest, head)
