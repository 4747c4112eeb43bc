"""An order for each job of a plan.

An order is a small JSON file with all that decides a job's result, the fingerprint of its code
included. It is the job's input and is rewritten only when it changes, so Snakemake redoes
exactly the jobs that an edit touches, even if its own records are gone.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from operator import itemgetter
from pathlib import Path

from driftlab import atomic
from driftlab.fingerprint import fingerprint, imports_of
from driftlab.importing import is_import_path, source_hash
from driftlab.learners.registry import import_path
from driftlab.pipeline.layout import Order
from driftlab.pipeline.plan import EVERY_RUN, Plan
from driftlab.pipeline.report_target import REPORT
from driftlab.pipeline.stream_orders import stream_order
from driftlab.pipeline.targets import RunSpec
from driftlab.streams.catalogue import catalogue


def place_orders(plan: Plan) -> None:
    for name, order in _orders(plan):
        path = plan.layout.order(name)
        text = json.dumps({"results": str(plan.layout.root)} | order) + "\n"
        if not path.is_file() or path.read_text(encoding="utf-8") != text:
            atomic.write_text(path, text)


def _orders(plan: Plan) -> Iterator[tuple[str, Order]]:
    for stream in plan.streams:
        yield f"streams/{stream}", stream_order(plan, stream)
    for run in plan.runs:
        if not run.batch:
            yield f"runs/{run.stream}/{run.method}", {"job": "run", **_run_order(plan, run)}
    for batch, members in plan.batches.items():
        orders = sorted(
            (_run_order(plan, run) for run in members), key=itemgetter("stream", "method")
        )
        yield f"batches/{batch}", {"job": "run", "runs": orders}
    scoring = fingerprint("driftlab.pipeline.scoring")
    for group in (*plan.targets, EVERY_RUN):
        runs = [[run.stream, run.method, run.batch, _run_code(run)] for run in plan.runs_of(group)]
        yield f"metrics/{group}", {"job": "score", "runs": runs, "code": scoring}
    for name in plan.targets:
        yield f"notebooks/{name}", _notebook_order(plan, name)
    kept = (path for name in (*plan.targets[REPORT].needs, REPORT) for path in plan.products(name))
    files = [str(Path(path).relative_to(plan.layout.root)) for path in kept]
    yield "snapshot", {"job": "snapshot", "files": files}
    yield "verify", {"job": "verify"}
    streams = {stream: _title(stream) for stream in plan.config["streams"]}
    yield "benchmark", {"streams": streams, **plan.config["benchmark"]}


def _run_order(plan: Plan, run: RunSpec) -> Order:
    recipe = plan.recipe(run)
    order = asdict(run) | {"reads": plan.reads(run), "recipe": recipe, "code": _run_code(run)}
    return order | ({"stream_code": fingerprint("driftlab.streams.noisy")} if recipe else {})


def _run_code(run: RunSpec) -> str:
    foreign = is_import_path(run.learner)
    module = "driftlab.adapters.foreign" if foreign else import_path(run.learner).split(":")[0]
    own = fingerprint(module, "driftlab.evaluation.prequential", "driftlab.evaluation.runs")
    paths = (run.learner, str(run.parameters.get("base")))
    return own + "".join(source_hash(path) for path in paths if is_import_path(path))


def _notebook_order(plan: Plan, name: str) -> Order:
    target, notebook = plan.targets[name], plan.notebook_source(name)
    streams = dict.fromkeys([*(run.stream for run in target.runs), *target.streams])
    used = {run.method for run in target.runs}
    return {
        "job": "notebook",
        "target": name,
        "notebook": str(notebook),
        "streams": {stream: _title(stream) for stream in streams},
        "methods": {key: entry for key, entry in plan.config["methods"].items() if key in used},
        "runs": [[run.stream, run.method, run.batch] for run in plan.runs_of(name)],
        "details": target.details,
        "code": fingerprint("driftlab.pipeline.notebooks", *imports_of(notebook)),
    }


def _title(stream: str) -> str:
    return catalogue()[stream].title if stream in catalogue() else stream
