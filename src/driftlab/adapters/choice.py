"""A learner by its name: one of ours, or the import path of someone else's."""

from collections.abc import Mapping
from typing import Any

from driftlab.adapters.foreign import checked_parameters, foreign_learner
from driftlab.importing import is_import_path
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.streams.schema import Schema


def full_parameters(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Check a learner's name and parameters before there is a stream, and add the defaults."""
    if is_import_path(name):
        return checked_parameters(name, parameters)
    return learner_class(name).settings_class.parse(parameters).model_dump()


def make_learner(name: str, schema: Schema, parameters: Mapping[str, Any]) -> Learner:
    if is_import_path(name):
        return foreign_learner(name, schema, parameters)
    return learner_class(name)(schema, **parameters)
