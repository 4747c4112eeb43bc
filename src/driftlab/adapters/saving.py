"""The file of a saved learner: a NumPy archive of arrays and one JSON header, with no pickle.

The header holds the state as a tree, in which an object is its class's name and its attributes.
So a learner's attributes are part of the format: renaming one needs a new version and a migration.
"""

import json
import zipfile
import zlib
from collections import deque
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from driftlab import atomic
from driftlab.errors import UserError
from driftlab.learners.base import Learner
from driftlab.learners.batch.choice import NAMES
from driftlab.learners.registry import learner_class
from driftlab.streams.schema import Schema

FORMAT_VERSION = 1

# The only classes that a file can name, and their modules below driftlab.learners.
_CLASSES = {
    "Points": "neighbours",
    "Ranges": "scaling",
    "Level": "syncstream.prototypes",
    "AngleDetector": "syncstream.detectors",
    "RankDetector": "syncstream.detectors",
    "Spread": "syncstream.detectors",
    "Forest": "moa.forest",
    "Store": "moa.weighted_ensemble",
    "Pool": "pasc",
    "Lattice": "automata.lattice",
    "RecentRows": "automata.recent_rows",
    "WeightedVote": "automata.ensemble",
    "Constant": "batch.model",
    "UnitScale": "batch.model",
    "C45": "batch.c45",
    "Tree": "batch.c45_tree",
    "Anfis": "batch.anfis",
    "LinearModel": "batch.scikit",
    "LevelRules": "syncstream.prototypes",
    "Rules": "moa.forest",
}
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple}
_REBUILT = ("schema", "settings", "listener", "_base")  # by the learner's constructor
_DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
)


def save(path: Path, kind: str, name: str, learner: Learner, extras: dict[str, Any]) -> None:
    """`extras` is what the adapter of this `kind` needs besides the learner."""
    arrays: dict[str, Any] = {}
    parameters = learner.settings.model_dump()
    _refuse_foreign_base(parameters)
    state = {key: value for key, value in vars(learner).items() if key not in _REBUILT}
    header = {
        "format": FORMAT_VERSION,
        "kind": kind,
        "learner": name,
        "schema": asdict(learner.schema),
        "content": _encode([parameters, state, extras], arrays),
    }
    with atomic.replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, header=json.dumps(header), **arrays)


def load(path: Path, kind: str) -> tuple[str, Learner, dict[str, Any]]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays["header"].item())
        if header["format"] > FORMAT_VERSION:
            raise UserError(f"{path} has format {header['format']}, which needs a newer driftlab")
        if header["kind"] != kind:
            raise UserError(f"{path} holds a {header['kind']}, not a {kind}")
        parameters, state, extras = _decode(header["content"], arrays)
        _refuse_foreign_base(parameters)
        learner = learner_class(header["learner"])(Schema.from_json(header["schema"]), **parameters)
        if state.keys() != vars(learner).keys() - _REBUILT:
            raise ValueError("other attributes")
    except UserError:
        raise
    except (*_DAMAGE, NotImplementedError, RuntimeError) as error:
        raise UserError(f"{path} is damaged, or is not a saved learner") from error
    vars(learner).update(state)
    return header["learner"], learner, extras


def _refuse_foreign_base(parameters: dict[str, Any]) -> None:
    if parameters.get("base", "dt") not in NAMES:
        raise UserError("only the bases dt, svm and anfis can be stored without pickle")


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return ["objects", [_encode(item, arrays) for item in value]]
        arrays[str(len(arrays))] = value
        return ["array", len(arrays) - 1]
    if isinstance(value, dict):
        return ["dict", [[_encode(k, arrays), _encode(v, arrays)] for k, v in value.items()]]
    if isinstance(value, deque):
        return ["deque", _encode((list(value), value.maxlen), arrays)]
    name = type(value).__name__
    if name in _CONTAINERS:
        return [name, [_encode(item, arrays) for item in value]]
    if type(value).__module__ != f"driftlab.learners.{_CLASSES.get(name)}":
        raise UserError(f"a {name} cannot be stored without pickle")
    return [name, _encode(value._asdict() if hasattr(value, "_asdict") else vars(value), arrays)]


def _decode(node: Any, arrays: dict[str, Any]) -> Any:
    if not isinstance(node, list):
        return node
    name, body = node
    if name == "array":
        return arrays[str(body)]
    if name == "objects":
        return np.array([_decode(item, arrays) for item in body], object)
    if name == "dict":
        return {_decode(key, arrays): _decode(value, arrays) for key, value in body}
    if name == "deque":
        return deque(*_decode(body, arrays))
    if name in _CONTAINERS:
        return _CONTAINERS[name](_decode(item, arrays) for item in body)
    made = getattr(import_module(f"driftlab.learners.{_CLASSES[name]}"), name)
    if issubclass(made, tuple):
        return made(**_decode(body, arrays))
    instance = made.__new__(made)
    vars(instance).update(_decode(body, arrays))
    return instance
