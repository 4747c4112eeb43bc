"""The lattice of Section 3.1 and its local rules.

Only active cells are stored, in a ring by time of arrival, and the n^d grid never is. With
T = W = the ring's length and lambda = 1, a cell's age gives its timetag and weight (Eq. 2).
"""

from typing import NamedTuple

import numpy as np

from driftlab.arrays import LARGEST, Flags, Floats, Ints, Labels, Singles
from driftlab.jit.decorators import helper, inlined, kernel
from driftlab.jit.lanes import (
    SINGLES,
    aligned_zeros,
    at_most,
    broadcast,
    greater,
    load,
    set_bits,
    store,
    trailing_zeros,
)
from driftlab.state import Saved, State
from driftlab.streams.schema import Schema

HANDFUL = 4  # the neighbours that an automatic radius should hold
REBINNING_ROWS = 512

INACTIVE = AUTOMATIC = -1

_BY_SLOT = ("rows", "labels", "arrivals", "suppressed")


class Lattice(NamedTuple):
    bins: int
    radius: int  # or AUTOMATIC
    adds_steps: bool  # von Neumann's neighbourhood, and not Moore's
    keeps_history: bool
    cell_shares: Floats  # by radius: the chance that two random cells are neighbours
    numeric: Flags
    lows: Floats
    bin_factors: Floats
    # By slot.
    rows: Floats
    labels: Labels
    arrivals: Ints  # INACTIVE for a cell that was overwritten, or never used
    suppressed: Flags  # its weight is lowered by W / 2
    coordinates: Singles  # features x slots, padded to whole vectors
    classes: Singles  # the labels again, for vectors; NaN where a slot is inactive
    active: Ints  # one element: how many slots are
    # Scratch space.
    distances: Singles
    found: Ints


def new_lattice(
    schema: Schema,
    lifetime: int,
    bins: int,
    radius: int,
    neighbourhood: str = "moore",
    history: bool = False,
) -> Lattice:
    sizes = np.array([len(feature.values or range(bins)) for feature in schema.features])
    adds_steps, padded = neighbourhood == "von-neumann", lifetime + -lifetime % SINGLES
    return Lattice(
        bins=bins,
        radius=0 if neighbourhood == "cell" else radius or AUTOMATIC,
        adds_steps=adds_steps,
        keeps_history=history,
        cell_shares=_shares_by_steps(sizes) if adds_steps else _shares_by_box(sizes),
        numeric=np.array([feature.values is None for feature in schema.features]),
        lows=np.zeros(len(sizes)),
        bin_factors=np.zeros(len(sizes)),
        rows=np.zeros((lifetime, len(sizes))),
        labels=np.zeros(lifetime, np.int32),
        arrivals=np.full(lifetime, INACTIVE, np.int64),
        suppressed=np.zeros(lifetime, bool),
        coordinates=aligned_zeros(len(sizes) * padded).reshape(len(sizes), padded),
        classes=np.full(padded, np.nan, np.float32),
        active=np.zeros(1, np.int64),
        distances=aligned_zeros(padded),
        found=np.zeros(padded, np.int64),
    )


def _shares_by_box(sizes: Ints) -> Floats:
    beyond = np.maximum(sizes - np.arange(sizes.max() + 1)[:, None] - 1, 0)
    return (1 - beyond * (beyond + 1) / sizes**2).prod(axis=1)


def _shares_by_steps(sizes: Ints) -> Floats:
    """The steps along each axis are independent, so their distributions are convolved."""
    length = int(sizes.sum())
    spectrum = np.ones(length // 2 + 1, complex)
    for size in sizes:
        steps = np.arange(size)
        spectrum *= np.fft.rfft((size - steps) * np.where(steps, 2, 1) / size**2, length)
    return np.append(np.fft.irfft(spectrum, length).cumsum().round(12), 1)


def lattice_state(lattice: Lattice, seen: int) -> State:
    by_slot = {name: getattr(lattice, name)[:seen] for name in _BY_SLOT}
    return by_slot | {"lows": lattice.lows, "bin_factors": lattice.bin_factors}


def restore_lattice(lattice: Lattice, saved: Saved, seen: int) -> None:
    filled = min(seen, len(lattice.labels))
    lattice.lows[:] = saved.floats("lows", "features", within=(-LARGEST, LARGEST))
    lattice.bin_factors[:] = saved.weights("bin_factors", "features")
    lattice.rows[:filled] = saved.rows("rows", filled)
    lattice.labels[:filled] = saved.labels("labels", filled)
    lattice.arrivals[:filled] = saved.integers("arrivals", filled, low=INACTIVE, below=seen)
    lattice.suppressed[:filled] = saved.flags("suppressed", filled)
    active = np.flatnonzero(lattice.arrivals != INACTIVE)
    lattice.active[0], lattice.classes[active] = len(active), lattice.labels[active]
    _locate_all(lattice, filled)


def timetags(lattice: Lattice, seen: int) -> Ints:
    """Each slot's timetag after `seen` rows; 0 if it is inactive."""
    ages = seen - 1 - lattice.arrivals
    return np.where(lattice.arrivals == INACTIVE, 0, len(ages) - ages)


def weights(lattice: Lattice, seen: int) -> Floats:
    return np.maximum(timetags(lattice, seen) - lattice.suppressed * len(lattice.labels) / 2, 0)


def selected(lattice: Lattice, seen: int) -> Ints:
    """The slots whose weight is above W / 2, oldest first."""
    slots = np.flatnonzero(weights(lattice, seen) > len(lattice.labels) / 2)
    return slots[lattice.arrivals[slots].argsort()]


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
            lattice.coordinates[j, slot] = _coordinate(lattice, j, rows[i, j])
        if now & (now - 1) == 0 or now % REBINNING_ROWS == 0:  # often at first
            _rebin(lattice, min(now + 1, len(arrivals)))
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


@kernel
def _locate_all(lattice: Lattice, filled: int) -> None:
    for j in range(len(lattice.numeric)):
        for slot in range(filled):
            lattice.coordinates[j, slot] = _coordinate(lattice, j, lattice.rows[slot, j])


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


@helper
def _coordinate(lattice: Lattice, j: int, value: float) -> int:
    if not lattice.numeric[j]:
        return int(value)
    return int(min(max((value - lattice.lows[j]) * lattice.bin_factors[j], 0), lattice.bins - 1))


@helper
def _rebin(lattice: Lattice, filled: int) -> None:
    """Cut each number's range over the rows in the ring into equal bins: only the past counts."""
    for j in range(len(lattice.numeric)):
        if lattice.numeric[j]:
            low, high = np.inf, -np.inf
            for slot in range(filled):
                low, high = min(low, lattice.rows[slot, j]), max(high, lattice.rows[slot, j])
            lattice.lows[j] = low
            lattice.bin_factors[j] = lattice.bins / (high - low) if high - low > 1e-50 else 0
            for slot in range(filled):
                lattice.coordinates[j, slot] = _coordinate(lattice, j, lattice.rows[slot, j])
