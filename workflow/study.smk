"""The Snakefile of `driftlab compare`, which writes request.json and the streams beforehand."""

import json
import os
import shlex
import signal
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

from driftlab.comparison.launching import lift_rate_limit
from driftlab.replication.experiments.layout import Layout

ENVIRONMENT = str(Path(workflow.basedir, "envs", "steps.yaml"))
layout = Layout(Path())
request = json.loads(Path("request.json").read_bytes())
runs = {(run["stream"], run["method"]): SimpleNamespace(**run) for run in request["runs"]}


def run_of(wildcards):
    return runs[wildcards.stream, wildcards.method]


def code_of_run(wildcards):
    return run_of(wildcards).code


def study_options(wildcards):
    return ["--study", json.dumps(request["study"])]


def check_run(wildcards):
    """The command has removed the outdated ones."""
    return []


include: "rules/runs.smk"


rule study:
    default_target: True
    input:
        [layout.run(*run) for run in runs],


def end_with_the_command():
    """However it ends, it closes our input. We lead a process group, which has the jobs too."""
    os.read(0, 1)
    os.killpg(0, signal.SIGINT)
    time.sleep(5)
    os.killpg(0, signal.SIGKILL)


onstart:
    lift_rate_limit(workflow.scheduler)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & leaves it ignored
    threading.Thread(target=end_with_the_command, daemon=True).start()


# The jobs use the command's own Python, wherever its scripts are.
shell.prefix(f'driftlab() {{{{ {shlex.quote(sys.executable)} -P -m driftlab "$@"; }}}}; ')
