"""Checking the workflow's configuration before anything runs."""

from pathlib import Path

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from driftlab.errors import UserError, unknown
from driftlab.importing import is_import_path
from driftlab.learners.registry import import_path
from driftlab.pipeline.targets import Config
from driftlab.streams.catalogue import catalogue


def check_config(config: Config, schema_file: Path) -> None:
    validator = Draft202012Validator(yaml.safe_load(schema_file.read_bytes()))
    if error := best_match(validator.iter_errors(dict(config))):
        where = ".".join(map(str, error.absolute_path)) or "its top level"
        raise UserError(f"the config is wrong at {where}: {error.message}")
    known = [*catalogue(), *config["generated"], *config["files"]]
    for name in known:
        if known.count(name) > 1:
            raise UserError(f"one stream may not take the name of another, {name!r}")
    for name, entry in config["files"].items():
        if not Path(entry["path"]).is_file():
            raise UserError(f"the file of the stream {name!r}, {entry['path']}, does not exist")
    figures = config["syncstream"]
    automata = config["automata"]
    if shared := set(automata["seeds"]) & set(automata["calibration"]["seeds"]):
        raise UserError(f"the seed {min(shared)} may not serve both calibration and results")
    used = [*config["streams"], *figures["curve_streams"], figures["sensitivity_stream"]]
    for name in (*used, automata["chain_source"], *automata["real_streams"]):
        if name not in known:
            raise unknown("stream", name, known)
    for method in config["methods"].values():
        if not is_import_path(method["learner"]):
            import_path(method["learner"])
