"""The neighbourhoods of Eq. 3, and the two local rules that suppress cells."""

import numpy as np

from driftlab.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import helper, inlined, kernel
from driftlab.jit.lanes import (
    SINGLES,
    at_most,
    broadcast,
    greater,
    load,
    set_bits,
    store,
    trailing_zeros,
)
from driftlab.learners.automata.lattice import AUTOMATIC, INACTIVE, Lattice, coordinate, rebin

HANDFUL = 4  # the neighbours that an automatic radius should hold
REBINNING_ROWS = 512


@kernel
def place(lattice: Lattice, rows: Floats, labels: Labels, seen: int) -> None:
    """Activate each row's cell, and apply the noise rule (Section 3.2)."""
    arrivals = lattice.arrivals
    for i in range(len(rows)):
        now = seen + i
        slot = now % len(arrivals)  # its last cell has just run out of time
        _deactivate(lattice, slot)
        for j in range(rows.shape[1]):
            lattice.rows[slot, j] = rows[i, j]
            lattice.coordinates[j, slot] = coordinate(lattice, j, rows[i, j])
        if now & (now - 1) == 0 or now % REBINNING_ROWS == 0:  # often at first
            rebin(lattice, min(now + 1, len(arrivals)))
        _measure_from(lattice, slot)
        if not lattice.keeps_history:
            for other in lattice.found[: _find_within(lattice, 0)]:
                _deactivate(lattice, other)
        lattice.active[0] += 1
        lattice.suppressed[slot] = _is_outvoted(lattice, labels[i], current_radius(lattice))
        arrivals[slot], lattice.labels[slot], lattice.classes[slot] = now, labels[i], labels[i]


@inlined
def _deactivate(lattice: Lattice, slot: int) -> None:
    lattice.active[0] -= lattice.arrivals[slot] != INACTIVE
    lattice.arrivals[slot], lattice.classes[slot] = INACTIVE, np.nan


@helper
def _is_outvoted(lattice: Lattice, label: int, radius: int) -> bool:
    """Whether most of the active cells within a radius have another class. NaN fails every test."""
    limit, own = broadcast(np.float32(radius)), broadcast(np.float32(label))
    neighbours = agreeing = 0
    for start in range(0, len(lattice.distances), SINGLES):
        near, classes = at_most(load(lattice.distances, start), limit), load(lattice.classes, start)
        below, above = at_most(classes, own), at_most(own, classes)
        neighbours += set_bits(near & (below | above))
        agreeing += set_bits(near & below & above)
    return 2 * agreeing < neighbours


@kernel
def answer_change(lattice: Lattice, misclassified: Ints) -> None:
    """The change rule (Section 3.3). `misclassified` has the numbers of rows, ascending."""
    arrivals, radius = lattice.arrivals, current_radius(lattice)
    for number in misclassified:
        slot = number % len(arrivals)
        if arrivals[slot] != number:
            continue
        lattice.suppressed[slot] = False
        _measure_from(lattice, slot)
        for other in lattice.found[: _find_within(lattice, radius)]:
            if arrivals[other] < number:
                lattice.suppressed[other] |= lattice.labels[other] != lattice.labels[slot]


@helper
def current_radius(lattice: Lattice) -> int:
    """The least radius at which evenly spread cells would have a handful of neighbours each."""
    if lattice.radius != AUTOMATIC:
        return lattice.radius
    active, radius = lattice.active[0], 1
    while lattice.cell_shares[radius] < 1 and active * lattice.cell_shares[radius] < HANDFUL:
        radius += 1
    return radius


@helper
def _measure_from(lattice: Lattice, slot: int) -> None:
    """The generalised Moore neighbourhood (Eq. 3) is a ball in the Chebyshev distance.

    Von Neumann's is one in the sum of the steps.
    """
    distances, zero = lattice.distances, broadcast(np.float32(0))
    for j in range(len(lattice.coordinates)):
        column = lattice.coordinates[j]
        own = broadcast(column[slot])
        for start in range(0, len(distances), SINGLES):
            steps = greater(load(column, start) - own, own - load(column, start))
            before = load(distances, start) if j else zero
            store(
                distances, start, before + steps if lattice.adds_steps else greater(before, steps)
            )


@helper
def _find_within(lattice: Lattice, radius: int) -> int:
    """List the active slots within a radius of the one last measured from. Returns how many."""
    limit, count = broadcast(np.float32(radius)), 0
    for start in range(0, len(lattice.distances), SINGLES):
        classes = load(lattice.classes, start)
        near = at_most(load(lattice.distances, start), limit) & at_most(classes, classes)
        while near:
            lattice.found[count] = start + trailing_zeros(near)
            count, near = count + 1, near & (near - 1)
    return count
