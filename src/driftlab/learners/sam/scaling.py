"""Scaling SAM-kNN's rows as they arrive, which MOA does not do.

A point keeps the scale that it came with, because the memories depend on their distances.
"""

import numpy as np

from driftlab._utils.arrays import LARGEST, NO_LABEL, Floats
from driftlab.jit.decorators import kernel
from driftlab.learners.base import Block
from driftlab.learners.neighbours.scaling import Ranges, Scaling, new_scaled_points, update_ranges
from driftlab.learners.neighbours.search import SPAN, Points
from driftlab.learners.neighbours.stored import (
    points_state,
    ranges_state,
    restore_points,
    restore_ranges,
)
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

_UNEVEN = 100  # the ratio of two features' ranges at which the narrower one no longer counts


class Scaler:
    def __init__(self, schema: Schema, scaling: Scaling) -> None:
        # The points stay empty, and only hold the origin and the scale.
        self._points, self._ranges = new_scaled_points(schema, scaling, "overlap", 0)
        self._seen = 0

    def scaled(self, block: Block) -> Block:
        rows, queries = np.empty_like(block.rows), np.empty_like(block.rows)
        self._seen = _scale(self._points, self._ranges, self._seen, block, rows, queries)
        rows.flags.writeable = queries.flags.writeable = False
        return block._replace(rows=rows, queries=queries)

    def state(self) -> State:
        return points_state(self._points) | ranges_state(self._ranges) | {"seen": self._seen}

    def restore(self, saved: SavedState) -> None:
        self._seen = saved.integer("seen")
        restore_points(self._points, saved)
        restore_ranges(self._ranges, self._points, saved)


def scale_diagnostics(schema: Schema) -> list[str]:
    numeric = (feature for feature in schema.features if not feature.values)
    spans = {f.name: f.bounds[1] - f.bounds[0] for f in numeric if f.bounds}
    names = sorted(filter(spans.__getitem__, spans), key=spans.__getitem__)
    if not names or spans[names[-1]] < _UNEVEN * spans[names[0]]:
        return []
    return [
        f"column {names[-1]!r} spans {spans[names[-1]] / spans[names[0]]:.3g} times as much as "
        f"{names[0]!r}, and MOA's SAM-kNN does not scale them; the parameter scaling=robust does"
    ]


@kernel
def _scale(
    points: Points, ranges: Ranges, seen: int, block: Block, rows: Floats, queries: Floats
) -> int:
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            origin, scale = points.origin[j], points.scale[j]
            if len(points.nominal) and points.nominal[j]:  # values stay a range apart, or more
                origin, scale = 0.0, SPAN
            rows[i, j] = min(max((block.rows[i, j] - origin) * scale, -LARGEST), LARGEST)
            queries[i, j] = min(max((block.queries[i, j] - origin) * scale, -LARGEST), LARGEST)
        if block.labels[i] != NO_LABEL:
            update_ranges(ranges, points, block.rows[i], seen)
            seen += 1
    return seen
