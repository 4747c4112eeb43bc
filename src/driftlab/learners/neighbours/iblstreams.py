"""IBLStreams, following the behaviour of its authors' 2011 release."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, Struct
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, kernel
from driftlab.jit.reductions import argmax, copy_into, sum_of
from driftlab.learners.base import Block, Learner
from driftlab.learners.neighbours.search import Points, k_nearest, new_points, put, remove, rescale
from driftlab.learners.neighbours.stored import load_scale, points_state, restore_points
from driftlab.learners.neighbours.thinning import remove_oldest
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

INITIAL_K, MIN_K, MAX_K = 16, 5, 39
NEIGHBOURHOOD, CORE = 50, 5
ERROR_WINDOW = 100
LEAF_SIZE = 15  # the most cases in a leaf of the original's index

_MONITOR = np.dtype(
    [
        ("seen", np.int64),
        ("k", np.int64),
        ("cursor", np.int64),
        ("full", np.int64),
        ("least_rate", np.float64),  # p_min and s_min
        ("least_deviation", np.float64),
        ("errors", np.float64, (3, ERROR_WINDOW)),  # with k - 1, k and k + 1 neighbours
        ("radii", np.float64, ERROR_WINDOW),
    ]
)


class IblSettings(Settings):
    initial_cases: int = Field(default=1000, ge=NEIGHBOURHOOD, le=1_000_000)
    """The first rows, which only fill the case base and determine the distance metric."""
    capacity: int = Field(default=5000, ge=NEIGHBOURHOOD, le=1_000_000)
    """The maximum size of the case base. It is raised to initial_cases if it is smaller."""
    bulk_deletion: Literal["oldest", "spread"] = "oldest"
    """Which cases a drift removes: the oldest overall, or (as the original) in each region."""


class Neighbours(NamedTuple):
    slots: Ints  # nearest first
    distances: Floats  # squared
    votes: Ints  # scratch space, one for each class


class IblStreams(Learner):
    """Instance-based learning with an edited case base (Shaker and Huellermeier, 2012)."""

    settings_class = IblSettings
    settings: IblSettings
    first_chunk = "initial_cases"
    untrained_prediction = 0
    uses_class_count = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        # A binary feature is treated as a scaled number. Features with more values need profiles.
        value_counts = schema.value_counts
        profiled = {j: count for j, count in enumerate(value_counts) if count > 2}
        capacity = max(self.settings.capacity, self.settings.initial_cases)
        self._cases = new_points(capacity, len(value_counts), profiled, len(schema.classes))
        self._nominal_counts = np.array(value_counts, np.int64)
        # The initial cases' class distribution for each nominal value; the last row is overall.
        self._class_distributions = np.zeros((sum(value_counts) + 1, len(schema.classes)))
        self._monitor = np.zeros(1, _MONITOR)
        self._monitor["k"] = INITIAL_K
        self._monitor["least_rate"] = self._monitor["least_deviation"] = np.inf

    def state(self) -> State:
        return {
            "cases": points_state(self._cases),
            "value_shares": self._class_distributions[:-1],
            "class_shares": self._class_distributions[-1],
            "monitor": {name: self._monitor[name][0] for name in _MONITOR.fields or ()},
        }

    def restore(self, saved: SavedState) -> None:
        cases, monitor, saved_monitor = saved.part("cases"), self._monitor[0], saved.part("monitor")
        monitor["seen"], monitor["k"] = (
            saved_monitor.integer("seen"),
            saved_monitor.integer("k", MIN_K, MAX_K + 1),
        )
        monitor["cursor"], monitor["full"] = (
            saved_monitor.integer("cursor", 0, ERROR_WINDOW),
            saved_monitor.integer("full"),
        )
        for name in ("least_rate", "least_deviation", "radii"):
            monitor[name] = saved_monitor.floats(name, *_MONITOR[name].shape)
        monitor["errors"] = saved_monitor.floats("errors", 3, ERROR_WINDOW, within=(0, 1))
        size, filling = (
            len(cases.rows("values", "n")),
            monitor["seen"] < self.settings.initial_cases,
        )
        require(size == monitor["seen"] if filling else size > 0, "seen")

        distributions, scale = self._class_distributions, load_scale(cases)
        distributions[:-1] = saved.floats("value_shares", "values", "classes", within=(0, 2))
        distributions[-1] = saved.floats("class_shares", "classes", within=(0, 1))
        _fill_nominal_metric(self._nominal_counts, distributions, scale, self._cases.profiles)
        restore_points(self._cases, cases, scale)

    def _run(self, block: Block) -> None:
        initial = self.settings.initial_cases
        leaf_size = (
            LEAF_SIZE if self.settings.bulk_deletion == "spread" else len(self._cases.labels)
        )
        _test_then_train(
            self._cases,
            self._monitor,
            self._nominal_counts,
            self._class_distributions,
            initial,
            leaf_size,
            block,
        )


@kernel
def _test_then_train(
    cases: Points,
    monitors: np.ndarray,
    value_counts: Ints,
    distributions: Floats,
    initial_cases: int,
    leaf_size: int,
    block: Block,
) -> None:
    rows, labels, queries, delayed, predictions, votes, alarms = block
    monitor, classes = monitors[0], cases.profiles.shape[1]
    near = Neighbours(
        np.empty(NEIGHBOURHOOD, np.int64), np.empty(NEIGHBOURHOOD), np.empty(classes, np.int64)
    )
    for i in range(len(rows)):
        row, label, filling = rows[i], labels[i], monitor.seen < initial_cases
        found = 0 if filling else k_nearest(cases, queries[i], near.slots, near.distances)
        predictions[i] = 0 if filling else _classify(cases, near, min(monitor.k, found))
        if len(votes) and not filling:
            copy_into(votes[i], near.votes, classes)
        if label == NO_LABEL:
            continue
        if not filling:
            if delayed:
                k_nearest(cases, row, near.slots, near.distances)
            for variant in range(3):
                wrong = _classify(cases, near, min(monitor.k + variant - 1, found)) != label
                monitor.errors[variant, monitor.cursor] = wrong
            monitor.cursor = (monitor.cursor + 1) % ERROR_WINDOW
            monitor.full |= monitor.cursor == ERROR_WINDOW - 1
            _edit_case_base(cases, monitor, near, row, label)
        put(cases, cases.size[0], row, label, monitor.seen)
        monitor.seen += 1
        if monitor.seen == initial_cases:
            _fit_metric(cases, value_counts, distributions)
        if monitor.full:
            alarms[i] = _handle_drift(cases, monitor, classes, leaf_size)
        if monitor.full:
            _adapt_k(monitor)


@allocating
def _fit_metric(cases: Points, value_counts: Ints, distributions: Floats) -> None:
    """Fit the metric to the initial cases.

    Numeric features are scaled by their range. Nominal values are compared by their class
    distributions (the value difference metric).
    """
    size = cases.size[0]
    origin, scale = np.zeros(len(value_counts)), np.zeros(len(value_counts))
    first_value = 0
    for j in range(len(value_counts)):
        column = cases.values[:size, j]
        if value_counts[j] == 0:
            origin[j], spread = column.min(), column.max() - column.min()
            scale[j] = 1 / spread if spread > 1e-50 else 1
            continue
        for slot in range(size):
            distributions[first_value + int(column[slot]), cases.labels[slot]] += 1
        first_value += value_counts[j]
    for slot in range(size):
        distributions[-1, cases.labels[slot]] += 1
    for counts in distributions:
        total = max(sum_of(counts, len(counts)), 1)
        for label in range(len(counts)):
            counts[label] /= total
    _fill_nominal_metric(value_counts, distributions, scale, cases.profiles)
    rescale(cases, origin, scale)


@kernel
def _fill_nominal_metric(
    value_counts: Ints, distributions: Floats, scale: Floats, profiles: Floats
) -> None:
    """Fill in the metric's nominal part. An unseen value gets the overall class distribution."""
    classes = distributions.shape[1]
    for distribution in distributions:
        if sum_of(distribution, classes) == 0:
            copy_into(distribution, distributions[-1], classes)
    first_value = first_profile = 0
    for j in range(len(value_counts)):
        if value_counts[j]:
            scale[j] = 0
        if value_counts[j] == 2:
            for label in range(classes):
                scale[j] += abs(
                    distributions[first_value, label] - distributions[first_value + 1, label]
                )
        elif value_counts[j] > 2:
            for value in range(value_counts[j]):
                copy_into(
                    profiles[first_profile + value], distributions[first_value + value], classes
                )
            first_profile += value_counts[j]
        first_value += value_counts[j]


