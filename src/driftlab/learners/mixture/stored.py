"""Saves the mixture's parts as named arrays, and validates and restores them."""

import numpy as np

from driftlab._utils.arrays import LARGEST
from driftlab.jit.decorators import kernel
from driftlab.learners.mixture.boosting import DEPTH, MAX_CURVATURE, TREES, Boosting
from driftlab.learners.mixture.forest import LEAF, MAX_NODES, Forests
from driftlab.learners.mixture.linear import LEARNING_RATES, LinearExperts
from driftlab.learners.mixture.mixer import Mixer
from driftlab.learners.mixture.window import RANGE, Window, fill_tiles
from driftlab.state import SavedState, State, require

_FINITE = (-1e10 * LARGEST, 1e10 * LARGEST)


def window_state(window: Window) -> State:
    count = min(window.seen[0], len(window.labels))
    rows, labels = window.columns[:, :count].T, window.labels[:count]
    return {"seen": window.seen[0], "rows": rows, "labels": labels, "scales": window.scales}


def restore_window(window: Window, saved: SavedState) -> None:
    window.seen[0] = saved.integer("seen")
    count = int(min(window.seen[0], len(window.labels)))
    window.columns[:, :count] = saved.rows("rows", count).T
    window.labels[:count] = saved.labels("labels", count)
    window.scales[:] = saved.floats("scales", len(window.scales), "features", within=_FINITE)
    require((window.scales[RANGE] > 0).all(), "scales")
    _fill_tiles(window)


def forests_state(forests: Forests) -> State:
    used = np.arange(MAX_NODES) < forests.sizes[:, None]
    return {name: forests.nodes[name][used] for name in ("feature", "left", "threshold")} | {
        "counts": forests.counts[used],
        "sizes": forests.sizes,
        "grown": forests.trees_grown,
        "random": forests.random[0],
    }


def restore_forests(forests: Forests, saved: SavedState, features: int) -> None:
    forests.sizes[:] = saved.integers("sizes", len(forests.sizes), low=1, below=MAX_NODES + 1)
    forests.trees_grown[:] = saved.integers("grown", len(forests.trees_grown))
    forests.random[0] = saved.integer("random", below=1 << 48)
    used = trees, slots = np.nonzero(np.arange(MAX_NODES) < forests.sizes[:, None])
    lefts = saved.integers("left", len(trees))
    require(
        ((lefts == LEAF) | ((slots < lefts) & (lefts + 1 < forests.sizes[trees]))).all(), "left"
    )
    forests.nodes["left"][used] = lefts
    forests.nodes["feature"][used] = saved.integers("feature", len(trees), below=features)
    forests.nodes["threshold"][used] = saved.floats("threshold", len(trees))
    forests.counts[used] = saved.integers("counts", len(trees), "classes", below=2**30)


def linear_state(linear: LinearExperts) -> State:
    inputs = len(linear.inputs)
    return {"of_features": linear.weights[:inputs], "of_values": linear.weights[inputs:]}


def restore_linear(linear: LinearExperts, saved: SavedState) -> None:
    inputs, rest = len(linear.inputs), (len(LEARNING_RATES), "classes")
    linear.weights[:inputs] = saved.floats("of_features", inputs, *rest, within=_FINITE)
    linear.weights[inputs:] = saved.floats("of_values", "values", *rest, within=_FINITE)


def mixer_state(mixer: Mixer) -> State:
    return {"weights": mixer.weights, "covariance": mixer.covariance}


def restore_mixer(mixer: Mixer, saved: SavedState) -> None:
    experts = len(mixer.weights)
    mixer.weights[:] = saved.floats("weights", experts, within=_FINITE)
    mixer.covariance[:] = saved.floats("covariance", experts, experts, within=_FINITE)


def boosting_state(boosting: Boosting, seen: int) -> State:
    arrays = ("features", "thresholds", "intercepts", "offsets", "curvatures")
    return {name: getattr(boosting, name) for name in arrays} | {
        "rows": boosting.columns[:, :seen].T,
        "labels": boosting.labels[:seen],
        "leaves": boosting.values,
        "grown": boosting.trees_grown[0],
        "random": boosting.random[0],
    }


def restore_boosting(boosting: Boosting, saved: SavedState, seen: int) -> None:
    count, features = min(seen, len(boosting.labels)), len(boosting.columns)
    boosting.columns[:, :count] = saved.rows("rows", count).T
    boosting.labels[:count] = saved.labels("labels", count)
    boosting.features[:] = saved.integers("features", TREES, DEPTH, below=features)
    boosting.thresholds[:] = saved.floats("thresholds", TREES, DEPTH, within=_FINITE)
    boosting.values[:] = saved.floats("leaves", TREES, 2**DEPTH, "classes", within=_FINITE)
    boosting.intercepts[:] = saved.floats("intercepts", "classes", within=_FINITE)
    by_value = ("values", "classes")
    boosting.offsets[:] = saved.floats("offsets", *by_value, within=_FINITE)
    boosting.curvatures[:] = saved.floats("curvatures", *by_value, within=(0, MAX_CURVATURE))
    boosting.trees_grown[0] = saved.integer("grown")
    boosting.random[0] = saved.integer("random", below=1 << 48)


@kernel
def _fill_tiles(window: Window) -> None:
    fill_tiles(window)
