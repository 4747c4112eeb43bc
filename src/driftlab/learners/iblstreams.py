"""IBLStreams, after the behaviour of its authors' release of 2011."""

import math
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from driftlab.arrays import NO_LABEL, Floats, Ints, Labels, Record
from driftlab.learners.base import Learner
from driftlab.learners.compiling import allocating, kernel, routine
from driftlab.learners.neighbours import Points, k_nearest, new_points, put, remove, rescale
from driftlab.learners.reductions import first_largest, sum_of
from driftlab.learners.settings import Settings
from driftlab.streams.schema import Schema

FIRST_K, LEAST_K, MOST_K = 16, 5, 39
NEIGHBOURHOOD, CORE = 50, 5
RING = 100

_MONITOR = np.dtype(
    [
        ("seen", np.int64),
        ("k", np.int64),
        ("cursor", np.int64),
        ("full", np.int64),
        ("least_rate", np.float64),  # p_min and s_min
        ("least_deviation", np.float64),
        ("errors", np.float64, (3, RING)),  # with k - 1, k and k + 1 neighbours
        ("radii", np.float64, RING),
    ]
)


class IblSettings(Settings):
    initial_cases: int = Field(default=1000, ge=NEIGHBOURHOOD, le=1_000_000)
    """Rows that only fill the case base, and fix the metric for good."""
    capacity: int = Field(default=5000, ge=NEIGHBOURHOOD, le=1_000_000)
    """The most cases held; at least initial_cases."""


class Neighbours(NamedTuple):
    slots: Ints  # nearest first
    distances: Floats  # squared
    votes: Ints  # scratch space, one for each class


class IblStreams(Learner):
    """A case base edited around each new row (Shaker and Huellermeier, 2012)."""

    settings_class = IblSettings
    settings: IblSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        # A feature with two values is a number with a scale. Those with more need profiles.
        values = schema.value_counts
        profiled = {j: count for j, count in enumerate(values) if count > 2}
        capacity = max(self.settings.capacity, self.settings.initial_cases)
        self._cases = new_points(capacity, len(values), profiled, len(schema.classes))
        self._values = np.array(values, np.int64)
        self._monitor = np.zeros(1, _MONITOR)
        self._monitor["k"] = FIRST_K
        self._monitor["least_rate"] = self._monitor["least_deviation"] = np.inf

    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        state = (self._cases, self._monitor, self._values, self.settings.initial_cases)
        _learn_cases(*state, rows, labels, queries, delayed, predictions)


@kernel
def _learn_cases(
    cases: Points,
    monitors: np.ndarray,
    values: Ints,
    initial_cases: int,
    rows: Floats,
    labels: Labels,
    queries: Floats,
    delayed: bool,
    predictions: Labels,
) -> None:
    monitor, classes = monitors[0], cases.profiles.shape[1]
    near = Neighbours(
        np.empty(NEIGHBOURHOOD, np.int64), np.empty(NEIGHBOURHOOD), np.empty(classes, np.int64)
    )
    for i in range(len(rows)):
        row, label, filling = rows[i], labels[i], monitor.seen < initial_cases
        found = 0 if filling else k_nearest(cases, queries[i], near.slots, near.distances)
        predictions[i] = 0 if filling else _classify(cases, near, min(monitor.k, found))
        if label == NO_LABEL:
            continue
        if not filling:
            if delayed:
                k_nearest(cases, row, near.slots, near.distances)
            for ring in range(3):
                wrong = _classify(cases, near, min(monitor.k + ring - 1, found)) != label
                monitor.errors[ring, monitor.cursor] = wrong
            monitor.cursor = (monitor.cursor + 1) % RING
            monitor.full |= monitor.cursor == RING - 1
            _edit(cases, monitor, near, row, label)
        put(cases, cases.size[0], row, label, monitor.seen)
        monitor.seen += 1
        if monitor.seen == initial_cases:
            _fix_metric(cases, values)
        if monitor.full:
            _answer_drift(cases, monitor, classes)
        if monitor.full:
            _adapt_k(monitor)


