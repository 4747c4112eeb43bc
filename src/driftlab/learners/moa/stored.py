"""The state of a forest: its nodes with parents before children, and their observers."""

from collections.abc import Iterable

import numpy as np

from driftlab._utils.arrays import Ints
from driftlab.jit.decorators import kernel
from driftlab.learners.moa.forest import (
    HEAD,
    HIGH,
    LEAF,
    LOW,
    MEAN,
    MULTIWAY,
    NODE,
    NONE,
    OBSERVER,
    SCATTER,
    Forest,
    TreeRules,
    enlarged,
    link_child,
    new_forest,
)
from driftlab.learners.moa.stored_counts import counts_state, load_counts
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

ALTERNATE = -1  # the saved `branch` of an alternate

_SCORES = ("weight_at_last_attempt", "majority_score", "bayes_score")
_MOMENTS = {"means": MEAN, "scatters": SCATTER, "lows": LOW, "highs": HIGH}


def forest_state(forest: Forest, heads: Iterable[int]) -> tuple[State, Ints]:
    """The state of the trees below these heads, and each saved node's index in the forest."""
    order, parents, branches = _walk(forest.nodes, heads)
    nodes, observer_of = forest.nodes[order], forest.observer_of[order]
    inner = nodes["kind"] != LEAF
    observed = np.nonzero(observer_of != NONE)
    observers = observer_of[observed]
    state = {
        "parent": parents,
        "branch": branches,
        "kind": nodes["kind"],
        "feature": np.where(inner, nodes["feature"], 0),
        "threshold": np.where(inner, nodes["threshold"], 0),
        "counts": forest.counts[order],
        **{name: nodes[name] for name in ("length", "random", *_SCORES)},
        "observers": {
            "node": observed[0],
            "label": observed[1],
            "weight": forest.observers["weight"][observers],
            **counts_state(forest, observers),
            **{name: forest.moments[observers, at] for name, at in _MOMENTS.items()},
        },
    }
    if forest.rules.subset_size:
        state["subsets"] = forest.subsets[order].astype(np.int64) * nodes["observed"][:, None]
    if forest.rules.watches_votes:
        state["vote_stats"] = forest.vote_stats
    return state, order


def load_forest(
    saved: SavedState, schema: Schema, rules: TreeRules, heads: int, trees: int
) -> Forest:
    """Load a forest with `heads` heads. The first `trees` of them get the saved trees."""
    empty = new_forest(schema, rules, heads)
    nodes = np.concatenate([empty.nodes[:heads], _load_nodes(saved, schema)])
    _link(nodes, heads, trees, saved)
    counts = saved.weights("counts", "nodes", "classes")

    saved_observers = saved.part("observers")
    owners = heads + saved_observers.integers("node", "n", below=len(counts))
    observer_of = np.full((len(nodes), len(schema.classes)), NONE)
    observer_of[owners, saved_observers.labels("label", "n")] = np.arange(len(owners))
    require(np.count_nonzero(observer_of != NONE) == len(owners), "observers")
    nodes["observed"][owners] = 1
    observers, moments = np.ones(len(owners), OBSERVER), enlarged(empty.moments[:0], len(owners))
    observers["weight"], observers["first_entry"] = saved_observers.weights("weight", "n"), NONE
    moments[:, LOW], moments[:, HIGH] = (
        saved_observers.rows("lows", "n"),
        saved_observers.rows("highs", "n"),
    )
    for name in ("means", "scatters"):
        moments[:, _MOMENTS[name]] = saved_observers.floats(name, "n", "features")
    subsets = enlarged(empty.subsets[:0], len(nodes))
    if size := rules.subset_size:
        subsets[heads:] = saved.integers("subsets", "nodes", size, below=len(schema.features))
    if rules.watches_votes:
        empty.vote_stats[:] = saved.integers("vote_stats", *empty.vote_stats.shape)
    forest = empty._replace(
        subsets=subsets,
        nodes=nodes,
        counts=np.vstack([empty.counts[:heads], counts]),
        observer_of=observer_of,
        observers=observers,
        moments=moments,
        value_counts=enlarged(empty.value_counts[:0], len(owners)),
        free_nodes=np.zeros(len(nodes) + 1, np.int64),
        free_observers=np.zeros(len(owners) + 1, np.int64),
    )
    return load_counts(forest, saved_observers)


def _walk(nodes: np.ndarray, heads: Iterable[int]) -> tuple[Ints, Ints, Ints]:
    """Breadth first: each node's index, its parent's place in that order, and its branch."""
    first_child, even, odd, alternate, branch = (
        nodes[name].tolist() for name in ("first_child", "even", "odd", "alternate", "branch")
    )
    found = [(first_child[head], NONE, 0) for head in heads]
    for position, (index, _, _) in enumerate(found):
        require(index >= 0 and len(found) <= len(nodes), "a tree")
        if alternate[index] != NONE:
            found.append((alternate[index], position, ALTERNATE))
        children = [first_child[index]]
        for child in children:
            if child != NONE and len(children) <= 2 * len(nodes):
                children += [even[child], odd[child]]
        by_branch = sorted((branch[child], child) for child in children if child != NONE)
        found += [(child, position, number) for number, child in by_branch]
    order, parents, branches = np.array(found, np.int64).reshape(-1, 3).T
    return order, parents, branches


def _load_nodes(saved: SavedState, schema: Schema) -> np.ndarray:
    kinds = saved.integers("kind", "nodes", below=HEAD)
    nodes = np.zeros(len(kinds), NODE)
    nodes["kind"] = kinds
    nodes["first_child"] = nodes["even"] = nodes["odd"] = nodes["alternate"] = NONE
    nodes["feature"] = saved.integers("feature", "nodes", below=len(schema.features))
    nodes["length"] = saved.integers("length", "nodes", below=len(schema.classes) + 1)
    nodes["random"] = saved.integers("random", "nodes", low=NONE, below=1 << 48)
    for name in ("threshold", *_SCORES):
        nodes[name] = saved.floats(name, "nodes")
    require(np.array(schema.value_counts)[nodes["feature"][kinds == MULTIWAY]].all(), "feature")
    return nodes


def _link(nodes: np.ndarray, heads: int, trees: int, saved: SavedState) -> None:
    """Validate and restore the links between nodes. Parents must come first, so no cycle forms."""
    parents = saved.integers("parent", "nodes", low=NONE)
    branches = saved.integers("branch", "nodes", low=ALTERNATE)
    positions, kinds = np.arange(len(parents)), nodes["kind"][heads:]
    require(len(parents) >= trees and (parents < positions).all(), "parent")
    require(
        ((parents == NONE) == (positions < trees)).all() and not branches[:trees].any(), "a root"
    )
    require((kinds[parents[trees:]] != LEAF).all(), "parent")
    require((kinds[branches == ALTERNATE] == LEAF).all(), "an alternate")
    require(
        len({*zip(parents[trees:], branches[trees:], strict=True)}) == len(positions) - trees,
        "branch",
    )
    nodes["branch"][heads:] = np.maximum(branches, 0)
    nodes["first_child"][:trees] = heads + positions[:trees]
    alternates = branches == ALTERNATE
    nodes["alternate"][heads + parents[alternates]] = heads + positions[alternates]
    children = (positions >= trees) & ~alternates
    _link_children(nodes, heads + parents[children], heads + positions[children])


@kernel
def _link_children(nodes: np.ndarray, parents: Ints, children: Ints) -> None:
    for at in range(len(children)):
        link_child(nodes, parents[at], children[at])
