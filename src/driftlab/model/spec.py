"""A learner by its name: one of ours, or the import path of someone else's."""

from collections.abc import Mapping
from typing import Any

from driftlab._utils import constructors
from driftlab._utils.importing import is_import_path
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.model.terms import nominal_keys, wrap
from driftlab.streams.stream import Stream


def full_parameters(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Check a learner's name and parameters before there is a stream, and add the defaults."""
    if is_import_path(name):
        return constructors.arguments(name, parameters)
    return learner_class(name).settings_class.parse(parameters).model_dump()


def seeds_of(name: str, parameters: Mapping[str, Any]) -> dict[str, int]:
    """The parameters that seed it, with their values."""
    full = full_parameters(name, parameters)
    if is_import_path(name):
        declared = constructors.declared(name, full)
        full = {key: parameter.default for key, parameter in declared.items()} | full
    return {
        key: value
        for key, value in full.items()
        if constructors.is_seed(key) and type(value) is int
    }


def make_learner(name: str, stream: Stream, parameters: Mapping[str, Any]) -> Learner:
    if not is_import_path(name):
        return learner_class(name)(stream.schema, **parameters)
    arguments = constructors.arguments(name, parameters)
    if nominal := nominal_keys(stream):
        for key in constructors.declared(name, arguments):
            if key.rpartition(".")[2] == "nominal_attributes":
                arguments.setdefault(key, nominal)  # as River's trees are told
    return wrap(constructors.made(name, arguments), stream, by_path=True)
