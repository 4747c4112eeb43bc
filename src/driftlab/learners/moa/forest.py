"""Storage for any number of trees: reusable pools of nodes, observers and entries.

Compiled code cannot enlarge the pools. It stops at a row for which `has_capacity` is false, and
Python enlarges them with `with_capacity` and continues.
"""

from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.lanes import F64_LANES
from driftlab.jit.references import by_reference
from driftlab.streams.schema import Schema

NONE = -1
THRESHOLDS = 10  # candidate split points for each numeric feature

# A tree hangs below a head node, so that its root can be replaced like any other child.
LEAF, AT_MOST, EQUALS, MULTIWAY, HEAD = range(5)

NODE = np.dtype(
    [
        ("kind", np.int64),
        ("feature", np.int64),
        ("threshold", np.float64),
        # A node's children form a digital search tree. The bits of a branch number, lowest first,
        # choose `even` or `odd` at each step.
        ("first_child", np.int64),
        ("even", np.int64),
        ("odd", np.int64),
        ("branch", np.int64),  # the parent's branch that leads here
        # 1 + the highest class ever counted. It enters the Hoeffding bound.
        ("length", np.int64),
        ("observed", np.int64),  # whether a leaf has been trained
        ("weight_at_last_attempt", np.float64),
        ("majority_score", np.float64),
        ("bayes_score", np.float64),
        # For the adaptive tree.
        ("alternate", np.int64),
        ("random", np.int64),
    ]
)

# An observer holds the sufficient statistics of one class at one leaf.
OBSERVER = np.dtype(
    [
        ("weight", np.float64),
        ("stale", np.int64),
        ("first_entry", np.int64),
        ("peak", np.float64),  # the product of its features' peaks; 0 if out of range
    ]
)
FRESH, NEW, CHANGED = range(3)  # the values of an observer's `stale`
MEAN, SCATTER, LOW, HIGH, PEAK, WIDTH = range(6)  # PEAK and WIDTH are derived from the rest

# A nominal feature with more values is "wide". Its counts are stored sparsely, as entries (see
# many_values.py).
MAX_DENSE_VALUES = 64
ENTRY = np.dtype(
    [
        ("observer", np.int64),
        ("slot", np.int64),
        ("count", np.float64),  # 0 while it is unused
        ("even", np.int64),
        ("odd", np.int64),
    ]
)

# The columns of `Forest.vote_stats`: the rows that were watched, about how many of them lost their
# naive Bayes votes to the range of floats, and whether votes are now summed as logarithms.
WATCHED, LOST, USES_LOGS = range(3)


class TreeRules(NamedTuple):
    grace_period: float
    split_confidence: float
    tie_threshold: float
    adaptive_leaves: bool  # naive Bayes adaptive leaves; otherwise plain naive Bayes
    weighted_moments: bool  # as in MOA since 2013; before, weights affected only the counts
    log_votes: bool  # from the start
    watches_votes: bool  # whether to change to logarithms once the products fail
    subset_size: int = 0  # the size of a leaf's random subspace; 0 for all features


@by_reference
class Forest(NamedTuple):
    rules: TreeRules
    # Each nominal value has a slot. Feature j has the slots from its start up to the next feature's
    # start, so a numeric feature has none.
    value_starts: Ints
    count_starts: Ints  # the same for `value_counts`, which leaves out the wide features
    wide: int  # the number of wide features
    mostly_numeric: bool
    nodes: np.ndarray
    counts: Floats  # nodes x classes
    observer_of: Ints  # nodes x classes
    subsets: np.ndarray  # nodes x subset_size, ascending; to be filled before a leaf first trains
    observers: np.ndarray
    moments: Floats  # observers x 6 x features
    value_counts: Floats  # observers x values
    entries: np.ndarray
    # Stacks of unused indices. Element 0 is the height.
    free_nodes: Ints
    free_observers: Ints
    free_entries: Ints
    # Trees that run side by side share the first row. Independent ones each use their own.
    vote_stats: Ints
    voter: Ints  # one element: the row in use
    # Scratch space: one tree's votes, and a split's class weights and lengths by branch.
    votes: Floats
    branches: Floats
    branch_lengths: Ints
    gains: Floats  # for each feature of the subspace, then two sums for each threshold
    exponents: Floats  # of the votes' densities
    exponentials: Floats  # exp(-exponents)


def new_forest(schema: Schema, rules: TreeRules, trees: int) -> Forest:
    """An empty forest, whose first `trees` nodes are heads. `tree.reset_tree` adds a root leaf."""
    classes = len(schema.classes)
    values = schema.value_counts
    dense_counts = [count * (count <= MAX_DENSE_VALUES) for count in values]
    densities = classes * (1 if any(values) else rules.subset_size or len(values))
    heads = np.zeros(trees, NODE)
    heads["kind"], heads["first_child"] = HEAD, NONE
    forest = Forest(
        rules=rules,
        value_starts=np.cumsum([0, *values], dtype=np.int64),
        count_starts=np.cumsum([0, *dense_counts], dtype=np.int64),
        wide=sum(count > MAX_DENSE_VALUES for count in values),
        mostly_numeric=2 * values.count(0) > len(values),
        nodes=heads,
        counts=np.zeros((trees, classes)),
        observer_of=np.zeros((trees, classes), np.int64),
        subsets=np.zeros((trees, rules.subset_size), np.uint32),
        observers=np.zeros(0, OBSERVER),
        moments=np.zeros((0, 6, len(values))),
        value_counts=np.zeros((0, sum(dense_counts))),
        entries=np.zeros(0, ENTRY),
        free_nodes=np.zeros(1, np.int64),
        free_observers=np.zeros(1, np.int64),
        free_entries=np.zeros(1, np.int64),
        vote_stats=np.tile(np.array([0, 0, rules.log_votes], np.int64), (trees, 1)),
        voter=np.zeros(1, np.int64),
        votes=np.zeros(classes),
        branches=np.zeros((max(2, *values), classes)),
        branch_lengths=np.zeros(max(2, *values), np.int64),
        gains=np.zeros(len(values) + 2 * THRESHOLDS),
        exponents=np.zeros(densities + F64_LANES),
        exponentials=np.zeros(densities + F64_LANES),
    )
    return with_capacity(forest, trees, 1)


