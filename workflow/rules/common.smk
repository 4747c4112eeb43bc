"""The plan, which says what each job is given, and the functions that the rules share."""

import json
import re
import sys
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from snakemake.io import IOFile

from driftlab._utils.errors import USER_ERRORS, describe
from driftlab._utils.importing import packages_in
from driftlab.replication.experiments import hashes
from driftlab.replication.experiments.config import complete_config, data_sets, reading_options
from driftlab.replication.experiments.plan import Plan
from driftlab.replication.experiments.report import REPORT
from driftlab.replication.experiments.targets import FURTHER_STUDIES

PROJECT = Path(workflow.basedir)
ENVIRONMENT = str(PROJECT / "workflow" / "envs" / "steps.yaml")
CATEGORIES = {"syncstream": "SyncStream", "ca": "Cellular automata", REPORT: "Verdicts"}
CATEGORIES |= {name: name.capitalize() for name in FURTHER_STUDIES}


@contextmanager
def one_line_errors():
    try:
        yield
    except USER_ERRORS as error:
        print(f"driftlab: error: {describe(error)}", file=sys.stderr)
        sys.exit(1)


with one_line_errors():
    plan = Plan(complete_config(config, workflow.config_settings.overwrite_config))
    layout = plan.layout
    # These load numba, for which a cluster's job should not wait a second time.
    if workflow.is_main_process:
        from driftlab.replication.experiments import checks, outdated

        checks.check_parameters(plan)


wildcard_constraints:
    stream=r"[\w.-]+",
    method=r"[\w.@-]+",
    batch=r"[\w.@-]+",


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def verbatim(text):
    """For a parameter whose braces are no wildcards."""
    return lambda wildcards: text


def results_folder(wildcards):
    return str(layout.root)


def run_of(wildcards):
    with one_line_errors():
        return plan.run(wildcards.stream, wildcards.method)


def code_of_run(wildcards):
    return hashes.of_runs([run_of(wildcards)])


def batch_of(wildcards):
    return plan.batches[wildcards.batch]


def batch_source(wildcards):
    source = batch_of(wildcards).source
    return layout.stream(source) if source else []


def search_options(wildcards, output):
    """Where a stream was found is of no account. Snakemake ignores what may depend on `output`."""
    mirrors = plan.config.get("mirrors")
    options = [] if mirrors is None else ["--mirrors", json.dumps(mirrors)]
    return options + ["--strict"] * plan.config["strict"]


def reported(target):
    """A target's outputs, with those that a reader opens marked for `snakemake --report`."""
    caption, category = str(PROJECT / "workflow/report/caption.rst"), target.split("_")[0]
    mark = partial(report, caption=caption, category=CATEGORIES.get(category, "Your streams"))
    shown = (".png", ".csv", ".html")
    return [mark(path) if path.endswith(shown) else path for path in plan.outputs(target)]


def deleted_products(wildcards):
    """Snakemake would not miss these while the report is up to date."""
    if not any(path.exists() for path in layout.report()):
        return []
    return [path for path in plan.products(*plan.in_all) if not Path(path).exists()]


@cache
def verifiable():
    """The targets that have been made, or are asked for now. If there is none, all."""
    asked = set(workflow.dag_settings.targets)
    kept = [*plan.in_all, *FURTHER_STUDIES]
    made = (name for name in kept if Path(plan.outputs(name)[0]).exists())
    chosen = asked.intersection(kept).union(made)
    if not chosen or "all" in asked or REPORT in chosen:
        chosen.update(plan.in_all)
    return [name for name in kept if name in chosen]


def for_snapshot():
    """All, and each further study that has been made or is asked for now."""
    return plan.in_all + [name for name in FURTHER_STUDIES if name in verifiable()]


# The input functions below add no file. Like --forcerun, they mark a job that Snakemake would
# take to be done: it trusts a result of which it has no record, as after .snakemake is deleted.


def redo_unrecorded(path, is_current=lambda: False):
    if workflow.is_main_process and Path(path).exists():
        if not workflow.persistence.metadata(IOFile(str(path))) and not is_current():
            workflow.dag.forcefiles.add(str(path))
    return []


def check_stream(wildcards):
    stream, path = wildcards.stream, layout.stream(wildcards.stream)
    if workflow.is_main_process and stream in data_sets(plan.config):
        with one_line_errors():
            if outdated.should_retry(plan, stream, ask_servers=is_executing()):
                workflow.dag.forcefiles.add(str(path))
    return redo_unrecorded(path, lambda: outdated.stream_is_current(plan, stream))


def redo_stale(path, runs):
    """Snakemake's record has the hash of our code. Only the run itself knows a user's files."""
    is_current = lambda: outdated.runs_are_current(plan, runs)
    if workflow.is_main_process and path.exists():
        values = {str(value) for run in runs for value in run.parameters.values()}
        if packages_in([runs[0].learner, *values]) and not is_current():
            workflow.dag.forcefiles.add(str(path))
    return redo_unrecorded(path, is_current)


def check_run(wildcards):
    run = run_of(wildcards)
    return redo_stale(run.path(layout), [run])


def check_batch(wildcards):
    return redo_stale(layout.batch(wildcards.batch), batch_of(wildcards).runs)


def check_output(pattern):
    """For what is quick to make again."""
    return lambda wildcards: redo_unrecorded(expand(str(pattern), **wildcards)[0])


def is_executing():
    """Not under --dry-run, --dag, --report or the like."""
    return workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun
