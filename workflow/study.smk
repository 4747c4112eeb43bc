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
from driftlab.comparison.layout import RunLayout

ENVIRONMENT = str(Path(workflow.basedir, "envs", "steps.yaml"))
layout = RunLayout(Path())
request = json.loads(Path("request.json").read_bytes())


def run_of(wildcards):
    run = request["runs"][str(layout.run(wildcards.stream, wildcards.method))]
    return SimpleNamespace(**run, protocol=request["protocol"])


def code_of_run(wildcards):
    return run_of(wildcards).code


def study_options(wildcards):
    return ["--study", request["folder"]]


def check_run(wildcards):
    """The command has removed the outdated ones."""
    return []


include: "rules/runs.smk"


rule study:
    default_target: True
    input:
        list(request["runs"]),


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
