"""The jobs that run learners: one run on a prepared stream, or a batch of short ones."""

import json
import logging
from functools import lru_cache
from pathlib import Path

from driftlab import atomic
from driftlab.arrays import Table
from driftlab.evaluation.runs import Run
from driftlab.pipeline.layout import Layout, Order
from driftlab.pipeline.prepared import open_prepared
from driftlab.streams.stream import Stream

log = logging.getLogger(__name__)


def run_one(order: Order, layout: Layout, output: Path) -> None:
    run = _run(order, layout)
    run.save(output)
    outcome = f"{run.seconds:.2f} s" if run.was_run else "not run"
    log.info("%s on %s: %s", run.method, run.stream, outcome)


def run_batch(order: Order, layout: Layout, output: Path) -> None:
    seconds = 0.0
    with atomic.replacing(output) as draft:
        for each in order["runs"]:
            run = _run(each, layout)
            run.save(draft / layout.run(run.stream, run.method, output.name).name)
            seconds += run.seconds or 0
    log.info("%s: %d runs, %.1f s", output.name, len(order["runs"]), seconds)


def _run(order: Order, layout: Layout) -> Run:
    identity = {name: order[name] for name in ("stream", "method", "learner", "delay", "code")}
    if order["reads"] and layout.missing_note(order["reads"]).is_file():
        return Run(**identity, parameters=order["parameters"])

    # Not above: a run that is not run should not wait for numba.
    from driftlab.adapters.choice import full_parameters, make_learner
    from driftlab.evaluation.prequential import run_prequential

    folder = layout.stream(order["reads"]) if order["reads"] else None
    stream, truth = _stream(json.dumps(order["recipe"]), folder)
    learner = make_learner(order["learner"], stream.schema, order["parameters"])
    outcome = run_prequential(learner, stream, delay=order["delay"], snapshots=order["snapshots"])
    return Run(
        **identity,
        parameters=full_parameters(order["learner"], order["parameters"]),
        classes=list(stream.schema.classes),
        seconds=outcome.seconds,
        labels=stream.labels,
        predictions=outcome.predictions,
        tables=outcome.tables | truth,
    )


@lru_cache(maxsize=1)
def _stream(recipe_text: str, folder: Path | None) -> tuple[Stream, dict[str, Table]]:
    """A prepared stream, or one made on the spot, with its labels before the noise."""
    prepared = [open_prepared(folder)] if folder else []
    recipe = json.loads(recipe_text)
    if recipe is None:
        return prepared[0], {}

    from driftlab.streams.noisy import GENERATORS

    generate, parameters = GENERATORS[recipe["generator"]], recipe["parameters"]
    if "noise" not in parameters:
        return generate(*prepared, **parameters), {}
    clean = generate(*prepared, **parameters | {"noise": 0})
    return generate(*prepared, **parameters), {"truth": {"label": clean.labels}}
