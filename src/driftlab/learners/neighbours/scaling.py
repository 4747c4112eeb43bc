"""Scaling features to [0, pi/2], where SyncStream's sine coupling is monotone."""

import math
from typing import Literal, NamedTuple

import numpy as np

from driftlab._utils.arrays import MIN_SPREAD, Floats
from driftlab._utils.errors import UserError
from driftlab.jit.decorators import inlined
from driftlab.jit.references import by_reference
from driftlab.learners.neighbours.search import Points, new_points, rescale
from driftlab.streams.schema import Schema

Scaling = Literal["recent", "running", "whole"]

RESCALING_PERIOD = 100
RECENT_ROWS = 1000

SPAN = math.pi / 2


@by_reference
class Ranges(NamedTuple):
    """Each feature's minimum and maximum in each period of RESCALING_PERIOD rows."""

    frozen: bool
    forgets: bool
    lows: Floats  # periods x features
    highs: Floats
    origin: Floats
    scale: Floats


def new_scaled_points(schema: Schema, scaling: Scaling, capacity: int) -> tuple[Points, Ranges]:
    features = len(schema.features)
    shape = (RECENT_ROWS // RESCALING_PERIOD if scaling == "recent" else 1, features)
    points = new_points(capacity, features)
    if scaling == "whole":
        for j, feature in enumerate(schema.features):
            if feature.bounds is None:
                raise UserError(f"scaling=whole needs the bounds of feature {feature.name!r}")
            low, high = feature.bounds
            points.origin[j] = low
            points.scale[j] = SPAN / (high - low) if high - low >= MIN_SPREAD else 0
    lows, highs = np.full(shape, np.inf), np.full(shape, -np.inf)
    origin, scale = np.zeros(features), np.zeros(features)
    return points, Ranges(scaling == "whole", scaling == "recent", lows, highs, origin, scale)


@inlined
def update_ranges(ranges: Ranges, points: Points, row: Floats, rows_seen: int) -> None:
    """Take in a learned row: update the ranges, and rescale the points when that is due.

    A constant feature keeps its scale. The scale starts at 0, so the units never matter.
    """
    if ranges.frozen:
        return
    period = rows_seen // RESCALING_PERIOD % len(ranges.lows)
    low, high = ranges.lows[period], ranges.highs[period]
    if ranges.forgets and rows_seen % RESCALING_PERIOD == 0:
        low[:] = np.inf
        high[:] = -np.inf
    for j in range(len(row)):
        low[j], high[j] = min(low[j], row[j]), max(high[j], row[j])
    if rows_seen >= RESCALING_PERIOD and (rows_seen + 1) % RESCALING_PERIOD:
        return
    for j in range(len(row)):
        least, most = np.inf, -np.inf
        for period in range(len(ranges.lows)):
            least, most = min(least, ranges.lows[period, j]), max(most, ranges.highs[period, j])
        ranges.origin[j] = least
        if most - least >= MIN_SPREAD:
            ranges.scale[j] = SPAN / (most - least)
    rescale(points, ranges.origin, ranges.scale)
