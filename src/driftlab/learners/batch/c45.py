"""C4.5 (Quinlan, 1993) with the defaults of Weka's J48."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from driftlab._utils.arrays import Floats, Labels, read_only
from driftlab.jit.decorators import kernel
from driftlab.learners.batch.c45_growing import LEAST_CASES, Training, grow
from driftlab.learners.batch.c45_pruning import collapse, prune
from driftlab.learners.batch.c45_tree import NODE, Tree, child_for
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema


@dataclass(frozen=True)
class C45:
    tree: Tree

    def probabilities(self, rows: Floats) -> Floats:
        shares = np.empty((len(rows), self.tree.counts.shape[1]))
        _look_up(self.tree, read_only(rows, np.float64), shares)
        return shares

    def state(self) -> State:
        """The nodes that pruning left, breadth first."""
        nodes, order = self.tree.nodes, [0]
        for index in order:
            first, branches = nodes["first_child"][index], nodes["branches"][index]
            require(len(order) + branches <= len(nodes), "a tree")
            order += range(first, first + branches) if branches else ()
        kept = nodes[order]
        return {
            "kind": "dt",
            "branches": kept["branches"],
            "feature": np.where(kept["branches"], kept["feature"], 0),
            "threshold": np.where(kept["branches"], kept["threshold"], 0),
            "rows": kept["stop"] - kept["start"],
            "counts": self.tree.counts[order],
        }

    @classmethod
    def saved(cls, saved: SavedState, schema: Schema) -> Self:
        counts = saved.weights("counts", "nodes", "classes")
        nodes = np.zeros(len(counts), NODE)
        branches = nodes["branches"] = saved.integers("branches", "nodes", below=len(nodes))
        nodes["first_child"] = 1 + np.cumsum(branches) - branches
        nodes["feature"] = saved.integers("feature", "nodes", below=len(schema.features))
        nodes["threshold"] = saved.floats("threshold", "nodes")
        nodes["stop"] = saved.integers("rows", "nodes")
        follow = nodes["first_child"] > np.arange(len(nodes))
        require(branches.sum() == len(nodes) - 1 and follow.all(), "branches")
        inner = nodes[branches > 0]
        nominal = np.array(schema.value_counts)[inner["feature"]] > 0
        require((np.isnan(inner["threshold"]) == nominal).all(), "threshold")
        return cls(Tree(nodes, counts))


def fit_c45(rows: Floats, labels: Labels, schema: Schema) -> C45:
    values = np.array(schema.value_counts, np.int64)
    numeric = [j for j, count in enumerate(schema.value_counts) if not count]
    columns, branches = rows.T[numeric], max(2, *schema.value_counts)
    orders = columns.argsort(axis=1) if numeric else np.arange(len(rows))[None]
    training = Training(
        rows=read_only(rows, np.float64),
        labels=labels.astype(np.uint32),
        values=values,
        orders=np.ascontiguousarray(orders, np.uint32),
        sorted_columns=np.sort(np.ascontiguousarray(columns), axis=1),
        n_log_n=_n_log_n(len(rows).bit_length()),
        table=np.zeros((branches, len(schema.classes)), np.int64),
    )
    most = 1 + branches * (len(rows) // LEAST_CASES)
    room = Tree(np.empty(most, NODE), np.empty((most, len(schema.classes))))
    made = _build(room, training)
    return C45(Tree(room.nodes[:made].copy(), room.counts[:made].copy()))


@cache
def _n_log_n(bits: int) -> Floats:
    sizes = np.arange(2**bits, dtype=np.float64)
    return sizes * np.log2(np.maximum(sizes, 1))


@kernel
def _build(room: Tree, training: Training) -> int:
    made = grow(room, training)
    tree = Tree(room.nodes[:made], room.counts[:made])
    collapse(tree)
    prune(tree, training.rows, training.labels)
    return made


@kernel
def _look_up(tree: Tree, rows: Floats, shares: Floats) -> None:
    nodes = tree.nodes
    for i in range(len(rows)):
        index = np.uint64(0)
        while nodes[index].branches:
            child = np.uint64(child_for(tree, int(index), rows[i]))
            # A value that is newer than the tree, or an empty branch, leaves it to the parent.
            newer = child >= np.uint64(nodes[index].first_child + nodes[index].branches)
            if newer or nodes[child].start == nodes[child].stop:
                break
            index = child
        for label in range(shares.shape[1]):
            shares[i, label] = tree.counts[index, label] / (nodes[index].stop - nodes[index].start)
