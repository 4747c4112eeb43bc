"""Calling the constructor at an import path, with parameters that may be objects themselves.

Such an object is written as a call, `model=a.Tree(depth=3)`, or in flat form, as `model=a.Tree`
and `model.depth=3`. A call with positional arguments, or within a list, is written as in Python.
"""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from inspect import Parameter, signature
from typing import Any

from driftlab._utils.errors import UserError, blaming, unknown
from driftlab._utils.importing import IMPORT_PATH, import_object
from driftlab._utils.settings import parse_assignments, split_at_commas

SHORT_NAMES = {"boosting": "sklearn.ensemble.HistGradientBoostingClassifier"}

_NAME = re.compile("|".join([IMPORT_PATH.pattern, *SHORT_NAMES]))
_CALL = re.compile(rf"({_NAME.pattern})\((.*)\)", re.DOTALL)
_HOLDS_CALL = re.compile(rf"(?:[\[({{].*)?\b(?:{_NAME.pattern})\(.*", re.DOTALL)
_KEYWORD = re.compile(r"\s*[\w.]+\s*=")


def flatten(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Turn calls into dotted keys. An object's own value then ends in `()`."""
    flat: dict[str, Any] = {}
    for key, value in parameters.items():
        text = value if isinstance(value, str) else ""
        call = _CALL.fullmatch(text)
        given = list(filter(str.strip, split_at_commas(call[2]))) if call else []
        if call and all(map(_KEYWORD.match, given)):
            inner = parse_assignments(given)
            flat[key] = f"{call[1]}()"
            flat |= {f"{key}.{name}": each for name, each in flatten(inner).items()}
        else:
            is_parent = _NAME.fullmatch(text) and below(key, parameters)
            flat[key] = f"{text}()" if is_parent else value
    return flat


def unflatten(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Turn dotted keys back into calls."""
    nested = _plain(flat)
    for key, path in _objects(flat).items():
        inner = ", ".join(f"{name}={value}" for name, value in unflatten(below(key, flat)).items())
        nested[key] = f"{path}({inner})"
    return nested


def signatures(path: str | None, flat: Mapping[str, Any]) -> dict[str, Parameter]:
    """The parameters that the constructor accepts, and those of the objects that it is given."""
    found = dict(signature(_constructor(path)).parameters) if path else {}
    for key, inner in _objects(flat).items():
        found |= {f"{key}.{name}": p for name, p in signatures(inner, below(key, flat)).items()}
    return found


def check_arguments(path: str, flat: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse an unknown name, and read each text as a Python literal if it is one."""
    accepted, arguments = signatures(path, flat), dict(flat)
    open_ended = {k.rpartition(".")[0] for k, p in accepted.items() if p.kind is p.VAR_KEYWORD}
    for key, value in flat.items():
        owner = key.rpartition(".")[0]
        if owner in accepted and owner not in flat:
            raise UserError(f"{key} needs the class of {owner}, as in {owner}=module.Class")
        if key not in accepted and (owner if owner in flat else "") not in open_ended:
            raise unknown("parameter", key, accepted)
        if isinstance(value, str):
            with suppress(ValueError, SyntaxError):
                arguments[key] = ast.literal_eval(
                    {"true": "True", "false": "False"}.get(value, value)
                )
    return arguments


def seeded_arguments(path: str, flat: Mapping[str, Any]) -> dict[str, Any]:
    """The checked arguments. A seed that is unset becomes 1, so that a run can be repeated."""
    unset = (k for k, p in signatures(path, flat).items() if is_seed(k) and p.default is None)
    return dict.fromkeys(unset, 1) | check_arguments(path, flat)


def is_seed(key: str) -> bool:
    return key.rpartition(".")[2] in ("seed", "random_state")


def construct(path: str, flat: Mapping[str, Any]) -> Any:
    objects = {key: construct(inner, below(key, flat)) for key, inner in _objects(flat).items()}
    plain = {key: _with_objects(value) for key, value in _plain(flat).items()}
    with blaming(f"{path} could not be made"):
        return _constructor(path)(**plain, **objects)


def construct_from_text(text: str) -> Any:
    """`text` is a call, or the import path of a class, a function or a finished object."""
    path, flat = text.partition("(")[0], flatten({"object": text})
    if path == text and not callable(found := import_object(SHORT_NAMES.get(path, path))):
        return found
    if path != text and not _CALL.fullmatch(text):
        raise UserError(f"{text} is not a call, as in module.Class(KEY=VALUE)")
    if path != text and not _objects(flat):
        return _with_objects(text)
    return construct(path, check_arguments(path, below("object", flat)))


def _with_objects(value: Any) -> Any:
    """The value, or what it stands for if it is text in Python's syntax that holds calls."""
    if not (isinstance(value, str) and _HOLDS_CALL.fullmatch(value)):
        return value
    with blaming(f"{value} could not be made"):
        return _evaluated(ast.parse(value, mode="eval").body)


def _evaluated(node: Any) -> Any:
    """Literals and calls of import paths, and nothing else of Python. A bare word is text."""
    match node:
        case ast.Call(func, args, keywords) if _NAME.fullmatch(path := ast.unparse(func)):
            named = {str(keyword.arg): _evaluated(keyword.value) for keyword in keywords}
            return _constructor(path)(*map(_evaluated, args), **named)
        case ast.List(items):
            return list(map(_evaluated, items))
        case ast.Tuple(items):
            return tuple(map(_evaluated, items))
        case ast.Dict(keys, values):
            return dict(zip(map(_evaluated, keys), map(_evaluated, values), strict=True))
        case ast.Name(word):
            return {"true": True, "false": False}.get(word, word)
    with suppress(ValueError):
        return ast.literal_eval(node)
    raise UserError(f"{ast.unparse(node)} is neither a plain value nor a call of an import path")


def _objects(flat: Mapping[str, Any]) -> dict[str, str]:
    """The import paths of the parameters that are objects, on the first level."""
    texts = {key: value for key, value in flat.items() if isinstance(value, str) and "." not in key}
    calls = {key: _CALL.fullmatch(text) for key, text in texts.items()}
    return {key: call[1] for key, call in calls.items() if call and not call[2]}


def _plain(flat: Mapping[str, Any]) -> dict[str, Any]:
    objects = _objects(flat)
    return {key: value for key, value in flat.items() if key.partition(".")[0] not in objects}


def below(key: str, flat: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of the object under `key`."""
    return {k.removeprefix(f"{key}."): v for k, v in flat.items() if k.startswith(f"{key}.")}


def _constructor(path: str) -> Any:
    if not callable(found := import_object(SHORT_NAMES.get(path, path))):
        raise UserError(f"{path} is not a class, nor a function that makes a classifier")
    return found
