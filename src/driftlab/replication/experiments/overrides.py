"""The config's `overrides`: changes that apply to only one figure or table."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

from driftlab._utils.errors import UserError, unknown
from driftlab.replication.experiments.config import checked, parameter_names
from driftlab.replication.experiments.designs import build_design, paper_targets
from driftlab.replication.experiments.targets import (
    FURTHER_STUDIES,
    Config,
    Design,
    Settings,
    Target,
)


def build_overridden_target(name: str, config: Config) -> Target:
    """Build the target with its overrides. Each key is a setting or a learner's parameter."""
    settings = paper_targets(config)[name]
    paper = "automata" if name.startswith("ca_") else "syncstream"
    section = name if name in FURTHER_STUDIES else paper
    keys = [key for key in settings if key == "streams" or key in config[section]]
    changes = config["overrides"][name]
    if new_settings := {key: changes[key] for key in changes if key in keys}:
        settings = _override_settings(name, config, section, new_settings)

    before = build_design(name, settings, {})
    accepted = {run.learner: parameter_names(run.learner) for run in before.runs} | before.shows
    overrides = {
        learner: {key: changes[key] for key in changes if key in names and key not in new_settings}
        for learner, names in accepted.items()
    }
    for key in changes.keys() - new_settings.keys():
        if not any(key in values for values in overrides.values()):
            known = [*keys, *(parameter for names in accepted.values() for parameter in names)]
            raise unknown("setting or parameter", key, dict.fromkeys(known))
    # New settings change a batch's runs, so that batch must not overwrite the shared one.
    overrides = {learner: values for learner, values in overrides.items() if values or new_settings}
    design = build_design(name, settings, overrides)
    _check_runs_stay_distinct(before, design, changes.keys() - new_settings.keys())
    return Target(settings, overrides, design)


def _override_settings(
    name: str, config: Config, section: str, new_settings: dict[str, Any]
) -> Settings:
    changed = deepcopy(dict(config))
    for key, value in new_settings.items():
        parent = changed if key == "streams" else changed[section]
        parent[key] = _deep_merge(parent[key], value)
    return paper_targets(checked(changed))[name]


def _deep_merge(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _deep_merge(old.get(key), value) for key, value in new.items()}
    return new


def _check_runs_stay_distinct(before: Design, after: Design, parameters: Collection[str]) -> None:
    """Reject an override of a parameter whose values the target compares.

    The figure would otherwise show the same run under several names.
    """

    def count_distinct(design: Design) -> int:
        runs = (run for run in design.runs if not run.pinned)
        keys = ((r.stream, r.learner, r.delay, r.parameters.items()) for r in runs)
        return len({(*rest, frozenset((k, str(v)) for k, v in items)) for *rest, items in keys})

    if count_distinct(after) < count_distinct(before):
        names = " or ".join(sorted(parameters))
        raise UserError(f"it compares runs that differ in {names}, which would become one run")
