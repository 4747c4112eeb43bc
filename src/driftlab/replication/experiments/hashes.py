"""For each kind of job, the hash of all the code that can change its result.

A rule has it among its parameters, since Snakemake does not notice an edit to an imported module.
"""

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

from driftlab._utils.fingerprint import fingerprint, imports_of, short_hash
from driftlab.comparison.staleness import code_hash
from driftlab.replication.experiments.plan import Plan
from driftlab.replication.experiments.targets import RunSpec
from driftlab.streams.sources.catalogue import catalogue

# Whatever these do, a file is used only if it has the catalogue's checksum.
_FETCHING = ("driftlab.streams.sources.retrieval", "driftlab.streams.sources.transfer")
# The packages whose upgrade can change a number, and those that can change only a figure.
_COMPUTING = ("numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
_DRAWING = ("matplotlib", "seaborn")


def of_step(step: str) -> str:
    code = fingerprint(f"driftlab.replication.steps.{step}", without=_FETCHING)
    return short_hash(code, _versions(*_COMPUTING))


def of_stream(plan: Plan, name: str) -> str:
    """With what the stream is made from: a recipe, a file's version, or the catalogue's entry."""
    if name in plan.generated:
        return short_hash(of_step("generate"), json.dumps(plan.generated[name], sort_keys=True))
    if entry := plan.config["files"].get(name):
        path = Path(entry["path"])  # another file may be an older one
        parts = [part.stat() for part in (path, *sorted(path.rglob("*")))]
        options = json.dumps(entry | {"path": None}, sort_keys=True)
        return short_hash(of_step("read"), options, *(f"{s.st_size} {s.st_mtime}" for s in parts))
    editions = (edition.content() for edition in catalogue()[name].editions)
    return short_hash(of_step("retrieve"), *editions)


def of_runs(runs: list[RunSpec]) -> str:
    """The hash of one run, or of the members of one batch."""
    step = ["driftlab.replication.steps.batch"] if runs[0].batch else []
    return short_hash(code_hash(runs[0].learner, runs[0].protocol, *step), _versions(*_COMPUTING))


def of_target(plan: Plan, target: str) -> list[str]:
    """The hashes that the target's runs must carry."""
    runs = plan.targets[target].design.runs
    batches = [plan.batches[name].runs for name in {run.batch for run in runs} if name]
    return sorted({*map(of_runs, batches), *(of_runs([run]) for run in runs if not run.batch)})


def of_notebook(source: str) -> str:
    """Of what it imports. The notebook itself is the rule's input."""
    titles = (f"{d.title} {d.credit} {d.licence}" for d in catalogue().values())
    code = fingerprint("driftlab.replication.steps.draw", *imports_of(Path(source)))
    return short_hash(code, _versions(*_COMPUTING, *_DRAWING), *titles)


@cache
def _versions(*packages: str) -> str:
    return " ".join(map(version, packages))
