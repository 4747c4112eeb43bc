"""What the MOA learners share outside their compiled loops."""

import math
from abc import abstractmethod
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from driftlab._utils.settings import Settings
from driftlab.jit.decorators import kernel
from driftlab.learners.base import Block, Learner
from driftlab.learners.moa.forest import ASKED, FEW_VALUES, LOST, Forest, Rules, grown, new_forest
from driftlab.learners.moa.stored import forest_state, saved_forest
from driftlab.learners.moa.tree import replant
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

_TOLERATED_LOSS = 0.1


class MoaSettings(Settings):
    variant: Annotated[Literal["current", "2012"], BeforeValidator(str)] = "current"
    """MOA today, or as the SyncStream paper ran it. They differ where rows have weights."""
    log_votes: bool = False
    """Whether naive Bayes adds logarithms. MOA multiplies, which many features can take to 0."""


class TreeSettings(MoaSettings):
    grace_period: int = Field(default=200, ge=1, le=10**9)
    """The weight that a leaf takes in between attempts to split."""
    split_confidence: float = Field(default=1e-7, gt=0, lt=1)
    """The delta of the Hoeffding bound."""
    tie_threshold: float = Field(default=0.05, ge=0)
    """A leaf splits on a tie once the bound is below this."""

    def rules(self, adaptive_leaves: bool = True) -> Rules:
        limits = (float(self.grace_period), self.split_confidence, self.tie_threshold)
        return Rules(*limits, adaptive_leaves, self.variant == "current", self.log_votes)


class ForestLearner(Learner):
    untrained_prediction = 0

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        rules, trees = self._layout()
        self._forest = new_forest(schema, rules, trees)
        plant(self._forest, trees)

    def diagnostics(self) -> list[str]:
        return forest_doubts(self.schema, [self._forest])

    def state(self) -> State:
        return {"trees": forest_state(self._forest, range(self._layout()[1]))[0]}

    def restore(self, saved: SavedState) -> None:
        self._restore_trees(saved, self._layout()[1])

    def _restore_trees(self, saved: SavedState, count: int) -> None:
        """Under the first `count` heads. The nodes follow the heads in the order of the state."""
        self._forest = saved_forest(saved.part("trees"), self.schema, *self._layout(), count)

    @abstractmethod
    def _layout(self) -> tuple[Rules, int]:
        """The trees' rules and their number."""

    @abstractmethod
    def _advance(self, block: Block) -> tuple[int, int, int]:
        """Run as far as there is room. Returns the rows done, and the room that the next needs."""

    def _run(self, block: Block) -> None:
        start = 0
        while start < len(block.rows):
            done, nodes, observers = self._advance(block.part(start) if start else block)
            start += done
            if start < len(block.rows):
                self._forest = grown(self._forest, nodes, observers)


def forest_doubts(schema: Schema, forests: list[Forest]) -> list[str]:
    diagnostics, tally = [], np.sum([forest.vote_tally for forest in forests], axis=0)
    if (share := tally[LOST] / max(tally[ASKED], 1)) > _TOLERATED_LOSS:
        diagnostics.append(
            f"about {min(share, 1):.0%} of the naive Bayes votes underflow or overflow, as "
            "they do in MOA; the parameter log_votes=true avoids that"
        )
    widest = max(schema.features, key=lambda feature: len(feature.values or ()))
    values = len(widest.values or ())
    if values > FEW_VALUES and forests[0].rules.grace_period < math.inf:
        diagnostics.append(
            f"column {widest.name!r} has {values:,} values, and a tree favours such a code "
            "even if it is noise; --drop leaves it out, and naive-bayes is not misled by it"
        )
    return diagnostics


@kernel
def plant(forest: Forest, trees: int) -> None:
    for head in range(trees):
        replant(forest, head)
