"""From a saved learner of format 1 to the content of format 2.

Format 1 holds each learner's attributes as they were, scratch space included. Their shapes are
checked here, and their contents by the learner that takes the state.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.recfunctions import append_fields, rename_fields

from driftlab.detectors.adwin import windows_state
from driftlab.detectors.chunks import MIN_CLASS_ROWS
from driftlab.learners.batch.c45 import C45
from driftlab.learners.moa.adaptive_tree import tree_state
from driftlab.learners.moa.forest import NONE
from driftlab.learners.moa.stored import forest_state
from driftlab.learners.neighbours.search import new_points
from driftlab.learners.neighbours.stored import points_state
from driftlab.model.archive import Archive
from driftlab.state import State, require
from driftlab.streams.schema import Schema

# An object of format 1, with its attributes under their names less the underscore.
Old = Any


def migrate(file: Archive, schema: Schema) -> dict[str, Any]:
    parameters, attributes, extras = file.content(_object)
    name, old = file.header["learner"], _object("", attributes)
    old.schema, old.settings = schema, SimpleNamespace(**parameters)
    _same_length(sum(map(bool, schema.value_counts)), old, "nominal value_counts")
    if name == "syncstream":
        parameters["undetermined"] = "compare"  # as it began, so it goes on
    if file.header["kind"] == "ScikitClassifier":
        extras = _scikit_extras(extras["arguments"], extras["fitted"], len(schema.features))
    else:
        extras = {"arguments": extras["arguments"], **vars(_object("", extras["state"]))}
    return {"parameters": parameters, "state": _STATES[name](old), "extras": extras}


def _object(tag: str, body: Any) -> Old:
    if tag == "deque":
        return body[0]
    return SimpleNamespace(tag=tag, **{name.lstrip("_"): value for name, value in body.items()})


def _scikit_extras(arguments: State, fitted: State, features: int) -> State:
    names = fitted.get("feature_names_in_")
    return {
        "parameters": arguments["parameters"],
        "nominal": arguments["nominal"],
        "labels": fitted["classes_"],
        "layout": {
            "names": None if names is None else tuple(names),
            "target": None,
            "positions": tuple(range(features)),
            "label_position": features,
            "width": features + 1,
        },
        "latest": np.zeros(features),
        "backlog": {"seen": 0, "rows": np.zeros((0, features)), "labels": np.zeros(0, np.int32)},
    }


def _same_length(length: int, holder: Old, names: str) -> None:
    for name in names.split():
        require(len(getattr(holder, name)) == length, name)


def _points(old: Old, capacity: int) -> State:
    empty = new_points(capacity, len(old.scale))
    for name in set(vars(old)) - {"tag", "profiled", "profiles"}:
        require(getattr(old, name).shape == getattr(empty, name).shape, name)
    require(0 <= old.size[0] <= capacity, "size")
    old.nominal = ()
    return points_state(old)


def _ranges(old: Old) -> State:
    _same_length(old.lows.shape[1], old, "origin scale")
    return {"lows": old.lows, "highs": old.highs}


def _knn(old: Old) -> State:
    points = _points(old.points, old.settings.window)
    return {"seen": old.seen, "points": points, "ranges": _ranges(old.ranges)}


def _syncstream(old: Old) -> State:
    level, settings = old.level, old.settings
    _same_length(settings.max_prototypes, level, "notes")
    _same_length(settings.chunk_size, old, "chunk_rows chunk_labels")
    (seen, arrivals), detector = level.counters, {}
    scores, members, newest_rows = level.notes[: level.points.size[0]].T
    if old.detector:
        filled = slice(seen % settings.chunk_size)
        previous = [
            {"label": c, **_summary(s, old.schema)} for c, s in old.detector.previous.items()
        ]
        rows, labels = old.chunk_rows[filled], old.chunk_labels[filled]
        detector = {"rows": rows, "labels": labels, "previous": previous}
    return {
        "seen": seen,
        "arrivals": arrivals,
        "prototypes": _points(level.points, settings.max_prototypes),
        "scores": scores,
        "members": members,
        "newest_rows": newest_rows,
        "ranges": _ranges(level.ranges),
        "concepts": old.concepts,
        "last_concept_row": old.last_concept_row,
        "detector": detector,
    }


def _summary(old: Old, schema: Schema) -> State:
    if isinstance(old, np.ndarray):
        return {"sorted": old}
    _same_length(len(schema.features), old, "direction")
    require(old.scale is None or len(old.scale) == len(old.varying), "scale")
    # The count was not kept. With `undetermined=compare` it only tells the matrix's form.
    count = max(len(old.varying), MIN_CLASS_ROWS) if old.is_square else len(old.matrix)
    return {"count": count, "varying": old.varying, "matrix": old.matrix}


def _iblstreams(old: Old) -> State:
    settings, counts, classes = old.settings, old.schema.value_counts, len(old.schema.classes)
    cases = _points(old.cases, max(settings.capacity, settings.initial_cases))
    require(old.values.tolist() == counts, "values")
    require(
        old.cases.profiled[:, 0].tolist() == [j for j, n in enumerate(counts) if n > 2], "cases"
    )
    (monitor,), overall = old.monitor, np.zeros(classes)
    if monitor["seen"] >= settings.initial_cases:  # before that there are no shares yet
        overall = np.bincount(cases["labels"], minlength=classes) / len(cases["labels"])
    shares, profiles = [np.zeros((0, classes))], old.cases.profiles
    for count, distance in zip(counts, cases["scale"], strict=True):
        if count > 2:
            shares.append(profiles[:count])
            profiles = profiles[count:]
        elif count == 2:  # only the two values' distance was kept, and these shares have it
            shares.append(np.eye(2, classes) * distance / 2)
        elif count == 1:
            shares.append(overall[None])
    return {
        "cases": cases,
        "value_shares": np.concatenate(shares),
        "class_shares": overall,
        "monitor": {name: monitor[name] for name in monitor.dtype.names},
    }


def _pasc(old: Old) -> State:
    pool, (members, filled) = old.pool, old.pool.counters
    learned = "class_counts means scatters value_counts exponents mistakes"
    _same_length(old.settings.pool_size, pool, f"{learned} constants precisions value_terms")
    _same_length(old.settings.batch_size, pool, "batch labels")
    _same_length(len(pool.value_starts) - 1, pool, "nominal")
    _same_length(pool.batch.shape[1] - len(pool.nominal), pool, "numeric")
    state = {name: getattr(pool, name)[:members] for name in learned.split()}
    return state | {"rows": pool.batch[:filled], "labels": pool.labels[:filled]}


def _forest(old: Old) -> Old:
    forest, values = old.forest, old.schema.value_counts
    _same_length(len(forest.free_nodes) - 1, forest, "nodes counts observer_of")
    _same_length(len(forest.free_observers) - 1, forest, "observers moments value_counts")
    _same_length(max(2, *values), forest, "branches branch_lengths")
    _same_length(len(values) + 1, forest, "value_starts")
    _same_length(len(old.schema.classes), forest, "votes")
    # A node's children were a list, which the walk takes for a lopsided tree.
    nodes = rename_fields(forest.nodes, {"sibling": "even"})
    forest.nodes = append_fields(nodes, "odd", np.full(len(nodes), NONE), usemask=False)
    forest.rules.subset_size, forest.rules.watches_votes = 0, False
    forest.wide = 0  # every value had its column of counts
    return forest


def _one_tree(old: Old) -> State:
    return {"trees": forest_state(_forest(old), [0])[0]}


def _adaptive_tree(old: Old) -> State:
    _same_length(len(old.errors), old.forest, "nodes")
    return tree_state(_forest(old), old.errors)


def _bagging(old: Old) -> State:
    trees, (random,) = forest_state(_forest(old), range(old.settings.members))[0], old.random
    return {"trees": trees, "errors": windows_state(old.errors), "random": random}


def _weighted_ensemble(old: Old) -> State:
    store, (filled, stored) = old.store, old.store.counters
    _same_length(old.settings.stored + 1, store, "heads weights")
    _same_length(old.settings.chunk_size, store, "chunk labels")
    return {
        "trees": forest_state(_forest(old), store.heads[:stored])[0],
        "weights": store.weights[:stored],
        "rows": store.chunk[:filled],
        "labels": store.labels[:filled],
    }


def _model(old: Old) -> State:
    if old.tag == "WeightedVote":
        return {"kind": "vote", "voters": [_model(m) | {"weight": w} for w, m in old.voters]}
    if old.tag == "C45":
        _same_length(len(old.tree.nodes), old.tree, "counts")
        return C45(old.tree).state()
    if old.tag == "Constant":
        return {"kind": "constant", "shares": old.shares}
    return vars(old) | vars(old.scale) | {"kind": {"Anfis": "anfis", "LinearModel": "svm"}[old.tag]}


def _strategy(old: Old) -> State:
    names = ("seen", "last_fit", "outcomes", "training")
    state = {name: getattr(old, name) for name in names} | {"threshold": float(old.threshold)}
    return state | {"models": [_model(old.model)] if old.model else []}


def _recent_rows(old: Old, capacity: int) -> State:
    _same_length(capacity, old, "rows labels")
    slots = np.arange(old.seen - old.size, old.seen) % capacity
    return {"rows": old.rows[slots], "labels": old.labels[slots]}


def _automaton(old: Old) -> State:
    lattice, by_slot = old.lattice, "rows labels arrivals suppressed"
    _same_length(old.settings.lifetime, lattice, f"{by_slot} distances")
    _same_length(len(old.schema.features), lattice, "numeric coordinates")
    state = {name: getattr(lattice, name)[: old.seen] for name in by_slot.split()}
    state |= {"lows": lattice.lows, "bin_factors": lattice.bin_factors}
    return _strategy(old) | {"lattice": state}


def _windowing(old: Old) -> State:
    return _strategy(old) | {"window": _recent_rows(old.window, old.settings.window)}


def _chunk_ensemble(old: Old) -> State:
    chunk = _recent_rows(old.chunk, old.settings.chunk_size)
    return _strategy(old) | {"chunk": chunk, "members": list(map(_model, old.members))}


_STATES: dict[str, Callable[[Old], State]] = {
    "syncstream": _syncstream,
    "hat": _adaptive_tree,
    "ozabag-adwin": _bagging,
    "awe": _weighted_ensemble,
    "hoeffding-tree": _one_tree,
    "naive-bayes": _one_tree,
    "iblstreams": _iblstreams,
    "pasc": _pasc,
    "knn": _knn,
    "no-change": lambda old: {"latest": old.latest},
    "majority": lambda old: {"counts": old.counts, "leader": old.leader},
    "ca": _automaton,
    "windowing": _windowing,
    "ensemble": _chunk_ensemble,
}
