"""The Hoeffding tree (Domingos and Hulten, 2000) that all the tree learners are made of."""

from typing import NamedTuple

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.reductions import argmax, copy_into, sum_of
from driftlab.learners.moa.bayes import EXACT_FOR_LABEL, EXACT_FOR_SUMS, bayes_votes
from driftlab.learners.moa.forest import (
    AT_MOST,
    EQUALS,
    HEAD,
    LEAF,
    NONE,
    Forest,
    add_child,
    discard,
)
from driftlab.learners.moa.observers import observe
from driftlab.learners.moa.splitting import attempt_split


class Prediction(NamedTuple):
    """A tree's prediction for one row. Training reuses it to avoid repeating the work."""

    end: int  # the last node on the row's path
    label: int
    bayes_label: int  # NONE unless naive Bayes was evaluated


@helper
def reset_tree(forest: Forest, head: int) -> None:
    """Replace a tree with an empty leaf."""
    discard(forest, forest.nodes[head].first_child)
    forest.nodes[head].first_child = NONE
    add_child(forest, head, 0)


@inlined
def child_for(forest: Forest, index: int, row: Floats) -> int:
    """The next node on a row's path; NONE below a leaf, or for a nominal value that is new."""
    child, branch = forest.nodes[index].first_child, _branch(forest, index, row)
    bits = branch
    while child != NONE and forest.nodes[child].branch != branch:
        child, bits = forest.nodes[child].odd if bits & 1 else forest.nodes[child].even, bits >> 1
    return child


@inlined
def path_end(forest: Forest, index: int, row: Floats) -> tuple[int, int]:
    """The last node on a row's path, and the steps to it."""
    steps = 0
    while forest.nodes[index].kind != LEAF:
        child = child_for(forest, index, row)
        if child == NONE:
            break
        index, steps = child, steps + 1
    return index, steps


@inlined
def find_leaf(forest: Forest, index: int, row: Floats) -> int:
    return path_end(forest, index, row)[0]


@inlined
def vote(forest: Forest, index: int, row: Floats, exact_from: float) -> int:
    """Fill `forest.votes` for a row whose path ends at this node. Returns how many there are."""
    node = forest.nodes[index]
    if _uses_naive_bayes(forest, index):
        bayes_votes(forest, index, row, exact_from)
    else:
        for label in range(node.length):
            forest.votes[label] = forest.counts[index, label]
    return node.length


@inlined
def predict(forest: Forest, index: int, row: Floats) -> Prediction:
    """Predict a row with the subtree at `index`. The votes are left in `forest.votes`."""
    return predict_with_precision(forest, index, row, EXACT_FOR_SUMS)


@helper
def predict_with_precision(
    forest: Forest, index: int, row: Floats, exact_from: float
) -> Prediction:
    """Like `predict`. With EXACT_FOR_LABEL the label is exact, but the votes may be estimates."""
    end = find_leaf(forest, index, row)
    label = argmax(forest.votes, vote(forest, end, row, exact_from))
    return Prediction(end, label, label if _uses_naive_bayes(forest, end) else NONE)


@inlined
def predict_label(forest: Forest, index: int, row: Floats) -> int:
    return predict_with_precision(forest, index, row, EXACT_FOR_LABEL).label


@helper
def copy_votes(forest: Forest, prediction: Prediction, votes: Floats) -> None:
    """Copy the votes of the latest prediction."""
    copy_into(votes, forest.votes, forest.nodes[prediction.end].length)


@inlined
def add_normalised_votes(
    forest: Forest, prediction: Prediction, weight: float, totals: Floats
) -> None:
    """Normalise the latest prediction's votes, weight them, and add them to `totals`."""
    length = forest.nodes[prediction.end].length
    total = sum_of(forest.votes, length)
    if total > 0:
        for label in range(length):
            totals[label] += forest.votes[label] * (1 / total) * weight


@inlined
def locate(forest: Forest, head: int, row: Floats) -> Prediction:
    """Find the end of the row's path without voting, which is all that `train` needs."""
    return Prediction(find_leaf(forest, head, row), NONE, NONE)


@inlined
def train(forest: Forest, prediction: Prediction, row: Floats, label: int, weight: float) -> None:
    """Train on a row, given the tree's `prediction` for that row."""
    train_leaf(
        forest,
        get_or_add_leaf(forest, prediction.end, row),
        prediction.bayes_label,
        row,
        label,
        weight,
    )


@inlined
def get_or_add_leaf(forest: Forest, end: int, row: Floats) -> int:
    """The leaf at the end of a path. One is added if the path ends at a new nominal value."""
    return (
        end if forest.nodes[end].kind == LEAF else add_child(forest, end, _branch(forest, end, row))
    )


@helper
def train_leaf(
    forest: Forest, leaf: int, bayes_label: int, row: Floats, label: int, weight: float
) -> bool:
    """Update a leaf, and try to split it when due. Returns whether it was split or reset."""
    node, counts = forest.nodes[leaf], forest.counts[leaf]
    if forest.rules.adaptive_leaves:
        if node.length and argmax(counts, node.length) == label:
            node.majority_score += weight
        if bayes_label == NONE:
            bayes_votes(forest, leaf, row, EXACT_FOR_LABEL)
            bayes_label = argmax(forest.votes, node.length)
        if bayes_label == label:
            node.bayes_score += weight
    counts[label] += weight
    node.length = max(node.length, label + 1)
    observe(forest, leaf, row, label, weight)

    total = sum_of(counts, node.length)
    if total - node.weight_at_last_attempt < forest.rules.grace_period:
        return False
    node.weight_at_last_attempt = total
    classes = 0
    for count in counts:
        classes += count != 0
    return classes >= 2 and attempt_split(forest, leaf)


@inlined
def _uses_naive_bayes(forest: Forest, index: int) -> bool:
    node = forest.nodes[index]
    return node.kind == LEAF and not node.majority_score > node.bayes_score


@inlined
def _branch(forest: Forest, index: int, row: Floats) -> int:
    node = forest.nodes[index]
    if node.kind == HEAD:
        return 0
    value = row[node.feature]
    if node.kind == AT_MOST:
        return int(value > node.threshold)
    return int(value != node.threshold) if node.kind == EQUALS else int(value)
