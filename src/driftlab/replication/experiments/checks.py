"""Refusing wrong parameters before any job, not in the job that uses them."""

import json

from driftlab._utils.errors import UserError
from driftlab.model.spec import LearnerSpec
from driftlab.replication.experiments.config import METHOD_LISTS
from driftlab.replication.experiments.plan import Plan
from driftlab.streams.generators.registry import make_recipe


def check_parameters(plan: Plan) -> None:
    config = plan.config
    wanted = [
        (f"{part}.{name}", entry["learner"], entry.get("parameters", {}))
        for part in METHOD_LISTS
        for name, entry in config[part].items()
    ]
    wanted += [
        (f"automata.readings.{name}", "ca", entry.get("automaton", {}))
        for name, entry in config["automata"]["readings"].items()
        if entry
    ]
    for name in config["overrides"]:
        target = plan.targets[name]
        wanted += [(f"overrides.{name}", run.learner, run.parameters) for run in target.design.runs]
        wanted += [
            (f"overrides.{name}", n, target.overrides.get(n, {})) for n in target.design.shows
        ]
    for where, learner, parameters in wanted:
        try:
            LearnerSpec.of(learner, parameters).arguments()
            json.dumps(parameters)
        except (UserError, TypeError) as error:
            raise UserError(f"the config is wrong at {where}: {error}") from error
    for name, recipe in config["generated"].items():
        try:
            make_recipe(recipe["generator"], recipe["parameters"])
        except UserError as error:
            raise UserError(f"the config is wrong at generated.{name}: {error}") from error
