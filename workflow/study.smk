"""The Snakefile of `driftlab compare`, which writes request.json and the streams beforehand."""

import json
import os
import shlex
import signal
import sys
import threading
import time
from pathlib import Path

from driftlab.comparison.launching import lift_rate_limit, threads_of

ENVIRONMENT = str(Path(workflow.basedir, "envs", "steps.yaml"))
request = json.loads(Path("request.json").read_bytes())
sharing = range(min(workflow.cores, len(request["shared"]))) if request["shared"] else ()


rule study:
    input:
        [f"jobs/{name}" for name in (*request["own"], *(f"shared/{n}" for n in sharing))],


def parameters_of(wildcards):
    return request["own"].get(f"{wildcards.stream}/{wildcards.method}", {}).get("parameters", {})


# It has the name and the wildcards of the replication's rule, so that one profile serves both.
rule run_learner:
    output:
        touch("jobs/{stream}/{method}"),
    threads: lambda wildcards: threads_of(parameters_of(wildcards))
    group:
        "runs"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step study {wildcards.stream}/{wildcards.method}"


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
