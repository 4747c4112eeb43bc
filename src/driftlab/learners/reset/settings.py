"""The parameters of `reset`, which include those of its base and of its detector."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Self

from pydantic import ConfigDict

from driftlab._utils import constructors
from driftlab._utils.errors import UserError
from driftlab._utils.importing import is_import_path
from driftlab._utils.settings import Settings, parse_named
from driftlab.detectors.base import DriftDetector
from driftlab.detectors.external import ExternalDetector
from driftlab.detectors.registry import detector_class
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.streams.schema import Schema


class ResetSettings(Settings):
    """The nested parameters are further fields with dotted names, and their defaults filled in."""

    model_config = ConfigDict(extra="allow")

    base: str = "naive-bayes"
    """Any other learner of this list. Its parameters are written as in base.grace_period=50."""
    detector: Any = "ddm"
    """One that `driftlab detectors` lists, or the import path of a class with update(error) and
    drift_detected. Its parameters are written as in detector.drift_level=2.5."""

    @classmethod
    def parse(cls, parameters: Mapping[str, Any]) -> Self:
        nested = {k for k in parameters if k.startswith(("base.", "detector."))}
        own = super().parse({key: parameters[key] for key in parameters if key not in nested})
        flat: dict[str, Any] = {}
        for key, check in (("base", _base_parameters), ("detector", _detector_parameters)):
            flat[key], written = _split_call(getattr(own, key))
            checked = check(flat[key], written | constructors.below(key, parameters))
            flat |= {f"{key}.{name}": value for name, value in checked.items()}
        return cls(**flat)

    def new_base(self, schema: Schema) -> Learner:
        return learner_class(self.base)(schema, **constructors.below("base", dict(self)))

    def new_detector(self, schema: Schema) -> DriftDetector:
        parameters = constructors.below("detector", dict(self))
        if not isinstance(self.detector, str):
            return ExternalDetector(deepcopy(self.detector))
        if is_import_path(self.detector):
            return ExternalDetector(constructors.construct(self.detector, parameters))
        kind = detector_class(self.detector)
        return kind(len(schema.features) if kind.watches == "rows" else 1, **parameters)


def _split_call(given: Any) -> tuple[Any, dict[str, str]]:
    """The name and the parameters of NAME(KEY=VALUE, ...)."""
    if not (isinstance(given, str) and given.endswith(")")):
        return given, {}
    name, _, inner = given[:-1].partition("(")
    return parse_named(f"{name},{inner}".rstrip(", "))


def _base_parameters(name: str, given: dict[str, Any]) -> dict[str, Any]:
    if name == "reset" or is_import_path(name):
        raise UserError(f"the base of reset is one of driftlab's other learners, not {name}")
    nested = constructors.unflatten(constructors.flatten(given))
    return learner_class(name).settings_class.parse(nested).model_dump()


def _detector_parameters(name: Any, given: dict[str, Any]) -> dict[str, Any]:
    if isinstance(name, type) or (given and not isinstance(name, str)):
        raise UserError("give the detector as a finished object, or as text with its parameters")
    if not isinstance(name, str):
        return {}
    if is_import_path(name):
        return constructors.seeded_arguments(name, constructors.flatten(given))
    defaults = {"rises_only": True} if name == "adwin" else {}  # MOA's ADWINChangeDetector
    return detector_class(name).settings_class.parse(defaults | given).model_dump()
