"""The learners of a study, with their titles, sweeps and seeds."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from inspect import Parameter
from itertools import product
from typing import Any, Self

from driftlab._utils import constructors
from driftlab._utils.errors import UserError
from driftlab._utils.importing import is_import_path
from driftlab._utils.settings import parse_named, split_at_commas
from driftlab.learners.base import Learner
from driftlab.model.spec import full_parameters, make_learner, seeds_of
from driftlab.model.terms import wrap
from driftlab.streams.stream import Stream

REFERENCE = "no-change"

_MOST_SWEPT = 200
_PLAIN_ANNOTATION = re.compile(r"(int|float|str|bool|None|typing|Optional|Union|class|\W)+")


@dataclass(frozen=True)
class Method:
    title: str
    learner: str  # a name or an import path
    parameters: dict[str, Any] = field(default_factory=dict)
    family: str = ""  # the title of the sweep that it is part of
    swept: dict[str, str] = field(default_factory=dict)
    model: Any = None  # an object from Python, which stands in for the name

    def reseeded(self, offset: int) -> Self:
        if not offset or self.model is not None:
            return self
        seeds = seeds_of(self.learner, self.parameters)
        shifted = self.parameters | {key: seed + offset for key, seed in seeds.items()}
        return replace(self, parameters=shifted)

    def made(self, stream: Stream) -> Learner:
        if self.model is None:
            return make_learner(self.learner, stream, self.parameters)
        return wrap(deepcopy(self.model), stream)


def parse_methods(text: str, label: str | None = None) -> list[Method]:
    """NAME,KEY=VALUE,... It is several methods if a value is a list to sweep."""
    learner, given = parse_named(text)
    parameters = constructors.flattened(given) if is_import_path(learner) else given
    declared = constructors.declared(learner, parameters) if is_import_path(learner) else None
    if "label" in parameters and "label" not in (declared or ()):
        written = parameters.pop("label")
        label = label or written
    sweeps = {
        key: list(dict.fromkeys(map(str.strip, split_at_commas(value[1:-1]))))
        for key, value in parameters.items()
        if re.fullmatch(r"\[.+\]", value) and (declared is None or _is_plain(declared.get(key)))
    }
    if not sweeps:
        full_parameters(learner, parameters)
        return [Method(label or text, learner, parameters)]

    def title(values: Mapping[str, str]) -> str:
        return ",".join([learner, *(f"{key}={value}" for key, value in values.items())])

    family = label or title({k: v for k, v in parameters.items() if k not in sweeps})
    methods: list[Method] = []
    for values in product(*sweeps.values()):
        if len(methods) == _MOST_SWEPT:
            raise UserError(f"{text} sweeps more than {_MOST_SWEPT} settings")
        swept = dict(zip(sweeps, values, strict=True))
        full_parameters(learner, parameters | swept)
        labelled = label and ", ".join([label, *(f"{k}={v}" for k, v in swept.items())])
        name = labelled or title(parameters | swept)
        methods.append(Method(name, learner, parameters | swept, family, swept))
    return methods


def with_reference(methods: Iterable[Method]) -> list[Method]:
    """Each once, and the previous label among them."""
    titled: dict[str, Method] = {}
    for method in methods:
        first = titled.setdefault(method.title, method)
        if replace(method, family=first.family, swept=first.swept) != first:
            raise UserError(f"two learners are called {method.title!r}; give each its own label")
        if method.swept:  # the plot of its sweep needs it
            titled[method.title] = method
    if all(method.learner != REFERENCE for method in titled.values()):
        return with_reference([*titled.values(), Method(REFERENCE, REFERENCE)])
    return list(titled.values())


def _is_plain(parameter: Parameter | None) -> bool:
    """Whether it takes one number or word, so that a list cannot be meant as its value."""
    if parameter is None:
        return False
    if parameter.annotation is not parameter.empty:
        return bool(_PLAIN_ANNOTATION.fullmatch(str(parameter.annotation)))
    return isinstance(parameter.default, int | float | str)
