"""Naming a learner, in the one syntax that every entry takes: NAME,KEY=VALUE,..."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from inspect import Parameter
from typing import Any, Self

import numpy as np

from driftlab._utils import constructors
from driftlab._utils.durations import parse_span
from driftlab._utils.errors import UserError
from driftlab._utils.importing import is_import_path
from driftlab._utils.settings import parse_named
from driftlab.learners.base import Learner
from driftlab.learners.registry import LEARNERS, learner_class
from driftlab.model.external import adapter_for, nominal_keys
from driftlab.streams.stream import Stream


@dataclass(frozen=True)
class LearnerSpec:
    name: str  # of one of our learners, or an import path, or the class name of `instance`
    parameters: dict[str, Any] = field(default_factory=dict)  # flat, as in `base.C`
    instance: Any = None  # an external model that the user has made already
    label: str = ""  # the title that the user gave it

    @classmethod
    def of(cls, learner: Any, parameters: Mapping[str, Any] | None = None) -> Self:
        """`learner` is text or an external model. `arguments` checks the parameters."""
        if isinstance(learner, type):
            raise UserError(f"give an object, such as {learner.__name__}(), or an import path")
        if not isinstance(learner, str):
            if parameters:
                raise UserError("parameters go with a learner's name; an object has its own")
            adapter_for(learner)
            return cls(type(learner).__name__, instance=learner)
        name, written = parse_named(learner)
        is_title = "label" in written and "label" not in cls(name).signatures
        label = written.pop("label") if is_title else ""
        given = written | dict(parameters or {})
        given = _completed(name, given) if name in LEARNERS else given
        return cls(name, constructors.flatten(given), label=label)

    @classmethod
    def of_ours(cls, learner: str, parameters: Mapping[str, Any] | None) -> Self:
        """Checked, for the wrappers, which have no use for an external model."""
        spec = cls.of(str(learner), parameters)
        learner_class(spec.name)
        spec.arguments()
        return spec

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_external(self) -> bool:
        return self.instance is not None or is_import_path(self.name)

    @property
    def signatures(self) -> dict[str, Parameter]:
        """The parameters of the external classes that it names, by their flat keys."""
        path = self.name if is_import_path(self.name) else None
        return constructors.signatures(path, self.parameters)

    def arguments(self) -> dict[str, Any]:
        """The checked parameters, with our defaults. An external seed that is unset becomes 1."""
        if not self.is_external:
            given = constructors.unflatten(self.parameters)
            return learner_class(self.name).settings_class.parse(given).model_dump()
        if self.instance is not None:
            return {}
        return constructors.seeded_arguments(self.name, self.parameters)

    def reseeded(self, offset: int) -> Self:
        """A copy with `offset` added to each seed."""
        values = {key: p.default for key, p in self.signatures.items()} | self.arguments()
        whole = {key: value for key, value in values.items() if type(value) is int}
        seeds = {key: value + offset for key, value in whole.items() if constructors.is_seed(key)}
        return replace(self, parameters=self.parameters | seeds) if offset else self

    def build(self, stream: Stream) -> Learner:
        if not self.is_external:
            return learner_class(self.name)(
                stream.schema, **constructors.unflatten(self.parameters)
            )
        estimator = self.instance
        if estimator is None:
            # River's trees have to be told which features are nominal.
            takers = [k for k in self.signatures if k.rpartition(".")[2] == "nominal_attributes"]
            told = dict.fromkeys(takers, nominal) if (nominal := nominal_keys(stream)) else {}
            estimator = constructors.construct(self.name, told | self.arguments())
        return adapter_for(estimator)(estimator, stream)


def _completed(name: str, given: dict[str, Any]) -> dict[str, Any]:
    """With durations as text, and with the default base if only its parameters are given."""
    owners = {key.partition(".")[0] for key in given if "." in key}
    fields = learner_class(name).settings_class.model_fields if owners else {}
    defaults = {key: field.default for key, field in fields.items() if key in owners}
    return defaults | {
        key: parse_span(value) if isinstance(value, timedelta | np.timedelta64) else value
        for key, value in given.items()
    }
