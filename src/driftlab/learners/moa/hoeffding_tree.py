"""A single Hoeffding tree, and naive Bayes as a tree that never splits."""

import math

from driftlab._utils.arrays import NO_LABEL
from driftlab.jit.decorators import kernel
from driftlab.learners.base import Block
from driftlab.learners.moa.base import ForestLearner, MoaSettings, TreeSettings
from driftlab.learners.moa.forest import Forest, TreeRules, has_capacity
from driftlab.learners.moa.tree import copy_votes, locate, predict, train
from driftlab.learners.moa.underflow import watch_votes


class HoeffdingTree(ForestLearner):
    """The Hoeffding tree (Domingos and Hulten, 2000), as MOA's HoeffdingTree."""

    settings_class = TreeSettings
    settings: TreeSettings

    def _rules_and_tree_count(self) -> tuple[TreeRules, int]:
        return self.settings.rules(), 1

    def _run_until_full(self, block: Block) -> tuple[int, int, int]:
        return _test_then_train(self._forest, block)


class NaiveBayes(ForestLearner):
    """Naive Bayes with Gaussian numeric features, as MOA's NaiveBayes."""

    settings_class = MoaSettings
    settings: MoaSettings

    def _rules_and_tree_count(self) -> tuple[TreeRules, int]:
        rules = TreeSettings(log_votes=self.settings.log_votes).rules(adaptive_leaves=False)
        return rules._replace(grace_period=math.inf), 1

    def _run_until_full(self, block: Block) -> tuple[int, int, int]:
        return _test_then_train(self._forest, block)


@kernel
def _test_then_train(forest: Forest, block: Block) -> tuple[int, int, int]:
    rows, labels, queries, delayed, predictions, votes, _ = block
    nodes = len(forest.branches) + 1
    for i in range(len(rows)):
        if not has_capacity(forest, nodes, 1):
            return i, nodes, 1
        prediction = predict(forest, 0, queries[i])
        predictions[i] = prediction.label
        if len(votes):
            copy_votes(forest, prediction, votes[i])
        if labels[i] != NO_LABEL:
            train(
                forest,
                locate(forest, 0, rows[i]) if delayed else prediction,
                rows[i],
                labels[i],
                1.0,
            )
            watch_votes(forest, 0, rows[i])
    return len(rows), 0, 0
