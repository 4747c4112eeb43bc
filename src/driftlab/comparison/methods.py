"""The learners of a study, with their titles and sweeps."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from inspect import Parameter
from itertools import product
from math import prod
from typing import Any

from driftlab._utils.durations import parse_span, seconds
from driftlab._utils.errors import UserError
from driftlab._utils.settings import split_at_commas
from driftlab.model.spec import LearnerSpec

REFERENCE = "no-change"

_MAX_SWEPT = 200
_PLAIN_ANNOTATION = re.compile(r"(int|float|str|bool|None|typing|Optional|Union|class|\W)+")


@dataclass(frozen=True)
class Method:
    title: str
    spec: LearnerSpec
    family: str = field(default="", compare=False)  # the title of the sweep that it is part of
    swept: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def needs_times(self) -> bool:
        """Known without making the learner, which may have to be compiled."""
        values = () if self.spec.is_external else self.spec.arguments().values()
        return any(seconds_in(value) is not None for value in values)


def seconds_in(value: Any) -> float | None:
    """The length of a parameter's value, if that is a duration."""
    with suppress(UserError):
        if isinstance(value, str) and isinstance(span := parse_span(value), str):
            return seconds(span)
    return None


def methods_of(learner: Any, label: str = "") -> list[Method]:
    """One method, or several if the text has a list of values to sweep."""
    spec = learner if isinstance(learner, LearnerSpec) else LearnerSpec.of(learner)
    label, declared = label or spec.label, spec.signatures
    sweeps = {
        key: list(dict.fromkeys(map(str.strip, split_at_commas(value[1:-1]))))
        for key, value in spec.parameters.items()
        if isinstance(value, str) and re.fullmatch(r"\[.+\]", value)
        if _is_plain(declared.get(key)) or not _is_external(key, spec)
    }
    if prod(map(len, sweeps.values())) > _MAX_SWEPT:
        raise UserError(f"{learner} sweeps more than {_MAX_SWEPT} settings")

    def title(values: Mapping[str, Any]) -> str:
        return ",".join([spec.name, *(f"{key}={value}" for key, value in values.items())])

    family = label or title({k: v for k, v in spec.parameters.items() if k not in sweeps})
    methods = []
    for values in product(*sweeps.values()):
        swept = dict(zip(sweeps, values, strict=True))
        each = replace(spec, parameters=spec.parameters | swept, label="")
        each.arguments()
        labelled = label and ", ".join([label, *(f"{k}={v}" for k, v in swept.items())])
        plain = learner if isinstance(learner, str) else spec.name
        methods.append(
            Method(labelled or (title(each.parameters) if swept else plain), each, family, swept)
        )
    return methods


def with_reference(methods: Iterable[Method]) -> list[Method]:
    """Each method once, and the previous label among them."""
    titled: dict[str, Method] = {}
    for method in methods:
        if titled.setdefault(method.title, method) != method:
            raise UserError(f"two learners are called {method.title!r}; give each its own label")
        if method.swept:  # the plot of its sweep needs it
            titled[method.title] = method
    if all(method.spec.name != REFERENCE for method in titled.values()):
        return with_reference([*titled.values(), *methods_of(REFERENCE)])
    return list(titled.values())


def _is_external(key: str, spec: LearnerSpec) -> bool:
    """Whether the parameter belongs to somebody else's class, which may take a list."""
    return spec.is_external or str(spec.parameters.get(key.rpartition(".")[0])).endswith("()")


def _is_plain(parameter: Parameter | None) -> bool:
    """Whether it takes one number or word, so that a list cannot be meant as its value."""
    if parameter is None:
        return False
    if parameter.annotation is not parameter.empty:
        return bool(_PLAIN_ANNOTATION.fullmatch(str(parameter.annotation)))
    return isinstance(parameter.default, int | float | str)
