"""The state of a set of points, and of the ranges that scale them."""

import numpy as np

from driftlab._utils.arrays import LARGEST, Floats, Ints, Labels
from driftlab.jit.decorators import kernel
from driftlab.learners.neighbours.scaling import Ranges
from driftlab.learners.neighbours.search import SPAN, Points, put
from driftlab.state import SavedState, State, require

_BOUNDED = (-2 * LARGEST, 2 * LARGEST)  # with room for the rounding of a cluster's centre


def points_state(points: Points) -> State:
    arrays = {
        name: getattr(points, name)[: points.size[0]] for name in ("values", "labels", "arrivals")
    }
    if len(points.nominal):
        arrays["mismatch"] = points.mismatch
    return arrays | {"origin": points.origin, "scale": points.scale}


def restore_points(points: Points, saved: SavedState, scale: Floats | None = None) -> None:
    """Fill empty points. `scale` is used in place of the saved one."""
    values = saved.floats("values", "n", "features", within=_BOUNDED)
    require(len(values) <= len(points.labels), "values")
    if len(points.nominal):
        points.mismatch[:] = saved.floats("mismatch", "features", within=(0, SPAN))
    points.origin[:] = saved.floats("origin", "features", within=_BOUNDED)
    points.scale[:] = load_scale(saved) if scale is None else scale
    _put_all(points, values, saved.labels("labels", "n"), saved.integers("arrivals", "n"))


def load_scale(saved: SavedState) -> Floats:
    return saved.floats("scale", "features", within=(0, 1e51))


def ranges_state(ranges: Ranges) -> State:
    state = {"lows": ranges.lows, "highs": ranges.highs}
    return state | {"recent": ranges.recent.T} if ranges.recent.size else state


def restore_ranges(ranges: Ranges, points: Points, saved: SavedState) -> None:
    """Restore the ranges. The points must be restored first."""
    ranges.lows[:] = saved.floats("lows", *ranges.lows.shape, within=(-LARGEST, np.inf))
    ranges.highs[:] = saved.floats("highs", *ranges.lows.shape, within=(-np.inf, LARGEST))
    if ranges.recent.size:
        ranges.recent[:] = saved.rows("recent", ranges.recent.shape[1]).T
    ranges.origin[:], ranges.scale[:] = points.origin, points.scale


@kernel
def _put_all(points: Points, values: Floats, labels: Labels, arrivals: Ints) -> None:
    for slot in range(len(values)):
        put(points, slot, values[slot], labels[slot], arrivals[slot])