def with_capacity(forest: Forest, nodes: int, observers: int) -> Forest:
    """The forest, enlarged to have at least this many free nodes and observers, with entries."""
    for wanted, stack_name, names in (
        (nodes, "free_nodes", ("nodes", "counts", "observer_of", "subsets")),
        (observers, "free_observers", ("observers", "moments", "value_counts")),
        (observers * forest.wide, "free_entries", ("entries",)),
    ):
        stack = getattr(forest, stack_name)
        if stack[0] < wanted:
            old = len(getattr(forest, names[0]))
            new = old + max(wanted, old // 2)
            larger = {name: enlarged(getattr(forest, name), new) for name in names}
            stack = larger[stack_name] = enlarged(stack, new + 1)
            stack[stack[0] + 1 :][: new - old] = np.arange(new - 1, old - 1, -1)
            stack[0] += new - old
            forest = forest._replace(**larger)  # type: ignore[arg-type]
    return forest


def enlarged(array: np.ndarray, length: int) -> np.ndarray:
    larger = np.zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@inlined
def has_capacity(forest: Forest, nodes: int, observers: int) -> bool:
    """Whether enough nodes and observers are free, and entries for `observers` leaf updates."""
    has_entries = forest.free_entries[0] >= observers * forest.wide
    return forest.free_nodes[0] >= nodes and forest.free_observers[0] >= observers and has_entries


@inlined
def subspace_size(forest: Forest) -> int:
    """The number of features that a leaf uses."""
    return forest.rules.subset_size or len(forest.value_starts) - 1


@inlined
def subspace_feature(forest: Forest, leaf: int, n: int) -> int:
    return np.int64(forest.subsets[leaf, n]) if forest.rules.subset_size else n  # type: ignore[return-value]


@inlined
def pop(stack: Ints) -> int:
    stack[0] -= 1
    return stack[stack[0] + 1]


@inlined
def _push(stack: Ints, index: int) -> None:
    stack[0] += 1
    stack[stack[0]] = index


@helper
def new_leaf(forest: Forest) -> int:
    index = pop(forest.free_nodes)
    node = forest.nodes[index]
    node.kind = LEAF
    node.first_child = node.even = node.odd = node.alternate = node.random = NONE
    node.branch = node.length = node.observed = 0
    node.weight_at_last_attempt = node.majority_score = node.bayes_score = 0.0
    forest.counts[index, :] = 0
    forest.observer_of[index, :] = NONE
    return index


@helper
def add_child(forest: Forest, parent: int, branch: int) -> int:
    """Give `parent` an empty leaf."""
    child = new_leaf(forest)
    forest.nodes[child].branch = branch
    link_child(forest.nodes, parent, child)
    return child


@helper
def link_child(nodes: np.ndarray, parent: int, child: int) -> None:
    """Link `child` into its parent's search tree, replacing any child with the same branch."""
    branch = bits = nodes[child].branch
    before, index, odd = NONE, nodes[parent].first_child, 0
    while index != NONE and nodes[index].branch != branch:
        before, odd, bits = index, bits & 1, bits >> 1
        index = nodes[before].odd if odd else nodes[before].even
    if before == NONE:
        nodes[parent].first_child = child
    elif odd:
        nodes[before].odd = child
    else:
        nodes[before].even = child


@helper
def replace_child(forest: Forest, parent: int, old: int, new: int) -> None:
    """Put the detached node `new` in the place of `old`, whose subtree is discarded."""
    nodes = forest.nodes
    nodes[new].branch, nodes[new].even, nodes[new].odd = (
        nodes[old].branch,
        nodes[old].even,
        nodes[old].odd,
    )
    link_child(nodes, parent, new)
    nodes[old].even = nodes[old].odd = NONE
    discard(forest, old)


@helper
def discard(forest: Forest, index: int) -> None:
    """Free a subtree with its alternates. The free stack doubles as the list of nodes to visit."""
    stack = forest.free_nodes
    visited = stack[0]
    if index != NONE:
        _push(stack, index)
    while visited < stack[0]:
        visited += 1
        node = forest.nodes[stack[visited]]
        discard_observers(forest, stack[visited])
        for linked in (node.alternate, node.first_child, node.even, node.odd):
            if linked != NONE:
                _push(stack, linked)


@helper
def discard_observers(forest: Forest, index: int) -> None:
    for observer in forest.observer_of[index]:
        if observer != NONE:
            _push(forest.free_observers, observer)
            _discard_entries(forest, forest.observers[observer].first_entry)
    forest.observer_of[index, :] = NONE
    forest.nodes[index].observed = 0


@helper
def _discard_entries(forest: Forest, first: int) -> None:
    stack = forest.free_entries
    visited = stack[0]
    if first != NONE:
        _push(stack, first)
    while visited < stack[0]:
        visited += 1
        entry = forest.entries[stack[visited]]
        entry.count = 0.0
        for below in (entry.even, entry.odd):
            if below != NONE:
                _push(stack, below)
