"""driftlab step batch"""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from driftlab import atomic
from driftlab.arrays import Columns
from driftlab.errors import UserError
from driftlab.evaluation.runs import Run
from driftlab.experiments.layout import name_in_batch
from driftlab.steps.options import Json, Location, Text
from driftlab.steps.run import open_if_present, performed
from driftlab.streams.generators import drifting, noisy, variants
from driftlab.streams.stream import Stream

GENERATORS = drifting.GENERATORS | noisy.GENERATORS | variants.GENERATORS

log = logging.getLogger(__name__)


def main(
    learner: Text,
    methods: Json,
    out: Location,
    code: Text,
    source: Annotated[Path | None, Argument()] = None,
    recipes: Json = None,
    seeds: Json = None,
    snapshots: Json = None,
) -> None:
    """Run a learner with each of the methods' settings, on each recipe with each seed.

    SOURCE is the prepared stream that the recipes draw from. Without recipes it is run itself.
    A recipe may name the only `methods` that are run on it.
    """
    count, seconds = 0, 0.0
    with atomic.replacing(out) as draft:
        for name, stream, truth in _streams(source, recipes, seeds):
            recipe = (recipes or {}).get(name.rpartition("-seed")[0], {})
            for method in recipe.get("methods", methods):
                run = Run(name, method, learner, methods[method], 0, code)
                if stream:
                    run = performed(run, stream, snapshots or ())
                    run = replace(run, tables=run.tables | truth)
                run.save(draft / name_in_batch(name, method))
                count, seconds = count + 1, seconds + (run.seconds or 0)
    log.info("%s: %d runs, %.1f s", out.name, count, seconds)


def _streams(
    source: Path | None, recipes: Mapping[str, Any] | None, seeds: list[int] | None
) -> Iterator[tuple[str, Stream | None, dict[str, Columns]]]:
    """Each stream's name, its rows if they can be had, and its labels before the noise."""
    given = [open_if_present(source)] if source else []
    if not (recipes and seeds):
        if not source:
            raise UserError("a batch needs a prepared stream, or recipes and seeds")
        yield source.name, given[0], {}
        return
    for (scene, recipe), seed in product(recipes.items(), seeds):
        name, generate = f"{scene}-seed{seed}", GENERATORS[recipe["generator"]]
        parameters = recipe["parameters"] | {"seed": seed}
        if not all(given):
            yield name, None, {}
        elif "noise" in parameters:
            clean = generate(*given, **parameters | {"noise": 0})
            yield name, generate(*given, **parameters), {"truth": {"label": clean.labels}}
        else:
            yield name, generate(*given, **parameters), {}
