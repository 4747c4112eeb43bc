"""The outdated results that Snakemake cannot see for itself."""

import json
from contextlib import suppress
from itertools import islice
from typing import Any

from driftlab._utils.errors import UserError
from driftlab.comparison.staleness import is_current
from driftlab.evaluation.result import Result
from driftlab.model.spec import LearnerSpec
from driftlab.replication.experiments import hashes
from driftlab.replication.experiments.layout import ORIGIN_NOTE
from driftlab.replication.experiments.plan import Plan
from driftlab.replication.experiments.targets import RunSpec
from driftlab.streams.sources.catalogue import catalogue
from driftlab.streams.sources.retrieval import DataSources


def runs_are_current(plan: Plan, runs: list[RunSpec]) -> bool:
    code = hashes.of_runs(runs)
    specs = {run.path(plan.layout): LearnerSpec.of(run.learner, run.parameters) for run in runs}
    return all(is_current(path, spec, code) for path, spec in specs.items())


def stream_is_current(plan: Plan, stream: str) -> bool:
    """By its note of origin, for when Snakemake's records are gone."""
    return _origin(plan, stream).get("code") == hashes.of_stream(plan, stream)


def should_retry(plan: Plan, stream: str, ask_servers: bool) -> bool:
    """A missing data set is tried again when a file has appeared or a server answers."""
    if not plan.layout.stream(stream).exists():  # an attempt that fails takes the folder with it
        return _has_empty_runs(plan, stream)
    if not plan.layout.missing_note(stream).is_file():
        return False
    search, origin = DataSources.from_environment(plan.config.get("mirrors")), _origin(plan, stream)
    # A file that did not parse fails again until the reader changes, and that reruns the rule.
    data_set = catalogue()[stream].without(origin.get("unreadable", ()))
    known = origin.get("copies", {})
    return (
        plan.config["strict"]
        or any(known.get(path) != state for path, state in search.inventory(data_set).items())
        or (ask_servers and search.may_download(data_set))
    )


def _has_empty_runs(plan: Plan, stream: str) -> bool:
    batches = (plan.layout.batch(name) for name, b in plan.batches.items() if b.source == stream)
    for folder in (plan.layout.root / "runs" / stream, *batches):
        for path in islice(folder.glob("*.npz"), 1):
            with suppress(UserError):  # whoever reads a damaged run will name it
                if not Result.load(path).was_run:
                    return True
    return False


def _origin(plan: Plan, stream: str) -> dict[str, Any]:
    try:
        return json.loads((plan.layout.stream(stream) / ORIGIN_NOTE).read_bytes())
    except (OSError, ValueError):
        return {}
