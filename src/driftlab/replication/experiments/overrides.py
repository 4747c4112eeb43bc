"""`overrides` in the config: changes that hold for one figure or table alone."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

from driftlab._utils.errors import UserError, unknown
from driftlab.replication.experiments.config import checked, parameter_names
from driftlab.replication.experiments.designs import design_of, paper_targets
from driftlab.replication.experiments.revisited import REVISITED
from driftlab.replication.experiments.targets import Config, Design, Settings, Target


def overridden(name: str, config: Config) -> Target:
    """A name under `overrides` is one of the target's settings, or a parameter of its learners."""
    settings = paper_targets(config)[name]
    part = "automata" if name.startswith("ca_") else name if name == REVISITED else "syncstream"
    keys = [key for key in settings if key == "streams" or key in config[part]]
    changes = config["overrides"][name]
    if new := {key: changes[key] for key in changes if key in keys}:
        settings = _changed_settings(name, config, part, new)

    before = design_of(name, settings, {})
    accepted = {run.learner: parameter_names(run.learner) for run in before.runs} | before.shows
    overrides = {
        learner: {key: changes[key] for key in changes if key in names and key not in new}
        for learner, names in accepted.items()
    }
    for key in changes.keys() - new.keys():
        if not any(key in own for own in overrides.values()):
            known = [*keys, *(each for names in accepted.values() for each in names)]
            raise unknown("setting or parameter", key, dict.fromkeys(known))
    # With other settings a batch has other members, and must not replace the shared one.
    overrides = {learner: own for learner, own in overrides.items() if own or new}
    design = design_of(name, settings, overrides)
    _refuse_merged_runs(before, design, changes.keys() - new.keys())
    return Target(settings, overrides, design)


def _changed_settings(name: str, config: Config, part: str, new: dict[str, Any]) -> Settings:
    changed = deepcopy(dict(config))
    for key, value in new.items():
        place = changed if key == "streams" else changed[part]
        place[key] = _laid_over(place[key], value)
    return paper_targets(checked(changed))[name]


def _laid_over(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _laid_over(old.get(key), value) for key, value in new.items()}
    return new


def _refuse_merged_runs(before: Design, after: Design, parameters: Collection[str]) -> None:
    """A figure that compares values of a parameter would show one value under several names."""

    def distinct(design: Design) -> int:
        runs = (run for run in design.runs if not run.pinned)
        facts = ((r.stream, r.learner, r.delay, r.parameters.items()) for r in runs)
        return len({(*rest, frozenset((k, str(v)) for k, v in items)) for *rest, items in facts})

    if distinct(after) < distinct(before):
        names = " or ".join(sorted(parameters))
        raise UserError(f"it compares runs that differ in {names}, which would become one run")
