"""driftlab step batch"""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from driftlab._utils import atomic
from driftlab._utils.arrays import Columns
from driftlab._utils.errors import UserError
from driftlab._utils.options import Json, Location, Text
from driftlab.comparison.job import open_if_present, run
from driftlab.comparison.staleness import stamp
from driftlab.evaluation.protocol import Protocol
from driftlab.model.spec import LearnerSpec
from driftlab.replication.experiments.layout import name_in_batch
from driftlab.streams.generators import drifting, noisy, variants
from driftlab.streams.generators.injected import Injected
from driftlab.streams.generators.registry import parse_recipe
from driftlab.streams.stream import Stream

log = logging.getLogger(__name__)


def _from_recipe(source: Stream | None = None, *, text: str, seed: int) -> Stream:
    recipe = parse_recipe(f"{text},seed={seed}")
    return recipe.into(source) if source and isinstance(recipe, Injected) else recipe.in_memory()


GENERATORS = drifting.GENERATORS | noisy.GENERATORS | variants.GENERATORS | {"recipe": _from_recipe}


def main(
    learner: Text,
    methods: Json,
    protocol: Json,
    out: Location,
    code: Text,
    source: Annotated[Path | None, Argument()] = None,
    recipes: Json = None,
) -> None:
    """Run a learner with each of the methods' settings, on each recipe with each of its seeds.

    SOURCE is the prepared stream that the recipes draw from. Without recipes it is run itself.
    A recipe may name the only `methods` that are run on it.
    """
    count, seconds = 0, 0.0
    with atomic.replacing(out) as draft:
        for name, stream, truth in _streams(source, recipes):
            recipe = (recipes or {}).get(name.rpartition("-seed")[0], {})
            for method in recipe.get("methods", methods):
                spec = LearnerSpec.of(learner, methods[method])
                result = run(spec, stream, Protocol(**protocol))
                result = replace(result, tables=result.tables | truth)
                stamp(result, name, method, spec, code).save(draft / name_in_batch(name, method))
                count, seconds = count + 1, seconds + (result.seconds or 0)
    log.info("%s: %d runs, %.1f s", out.name, count, seconds)


def _streams(
    source: Path | None, recipes: Mapping[str, Any] | None
) -> Iterator[tuple[str, Stream | None, dict[str, Columns]]]:
    """Each stream's name, its rows if they can be had, and its labels before the noise."""
    given = [open_if_present(source)] if source else []
    if not recipes:
        if not source:
            raise UserError("a batch needs a prepared stream, or recipes")
        yield source.name, given[0], {}
        return
    for scene, recipe in recipes.items():
        generate = GENERATORS[recipe["generator"]]
        for seed in recipe["seeds"]:
            name, parameters = f"{scene}-seed{seed}", recipe["parameters"] | {"seed": seed}
            if not all(given):
                yield name, None, {}
                continue
            stream = generate(*given, **parameters)
            clean = (
                generate(*given, **parameters | {"noise": 0}) if parameters.get("noise") else stream
            )
            yield name, stream, {"truth": {"label": clean.labels}} if "noise" in parameters else {}
