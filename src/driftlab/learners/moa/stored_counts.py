"""The observers' counts of nominal values, in a forest's state."""

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import kernel
from driftlab.learners.moa.forest import ENTRY, NONE, Forest
from driftlab.learners.moa.many_values import add_count
from driftlab.state import SavedState, State, require


def counts_state(forest: Forest, observers: Ints) -> State:
    """A table of observers by values, or a list if that would be nearly all zeros."""
    counts = forest.value_counts[observers]
    if not forest.wide:
        return {"value_counts": counts}
    position_of = np.full(len(forest.observers), NONE)
    position_of[observers] = np.arange(len(observers))
    entries = forest.entries[forest.entries["count"] > 0]
    entries = entries[position_of[entries["observer"]] != NONE]
    positions, columns = np.nonzero(counts)
    slots = np.r_[_slots_of_columns(forest)[columns], entries["slot"]]
    owners = np.r_[positions, position_of[entries["observer"]]]
    features = np.searchsorted(forest.value_starts, slots, "right") - 1
    listed = {
        "observer": owners,
        "feature": features,
        "value": slots - forest.value_starts[features],
        "count": np.r_[counts[positions, columns], entries["count"]],
    }
    order = np.lexsort((slots, owners))
    return {"listed_counts": {name: array[order] for name, array in listed.items()}}


def load_counts(forest: Forest, saved: SavedState) -> Forest:
    """Load the counts from the table or the list. New values may have made a feature wide."""
    starts = forest.value_starts
    if "listed_counts" in saved:
        listed = saved.part("listed_counts")
        owners = listed.integers("observer", "n", below=len(forest.observers))
        features = listed.integers("feature", "n", below=len(starts) - 1)
        slots = starts[features] + listed.integers("value", "n")
        require((slots < starts[features + 1]).all(), "value")
        counts = listed.weights("count", "n")
    else:
        table = saved.weights("value_counts", "n", "values")
        owners, slots = np.nonzero(table)
        counts = table[owners, slots]
    column_of = np.full(starts[-1], NONE)
    column_of[_slots_of_columns(forest)] = np.arange(forest.value_counts.shape[1])
    wide = column_of[slots] == NONE
    forest.value_counts[owners[~wide], column_of[slots[~wide]]] = counts[~wide]
    if size := np.count_nonzero(wide):
        forest = forest._replace(entries=np.zeros(size, ENTRY), free_entries=np.r_[size, :size])
        _add_counts(forest, owners[wide], slots[wide], counts[wide])
    return forest


def _slots_of_columns(forest: Forest) -> Ints:
    """The slot of each column of `value_counts`."""
    values = np.diff(forest.value_starts)
    return np.flatnonzero(np.repeat(np.diff(forest.count_starts) > 0, values))


@kernel
def _add_counts(forest: Forest, observers: Ints, slots: Ints, counts: Floats) -> None:
    for at in range(len(slots)):
        add_count(forest, observers[at], slots[at], counts[at])