@allocating
def _fix_metric(cases: Points, values: Ints) -> None:
    """Numbers count against their range so far, and nominal values by their class shares."""
    size, classes = cases.size[0], cases.profiles.shape[1]
    origin, scale = np.zeros(len(values)), np.zeros(len(values))
    first_profile = 0
    for j in range(len(values)):
        column = cases.values[:size, j]
        if values[j] == 0:
            origin[j], spread = column.min(), column.max() - column.min()
            scale[j] = 1 / spread if spread > 1e-50 else 1
            continue
        counts = np.zeros((values[j] + 1, classes))  # the last row is for all values together
        for slot in range(size):
            counts[int(column[slot]), cases.labels[slot]] += 1
            counts[-1, cases.labels[slot]] += 1
        for value in range(values[j]):
            source = counts[value] if counts[value].sum() else counts[-1]
            total = source.sum()
            for label in range(classes):
                counts[value, label] = source[label] / total
                if values[j] > 2:
                    cases.profiles[first_profile + value, label] = counts[value, label]
        if values[j] > 2:
            first_profile += values[j]
        elif values[j] == 2:
            for label in range(classes):
                scale[j] += abs(counts[0, label] - counts[1, label])
    rescale(cases, origin, scale)


@routine
def _classify(cases: Points, near: Neighbours, k: int) -> int:
    if near.distances[0] == 0:
        return cases.labels[near.slots[0]]
    near.votes[:] = 0
    for slot in near.slots[:k]:
        near.votes[cases.labels[slot]] += 1
    return first_largest(near.votes, len(near.votes))


@routine
def _edit(cases: Points, monitor: Record, near: Neighbours, row: Floats, label: int) -> None:
    """Delete the old cases near a new row that it contradicts, or that it makes redundant."""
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


@routine
def _delete_outdated(cases: Points, monitor: Record, near: Neighbours, label: int) -> bool:
    slots, panel = near.slots, near.votes
    panel[:] = 0
    panel[label] = 1
    candidates = agreeing = 0
    for at, slot in enumerate(slots):
        newer = 0
        for other in slots:
            newer += cases.arrivals[other] > cases.arrivals[slot]
        panel[cases.labels[slot]] += newer < CORE
        agreeing += cases.labels[slot] == label
        if at < CORE and newer >= NEIGHBOURHOOD // 2:
            candidates |= 1 << at
    support, panel[label] = panel[label], 0
    contradicts = (support - panel[first_largest(panel, len(panel))]) / (CORE + 1) > 1 / (
        len(panel) + 1
    )
    redundant = (
        support == CORE + 1
        and agreeing >= NEIGHBOURHOOD - 1
        and math.sqrt(near.distances[CORE - 1]) < sum_of(monitor.radii, RING) / RING
    )
    deleted = False
    for at in range(CORE):
        if candidates >> at & 1 and (
            redundant or (contradicts and cases.labels[slots[at]] != label)
        ):
            moved = remove(cases, slots[at])
            for later in range(at + 1, CORE):
                if slots[later] == moved:
                    slots[later] = slots[at]
            deleted = True
    return deleted


@allocating
def _answer_drift(cases: Points, monitor: Record, classes: int) -> None:
    """After a sharp rise in the error, forget a matching share of the cases, oldest first."""
    errors = monitor.errors[1]
    rate = sum_of(errors, RING) / RING
    deviation = math.sqrt(rate * (1 - rate) / RING)
    if rate + deviation < monitor.least_rate + monitor.least_deviation:
        monitor.least_rate, monitor.least_deviation = rate, deviation
    least = monitor.least_rate
    if not (rate + deviation > least + 4 * monitor.least_deviation and rate - least > 0.25):
        return
    recent = 0.0
    for back in range(10):
        recent += errors[(monitor.cursor - back) % RING]
    share = recent / 10 - least
    if share <= 0.25:
        return
    if 1 - rate <= 1 / classes or 1 - least - share <= 1 / classes:
        share = 1.0
    count = min(int(share * cases.size[0]), cases.size[0] - NEIGHBOURHOOD)
    for _ in range(count):
        remove(cases, int(cases.arrivals[: cases.size[0]].argmin()))
    if count > 0:
        _reset(monitor)


@routine
def _adapt_k(monitor: Record) -> None:
    for step in (-1, 1):
        if sum_of(monitor.errors[1 + step], RING) < sum_of(monitor.errors[1], RING):
            if LEAST_K <= monitor.k + step <= MOST_K:
                monitor.k += step
            _reset(monitor)
            return


@routine
def _reset(monitor: Record) -> None:
    monitor.cursor, monitor.full = 1, 0
    monitor.least_rate = monitor.least_deviation = np.inf
