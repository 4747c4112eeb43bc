"""A single Hoeffding tree, and naive Bayes, which is one that never splits."""

import math

from driftlab._utils.arrays import NO_LABEL
from driftlab.jit.decorators import kernel
from driftlab.learners.base import Block
from driftlab.learners.moa.base import ForestLearner, MoaSettings, TreeSettings
from driftlab.learners.moa.forest import Forest, Rules, has_room
from driftlab.learners.moa.tree import copy_votes, predict, train, unvoted


class HoeffdingTree(ForestLearner):
    """The Hoeffding tree (Domingos and Hulten, 2000), as MOA's HoeffdingTree."""

    settings_class = TreeSettings
    settings: TreeSettings

    def _layout(self) -> tuple[Rules, int]:
        return self.settings.rules(), 1

    def _advance(self, block: Block) -> tuple[int, int, int]:
        return _one_tree(self._forest, block)


class NaiveBayes(ForestLearner):
    """Naive Bayes with Gaussian numeric features, as MOA's NaiveBayes."""

    settings_class = MoaSettings
    settings: MoaSettings

    def _layout(self) -> tuple[Rules, int]:
        rules = TreeSettings(log_votes=self.settings.log_votes).rules(adaptive_leaves=False)
        return rules._replace(grace_period=math.inf), 1

    def _advance(self, block: Block) -> tuple[int, int, int]:
        return _one_tree(self._forest, block)


@kernel
def _one_tree(forest: Forest, block: Block) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, _ = block
    nodes = len(forest.branches) + 1
    for i in range(len(rows)):
        if not has_room(forest, nodes, 1):
            return i, nodes, 1
        answer = predict(forest, 0, queries[i])
        predictions[i] = answer.label
        if len(votes):
            copy_votes(forest, answer, votes[i])
        if labels[i] != NO_LABEL:
            train(
                forest, unvoted(forest, 0, rows[i]) if delayed else answer, rows[i], labels[i], 1.0
            )
    return len(rows), 0, 0
