"""Checking the workflow's configuration before anything runs."""

from pathlib import Path

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from driftlab.errors import UserError, unknown
from driftlab.learners.registry import import_path
from driftlab.pipeline.targets import Config
from driftlab.streams.catalogue import catalogue


def check_config(config: Config, schema_file: Path) -> None:
    validator = Draft202012Validator(yaml.safe_load(schema_file.read_bytes()))
    if error := best_match(validator.iter_errors(dict(config))):
        where = ".".join(map(str, error.absolute_path)) or "its top level"
        raise UserError(f"the config is wrong at {where}: {error.message}")
    for name in config["generated"]:
        if name in catalogue():
            raise UserError(f"a generated stream may not take the name of the data set {name!r}")
    known = [*catalogue(), *config["generated"]]
    figures = config["syncstream"]
    automata = config["automata"]
    if shared := set(automata["seeds"]) & set(automata["calibration"]["seeds"]):
        raise UserError(f"the seed {min(shared)} may not serve both calibration and results")
    used = [*config["streams"], *figures["curve_streams"], figures["sensitivity_stream"]]
    for name in (*used, automata["chain_source"], *automata["real_streams"]):
        if name not in known:
            raise unknown("stream", name, known)
    for method in config["methods"].values():
        import_path(method["learner"])
