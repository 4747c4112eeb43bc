"""The Hoeffding tree (Domingos and Hulten, 2000) that all the tree learners are made of."""

from driftlab.arrays import Floats
from driftlab.learners.compiling import inlined, routine
from driftlab.learners.moa.bayes import bayes_votes, observe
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
from driftlab.learners.moa.splitting import attempt_split
from driftlab.learners.reductions import first_largest, sum_of


@routine
def replant(forest: Forest, head: int) -> None:
    """Replace a tree with an empty leaf."""
    discard(forest, forest.nodes[head].first_child)
    forest.nodes[head].first_child = NONE
    add_child(forest, head, 0)


@inlined
def child_for(forest: Forest, index: int, row: Floats) -> int:
    """The next node on a row's path; NONE below a leaf, or for a nominal value that is new."""
    child, branch = forest.nodes[index].first_child, _branch(forest, index, row)
    while child != NONE and forest.nodes[child].branch != branch:
        child = forest.nodes[child].sibling
    return child


@routine
def descend(forest: Forest, index: int, row: Floats) -> int:
    """The last node on a row's path."""
    while forest.nodes[index].kind != LEAF:
        child = child_for(forest, index, row)
        if child == NONE:
            break
        index = child
    return index


@routine
def vote(forest: Forest, index: int, row: Floats) -> int:
    """Fill `forest.votes` for a row whose path ends at this node. Returns how many there are."""
    node = forest.nodes[index]
    if node.kind != LEAF or node.majority_score > node.bayes_score:
        for label in range(node.length):
            forest.votes[label] = forest.counts[index, label]
    else:
        bayes_votes(forest, index, row)
    return node.length


@routine
def predict(forest: Forest, index: int, row: Floats) -> int:
    """The class that the tree from this node down gives a row."""
    return first_largest(forest.votes, vote(forest, descend(forest, index, row), row))


@routine
def add_normalised_votes(
    forest: Forest, head: int, row: Floats, weight: float, totals: Floats
) -> None:
    length = vote(forest, descend(forest, head, row), row)
    total = sum_of(forest.votes, length)
    if total > 0:
        for label in range(length):
            totals[label] += forest.votes[label] * (1 / total) * weight


@routine
def train(forest: Forest, head: int, row: Floats, label: int, weight: float) -> None:
    index = descend(forest, head, row)
    if forest.nodes[index].kind != LEAF:
        index = add_child(forest, index, _branch(forest, index, row))
    train_leaf(forest, index, row, label, weight)


@routine
def train_leaf(forest: Forest, leaf: int, row: Floats, label: int, weight: float) -> bool:
    """Returns whether the leaf was split or renewed."""
    node, counts = forest.nodes[leaf], forest.counts[leaf]
    if forest.rules.adaptive_leaves:
        if node.length and first_largest(counts, node.length) == label:
            node.majority_score += weight
        bayes_votes(forest, leaf, row)
        if first_largest(forest.votes, node.length) == label:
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
def _branch(forest: Forest, index: int, row: Floats) -> int:
    node = forest.nodes[index]
    if node.kind == HEAD:
        return 0
    value = row[node.feature]
    if node.kind == AT_MOST:
        return int(value > node.threshold)
    return int(value != node.threshold) if node.kind == EQUALS else int(value)