@helper
def _classify(cases: Points, near: Neighbours, k: int) -> int:
    """The majority of the k nearest; an identical case decides alone. Fills `near.votes`."""
    near.votes[:] = 0
    for slot in near.slots[: 1 if near.distances[0] == 0 else k]:
        near.votes[cases.labels[slot]] += 1
    return argmax(near.votes, len(near.votes))


@helper
def _edit_case_base(
    cases: Points, monitor: Struct, near: Neighbours, row: Floats, label: int
) -> None:
    """Delete the old cases near a new row that the row contradicts or makes redundant."""
    if cases.size[0] < NEIGHBOURHOOD:
        return
    monitor.radii[monitor.cursor] = math.sqrt(near.distances[CORE - 1])
    while _delete_outdated(cases, monitor, near, label):
        if cases.size[0] < NEIGHBOURHOOD:
            return
        k_nearest(cases, row, near.slots, near.distances)
    if cases.size[0] == len(cases.labels):
        oldest = near.slots[0]
        for slot in near.slots[:CORE]:
            if cases.arrivals[slot] < cases.arrivals[oldest]:
                oldest = slot
        remove(cases, oldest)


@helper
def _delete_outdated(cases: Points, monitor: Struct, near: Neighbours, label: int) -> bool:
    """Delete outdated neighbours of a new row. Returns whether any case was deleted.

    The new row and its CORE newest neighbours vote on the current class. A case can be deleted only
    if it is among the CORE nearest and in the older half of the neighbourhood. `Ibl` in
    tests/twins/ is a plain version of this rule.
    """
    slots, class_votes = near.slots, near.votes
    class_votes[:] = 0
    class_votes[label] = 1
    deletable = agreeing = 0  # `deletable` is a bit mask over the nearest cases
    for rank, slot in enumerate(slots):
        newer = 0
        for other in slots:
            newer += cases.arrivals[other] > cases.arrivals[slot]
        class_votes[cases.labels[slot]] += newer < CORE
        agreeing += cases.labels[slot] == label
        if rank < CORE and newer >= NEIGHBOURHOOD // 2:
            deletable |= 1 << rank
    support, class_votes[label] = class_votes[label], 0
    margin = (support - class_votes[argmax(class_votes, len(class_votes))]) / (CORE + 1)
    contradicts = margin > 1 / (len(class_votes) + 1)
    dense = math.sqrt(near.distances[CORE - 1]) < sum_of(monitor.radii, ERROR_WINDOW) / ERROR_WINDOW
    redundant = support == CORE + 1 and agreeing >= NEIGHBOURHOOD - 1 and dense
    deleted = False
    for rank in range(CORE):
        slot = slots[rank]
        if deletable >> rank & 1 and (redundant or (contradicts and cases.labels[slot] != label)):
            moved_from = remove(cases, slot)
            for farther in range(rank + 1, CORE):
                if slots[farther] == moved_from:
                    slots[farther] = slot
            deleted = True
    return deleted


