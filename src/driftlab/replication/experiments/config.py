"""The workflow's configuration: a user's laid over the default, and checked before any job."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from driftlab._utils import folders
from driftlab._utils.durations import describe_delay, parse_span
from driftlab._utils.errors import UserError, unknown
from driftlab._utils.importing import is_import_path
from driftlab.evaluation.protocol import Protocol, schedule_terms
from driftlab.learners.registry import learner_class
from driftlab.model.spec import LearnerSpec
from driftlab.replication.experiments.targets import Config
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.sources.catalogue import catalogue

FOLDER = folders.PROJECT / "workflow" / "config"
METHOD_LISTS = ("methods", "ablations", "delayed", "outsiders", "plain_rivals")

_OWN_TIMES = "at their own times"


def default_config() -> dict[str, Any]:
    return yaml.safe_load((FOLDER / "full.yaml").read_bytes())


@cache
def as_published() -> dict[str, dict[str, Any]]:
    """By learner, the parameters under which it predicts what its original does."""
    return yaml.safe_load((FOLDER / "as_published.yaml").read_bytes())


def complete_config(merged: Config, users_own: Config) -> dict[str, Any]:
    """Snakemake has merged the user's config into the default, key by key. This does the rest.

    An entry that is null is removed. One that names another learner replaces the default whole,
    whose label and parameters belonged to the old learner.
    """
    config, default = _parse_texts(deepcopy(dict(merged))), default_config()
    for part in (*METHOD_LISTS, "files", "generated", "overrides"):
        if isinstance(config.get(part), dict):
            config[part] = {name: e for name, e in config[part].items() if e is not None}
    for part in METHOD_LISTS:
        given = users_own.get(part)
        for name, entry in given.items() if isinstance(given, dict) else ():
            old = default[part].get(name, {}).get("learner")
            if old and isinstance(entry, dict) and entry.get("learner", old) != old:
                config[part][name] = deepcopy(entry)
    config = checked(config)
    for entry in (entry for part in METHOD_LISTS for entry in config[part].values()):
        if "," in entry["learner"]:
            entry.update(_split_learner(entry))
    return config


def _split_learner(entry: dict[str, Any]) -> dict[str, Any]:
    """`learner: knn,k=3` says the same as a name with `parameters`, and overrules those."""
    spec = LearnerSpec.of(entry["learner"])
    parameters = entry.get("parameters", {}) | spec.parameters
    label = {"label": spec.label} if spec.label else {}
    return {"learner": spec.name, "parameters": parameters, **label}


def checked(config: dict[str, Any]) -> dict[str, Any]:
    if error := best_match(_validator().iter_errors(_parse_texts(config))):
        where = ".".join(map(str, error.absolute_path)) or "its top level"
        raise UserError(f"the config is wrong at {where}: {error.message}")
    known = stream_names(config)
    for name in known:
        if known.count(name) > 1:
            raise UserError(f"one stream may not take the name of another, {name!r}")
    for name, entry in config["files"].items():
        if not Path(entry["path"]).exists():
            raise UserError(f"the file of the stream {name!r}, {entry['path']}, does not exist")
        try:
            _check_file(entry)
        except UserError as error:
            raise UserError(f"the config is wrong at files.{name}: {error}") from error
    figures, automata = config["syncstream"], config["automata"]
    first, size = automata["sample"]["first_seed"], automata["sample"]["size"]
    reported = {*automata["seeds"], *range(first, first + size)}
    if shared := reported.intersection(automata["calibration"]["seeds"]):
        raise UserError(f"the seed {min(shared)} may not serve both calibration and results")
    used = [*config["streams"], *figures["curve_streams"], figures["sensitivity_stream"]]
    timed = config["revisited"]["timed_streams"]
    used += [*config["revisited"]["real_streams"], *timed, config["detectors"]["source"]]
    for name in (*used, automata["chain_source"], *automata["real_streams"]):
        if name not in known:
            raise unknown("stream", name, known)
    for name in timed:
        if schedules(config, [name]).get(name) != _OWN_TIMES:
            raise UserError(f"the stream {name!r} under timed_streams has no label times")
    return config


def _check_file(entry: dict[str, Any]) -> None:
    roles = ReadOptions.of(**reading_options(entry)).roles
    delay = Protocol(**schedule_terms(entry.get("delay"), entry.get("label_time"))).delay
    if "time" not in roles and (isinstance(delay, str) or "label_time" in roles):
        raise UserError("a duration or a label time needs the rows' times; name them with `time`")


def schedules(config: Config, streams: Iterable[str]) -> dict[str, str]:
    """When the labels arrive, in words, for each of the streams whose labels are not prompt."""
    late = {name: _OWN_TIMES for name, entry in config["generated"].items() if "times" in entry}
    for name in data_sets(config):
        if "label_time" in catalogue()[name].editions[0].roles:
            late[name] = _OWN_TIMES
    for name, entry in config["files"].items():
        if "label_time" in entry:
            late[name] = _OWN_TIMES
        elif delay := parse_span(entry.get("delay", 0)):
            late[name] = describe_delay(delay)
    return {name: late[name] for name in streams if name in late}


def reading_options(entry: dict[str, Any]) -> dict[str, Any]:
    """Of one of the `files`."""
    return {key: value for key, value in entry.items() if key not in ("path", "target", "delay")}


def stream_names(config: Config) -> list[str]:
    return [*data_sets(config), *config["generated"], *config["files"]]


def data_sets(config: Config) -> list[str]:
    own = {*config["generated"], *config["files"]}
    return [name for name, entry in catalogue().items() if entry.in_papers or name not in own]


def parameter_names(learner: str) -> tuple[str, ...]:
    if is_import_path(learner):
        return tuple(LearnerSpec(learner).signatures)
    return tuple(learner_class(learner).settings_class.model_fields)


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(yaml.safe_load((FOLDER / "schema.yaml").read_bytes()))


def _parse_texts(config: dict[str, Any]) -> dict[str, Any]:
    """--config hands nested values over as text. Read them as YAML where the schema wants none."""
    for error in list(_validator().iter_errors(config)):
        if error.validator == "type" and isinstance(error.instance, str):
            *path, last = error.absolute_path
            place: Any = config
            for step in path:
                place = place[step]
            with suppress(yaml.YAMLError):  # it stays text, and is refused as such
                place[last] = yaml.safe_load(error.instance)
    return config
