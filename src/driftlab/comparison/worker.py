"""driftlab step study: the runs of a study, each in a process of its own.

Starting Python and numba takes longer than most runs do. So a job starts once, and forks for each.
"""

import json
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from driftlab._utils.errors import USER_ERRORS, UserError, describe
from driftlab._utils.importing import packages_in
from driftlab.comparison.job import failure, try_run
from driftlab.comparison.layout import RunLayout
from driftlab.comparison.staleness import stamp, watch_files
from driftlab.evaluation.protocol import Protocol
from driftlab.model.model import Model
from driftlab.model.spec import LearnerSpec
from driftlab.streams.prepared import open_prepared
from driftlab.streams.stream import Stream

_open = cache(open_prepared)


def main(job: str) -> None:
    """Make the run that request.json calls JOB, or else the shared runs that are not yet taken.

    A learner that raises does not fail the job, since that would cost a cluster's group of jobs.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for compiled code
    layout, died = RunLayout(Path.cwd()), 0
    request = json.loads(layout.request.read_bytes())
    is_own = job in request["own"]
    for name, run in ({job: request["own"][job]} if is_own else request["shared"]).items():
        messages = layout.log(f"runs/{name}")
        messages.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):  # another job has taken it
            messages.touch(exist_ok=is_own)
            died += not _make_in_child(layout, name, run, request)
    if died:  # so that a cluster tries again, with more memory
        raise UserError(f"runs whose process ended early: {died}")


def _make_in_child(layout: RunLayout, name: str, run: dict[str, Any], request: Any) -> bool:
    """Nothing else can stop compiled code, or keep one run's modules from the next."""
    stream, method = name.split("/")
    rows, out = _open(layout.stream(stream)), layout.run(stream, method)
    protocol, timeout = Protocol(**request["protocol"]), request["timeout"]
    _load_kernels(run["learner"], run["parameters"], rows)

    def make() -> None:
        with layout.log(f"runs/{name}").open("w") as messages:
            os.dup2(messages.fileno(), 1)
            os.dup2(messages.fileno(), 2)
        os.chdir(request["folder"])
        if packages_in([run["learner"], *run["parameters"].values()]):
            watch_files()
        try:
            spec = LearnerSpec.of(run["learner"], run["parameters"])
            stamp(try_run(spec, rows, protocol), stream, method, spec, run["code"]).save(out)
        except USER_ERRORS as error:
            sys.exit(describe(error))

    child = get_context("fork").Process(target=make)
    child.start()
    child.join(timeout)
    status = child.exitcode
    child.kill()
    child.join()
    if status is None and not out.exists():
        failure(protocol, f"it was stopped at the timeout of {timeout:g} s").save(out)
    return not status


def _load_kernels(learner: str, parameters: dict[str, Any], rows: Stream) -> None:
    """Before the fork, so that it is done once for all runs, and no timeout cuts it short."""
    if learner == "reset" and packages_in([parameters.get("detector")]):
        ours = {k: v for k, v in parameters.items() if not k.startswith("detector")}
        parameters = ours | {"detector": "sign-test"}  # which takes the same loop as the user's
    if not packages_in([learner, *parameters.values()]):
        with suppress(UserError, MemoryError):  # the run will meet it again
            Model(LearnerSpec.of(learner, parameters)).prepare(rows).prepare(len(rows))
