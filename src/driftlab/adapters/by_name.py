"""A learner by its name: one of ours, or the import path of someone else's."""

import inspect
from ast import literal_eval
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from driftlab.adapters.terms import nominal_keys, wrap
from driftlab.errors import UserError, unknown
from driftlab.importing import imported, is_import_path
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.streams.stream import Stream

_SEEDS = ("seed", "random_state")


def full_parameters(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Check a learner's name and parameters before there is a stream, and add the defaults."""
    if is_import_path(name):
        return _arguments(name, parameters)
    return learner_class(name).settings_class.parse(parameters).model_dump()


def make_learner(name: str, stream: Stream, parameters: Mapping[str, Any]) -> Learner:
    if not is_import_path(name):
        return learner_class(name)(stream.schema, **parameters)
    arguments, nominal = _arguments(name, parameters), nominal_keys(stream)
    if nominal and "nominal_attributes" in inspect.signature(_maker(name)).parameters:
        arguments.setdefault("nominal_attributes", nominal)  # as River's trees are told
    try:
        model = _maker(name)(**arguments)
    except Exception as error:
        raise UserError(f"{name} could not be made: {type(error).__name__}: {error}") from error
    return wrap(model, stream, by_path=True)


def _arguments(path: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The constructor's. Text is read as a literal where it is one, and a seed is set."""
    accepted = inspect.signature(_maker(path)).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    arguments = {name: 1 for name in _SEEDS if name in accepted and accepted[name].default is None}
    for name, value in parameters.items():
        if name not in accepted and not takes_any:
            raise unknown("parameter", name, accepted)
        arguments[name] = value
        if isinstance(value, str):
            with suppress(ValueError, SyntaxError):
                arguments[name] = literal_eval({"true": "True", "false": "False"}.get(value, value))
    return arguments


def _maker(path: str) -> Any:
    found = imported(path)
    if not callable(found):
        raise UserError(f"{path} is not a class, nor a function that makes a classifier")
    return found
