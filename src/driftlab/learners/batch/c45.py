"""C4.5 (Quinlan, 1993) with the defaults of Weka's J48."""

from dataclasses import dataclass

import numpy as np

from driftlab.arrays import Floats, Labels, read_only
from driftlab.learners.batch.c45_growing import LEAST_CASES, Training, grow
from driftlab.learners.batch.c45_pruning import collapse, prune
from driftlab.learners.batch.c45_tree import NODE, Tree, child_for
from driftlab.learners.compiling import kernel
from driftlab.streams.schema import Schema


@dataclass(frozen=True)
class C45:
    tree: Tree

    def probabilities(self, rows: Floats) -> Floats:
        shares = np.empty((len(rows), self.tree.counts.shape[1]))
        _look_up(self.tree, read_only(rows, np.float64), shares)
        return shares


def fit_c45(rows: Floats, labels: Labels, schema: Schema) -> C45:
    values = np.array(schema.value_counts, np.int64)
    columns, branches = np.ascontiguousarray(rows.T), max(2, values.max())
    sizes = np.arange(len(rows) + 1, dtype=np.float64)
    training = Training(
        rows=read_only(rows, np.float64),
        labels=read_only(labels, np.int32),
        values=values,
        orders=columns.argsort(axis=1),
        sorted_columns=np.sort(columns, axis=1),
        n_log_n=sizes * np.log2(np.maximum(sizes, 1)),
        table=np.zeros((branches, len(schema.classes)), np.int64),
    )
    most = 1 + branches * (len(rows) // LEAST_CASES)
    room = Tree(np.empty(most, NODE), np.empty((most, len(schema.classes))))
    made = _build(room, training)
    return C45(Tree(room.nodes[:made].copy(), room.counts[:made].copy()))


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
        index = 0
        while nodes[index].branches:
            child = child_for(tree, index, rows[i])
            if nodes[child].start == nodes[child].stop:  # an empty branch leaves it to its parent
                break
            index = child
        for label in range(shares.shape[1]):
            shares[i, label] = tree.counts[index, label] / (nodes[index].stop - nodes[index].start)
