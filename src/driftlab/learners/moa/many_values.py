"""An observer's sparse counts for features with many values, of which a leaf sees only a few.

The counts form a digital search tree: the bits of a value's slot, lowest first, lead to its entry.
"""

import numpy as np

from driftlab.jit.decorators import helper
from driftlab.learners.moa.forest import NONE, Forest, pop


@helper
def count_of(entries: np.ndarray, first: int, slot: int) -> float:
    index, bits = first, slot
    while index != NONE:
        entry = entries[index]
        if entry.slot == slot:
            return entry.count
        index, bits = entry.odd if bits & 1 else entry.even, bits >> 1
    return 0.0


@helper
def add_count(forest: Forest, observer: int, slot: int, weight: float) -> None:
    index, bits, parent, odd = forest.observers[observer].first_entry, slot, NONE, 0
    while index != NONE and forest.entries[index].slot != slot:
        parent, odd, bits = index, bits & 1, bits >> 1
        index = forest.entries[parent].odd if odd else forest.entries[parent].even
    if index == NONE:
        index = pop(forest.free_entries)
        entry = forest.entries[index]
        entry.slot, entry.count, entry.even, entry.odd = slot, 0.0, NONE, NONE
        entry.observer = observer
        if parent == NONE:
            forest.observers[observer].first_entry = index
        elif odd:
            forest.entries[parent].odd = index
        else:
            forest.entries[parent].even = index
    forest.entries[index].count += weight