@allocating
def _handle_drift(cases: Points, monitor: Struct, classes: int, leaf_size: int) -> bool:
    """After a sharp rise in the error, delete a matching fraction of the cases, oldest first."""
    errors = monitor.errors[1]
    rate = sum_of(errors, ERROR_WINDOW) / ERROR_WINDOW
    deviation = math.sqrt(rate * (1 - rate) / ERROR_WINDOW)
    if rate + deviation < monitor.least_rate + monitor.least_deviation:
        monitor.least_rate, monitor.least_deviation = rate, deviation
    min_rate = monitor.least_rate
    if not (rate + deviation > min_rate + 4 * monitor.least_deviation and rate - min_rate > 0.25):
        return False
    recent = 0.0
    for back in range(10):
        recent += errors[(monitor.cursor - back) % ERROR_WINDOW]
    fraction = recent / 10 - min_rate
    if fraction <= 0.25:
        return False
    if 1 - rate <= 1 / classes or 1 - min_rate - fraction <= 1 / classes:
        fraction = 1.0
    count = min(int(fraction * cases.size[0]), cases.size[0] - NEIGHBOURHOOD)
    if count > 0:
        remove_oldest(cases, count, leaf_size)
        _reset(monitor)
    return count > 0


@helper
def _adapt_k(monitor: Struct) -> None:
    for step in (-1, 1):
        if sum_of(monitor.errors[1 + step], ERROR_WINDOW) < sum_of(monitor.errors[1], ERROR_WINDOW):
            if MIN_K <= monitor.k + step <= MAX_K:
                monitor.k += step
            _reset(monitor)
            return


@helper
def _reset(monitor: Struct) -> None:
    monitor.cursor, monitor.full = 1, 0
    monitor.least_rate = monitor.least_deviation = np.inf
