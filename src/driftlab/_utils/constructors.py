"""Calling the constructor at an import path, with parameters that may be objects themselves.

Such an object is written as a call, `model=a.Tree(depth=3)`. It is held flat, as `model=a.Tree()`
and `model.depth=3`, which is also a way to write it.
"""

import re
from ast import literal_eval
from collections.abc import Mapping
from contextlib import suppress
from inspect import Parameter, signature
from typing import Any

from driftlab._utils.errors import UserError, unknown
from driftlab._utils.importing import IMPORT_PATH, imported
from driftlab._utils.settings import parse_assignments, split_at_commas

_CALL = re.compile(rf"({IMPORT_PATH.pattern})\((.*)\)")


def is_seed(key: str) -> bool:
    return key.rpartition(".")[2] in ("seed", "random_state")


def flattened(parameters: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in parameters.items():
        text = value if isinstance(value, str) else ""
        if call := _CALL.fullmatch(text):
            inner = parse_assignments(filter(str.strip, split_at_commas(call[2])))
            flat[key] = f"{call[1]}()"
            flat |= {f"{key}.{name}": each for name, each in flattened(inner).items()}
        else:
            is_parent = IMPORT_PATH.fullmatch(text) and _below(key, parameters)
            flat[key] = f"{text}()" if is_parent else value
    return flat


def declared(path: str, flat: Mapping[str, Any]) -> dict[str, Parameter]:
    """The parameters of the constructor, and of those of the objects that it is given."""
    found = dict(signature(_maker(path)).parameters)
    for key, inner in _objects(flat).items():
        nested = declared(inner, _below(key, flat))
        found |= {f"{key}.{name}": parameter for name, parameter in nested.items()}
    return found


def arguments(path: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Checked and flat. Text is read as a literal where it is one, and a seed is set."""
    flat = flattened(parameters)
    accepted = declared(path, flat)
    open_ended = {k.rpartition(".")[0] for k, p in accepted.items() if p.kind is p.VAR_KEYWORD}
    found: dict[str, Any] = {k: 1 for k, p in accepted.items() if is_seed(k) and p.default is None}
    for key, value in flat.items():
        owner = key.rpartition(".")[0]
        if owner in accepted and owner not in flat:
            raise UserError(f"{key} needs the class of {owner}, as in {owner}=module.Class")
        if key not in accepted and (owner if owner in flat else "") not in open_ended:
            raise unknown("parameter", key, accepted)
        found[key] = value
        if isinstance(value, str):
            with suppress(ValueError, SyntaxError):
                found[key] = literal_eval({"true": "True", "false": "False"}.get(value, value))
    return found


def made(path: str, flat: Mapping[str, Any]) -> Any:
    objects = {key: made(inner, _below(key, flat)) for key, inner in _objects(flat).items()}
    own = {key: value for key, value in flat.items() if key.partition(".")[0] not in objects}
    try:
        return _maker(path)(**own, **objects)
    except Exception as error:
        raise UserError(f"{path} could not be made: {type(error).__name__}: {error}") from error


def _objects(flat: Mapping[str, Any]) -> dict[str, str]:
    """The import paths of those on the first level."""
    texts = {key: value for key, value in flat.items() if isinstance(value, str) and "." not in key}
    return {key: call[1] for key, text in texts.items() if (call := _CALL.fullmatch(text))}


def _below(key: str, flat: Mapping[str, Any]) -> dict[str, Any]:
    return {k.removeprefix(f"{key}."): v for k, v in flat.items() if k.startswith(f"{key}.")}


def _maker(path: str) -> Any:
    found = imported(path)
    if not callable(found):
        raise UserError(f"{path} is not a class, nor a function that makes a classifier")
    return found
