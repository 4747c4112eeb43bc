"""Scaling features to [0, pi/2], where SyncStream's sine coupling is monotone."""

from typing import Literal, NamedTuple

import numpy as np

from driftlab._utils.arrays import MIN_SPREAD, Floats, Ints
from driftlab._utils.errors import UserError
from driftlab.jit.decorators import inlined
from driftlab.jit.references import by_reference
from driftlab.learners.neighbours.mismatch import weigh_mismatches
from driftlab.learners.neighbours.search import SPAN, Points, new_points, rescale
from driftlab.learners.robust_range import robust_range
from driftlab.streams.schema import Schema

Scaling = Literal["robust", "recent", "running", "whole"]
NominalDistance = Literal["overlap", "index"]

RESCALING_PERIOD = 100
RECENT_ROWS = 1000


@by_reference
class Ranges(NamedTuple):
    """Each feature's minimum and maximum in each period of RESCALING_PERIOD rows."""

    frozen: bool
    forgets: bool
    lows: Floats  # periods x features
    highs: Floats
    origin: Floats
    scale: Floats
    recent: Floats  # features x RECENT_ROWS, for robust ranges; otherwise it has no columns
    scratch: Ints


def new_scaled_points(
    schema: Schema, scaling: Scaling, nominal_distance: NominalDistance, capacity: int
) -> tuple[Points, Ranges]:
    features, forgets = len(schema.features), scaling in ("robust", "recent")
    shape = (RECENT_ROWS // RESCALING_PERIOD if forgets else 1, features)
    value_counts = schema.value_counts if nominal_distance == "overlap" else ()
    points = new_points(capacity, features, value_counts=value_counts)
    if scaling == "whole":
        for j, feature in enumerate(schema.features):
            if feature.bounds is None:
                raise UserError(f"scaling=whole needs the bounds of feature {feature.name!r}")
            low, high = feature.bounds
            points.origin[j] = low
            points.scale[j] = SPAN / (high - low) if high - low >= MIN_SPREAD else 0
    lows, highs = np.full(shape, np.inf), np.full(shape, -np.inf)
    origin, scale = np.zeros(features), np.zeros(features)
    recent = np.zeros((features, RECENT_ROWS * (scaling == "robust")))
    scratch = np.zeros(max(len(schema.classes), *schema.value_counts), np.int64)
    return points, Ranges(scaling == "whole", forgets, lows, highs, origin, scale, recent, scratch)


@inlined
def update_ranges(ranges: Ranges, points: Points, row: Floats, rows_seen: int) -> None:
    """Take in a learned row: update the ranges, and rescale the points when that is due.

    A constant feature keeps its scale. The scale starts at 0, so the units never matter.
    """
    due = rows_seen < RESCALING_PERIOD or (rows_seen + 1) % RESCALING_PERIOD == 0
    if due and len(points.coded) and points.size[0]:
        weigh_mismatches(points, ranges.scratch)
    if ranges.frozen:
        return
    period = rows_seen // RESCALING_PERIOD % len(ranges.lows)
    low, high = ranges.lows[period], ranges.highs[period]
    if ranges.forgets and rows_seen % RESCALING_PERIOD == 0:
        low[:] = np.inf
        high[:] = -np.inf
    for j in range(len(row)):
        low[j], high[j] = min(low[j], row[j]), max(high[j], row[j])
    for j in range(len(row) if ranges.recent.shape[1] else 0):
        if _is_robust(ranges, points, j):
            ranges.recent[j, rows_seen % RECENT_ROWS] = row[j]
    if not due:
        return
    for j in range(len(row)):
        least, most = np.inf, -np.inf
        for period in range(len(ranges.lows)):
            least, most = min(least, ranges.lows[period, j]), max(most, ranges.highs[period, j])
        if _is_robust(ranges, points, j):
            least, most = robust_range(ranges.recent[j, : rows_seen + 1], least, most)
        ranges.origin[j] = least
        if most - least >= MIN_SPREAD:
            ranges.scale[j] = SPAN / (most - least)
    rescale(points, ranges.origin, ranges.scale)


@inlined
def _is_robust(ranges: Ranges, points: Points, j: int) -> bool:
    return ranges.recent.shape[1] > 0 and not (len(points.nominal) and points.nominal[j])
