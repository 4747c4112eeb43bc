"""driftlab step run: one run of a study or of the replication."""

import json
import logging
import signal
import traceback
import warnings
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from driftlab._utils.errors import UserError, describe
from driftlab._utils.importing import packages_in
from driftlab._utils.options import Json, Location, Text
from driftlab.comparison.layout import MISSING_NOTE, RunLayout
from driftlab.comparison.staleness import stamp, watch_files
from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.model.model import Model
from driftlab.model.spec import LearnerSpec
from driftlab.streams.prepared import open_prepared
from driftlab.streams.stream import Stream

_PACKAGE = Path(__file__).parents[1]

log = logging.getLogger(__name__)


def main(
    stream: Path,
    learner: Text,
    settings: Json,
    protocol: Json,
    out: Location,
    code: Text,
    study: Path | None = None,
) -> None:
    """Test, then train, a learner on a prepared stream. The run is named for its file.

    --study is the folder with the user's modules. In a study a learner that raises does not fail
    the job, since that would cost a cluster's whole group of jobs.
    """
    rows, terms = open_if_present(stream), Protocol(**protocol)
    has_users_code = packages_in([learner, *settings.values()])
    if study:  # Python's own handler would wait for compiled code that hangs
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def make() -> None:
        if has_users_code:
            watch_files()
        with chdir(study or "."):
            spec = LearnerSpec.of(learner, settings)
            result = try_run(spec, rows, terms) if study else run(spec, rows, terms)
            result = stamp(result, stream.name, out.stem, spec, code)
        result.save(out)
        outcome = f"{result.seconds:.2f} s" if result.was_run else "not run"
        log.info("%s on %s: %s", result.method, result.stream, outcome)

    if not (timeout := study and json.loads(RunLayout(Path()).request.read_bytes())["timeout"]):
        make()
        return
    if rows and not has_users_code:  # a compilation that was cut short would be so every time
        with suppress(UserError, MemoryError):  # the run will meet it again
            Model(LearnerSpec.of(learner, settings)).prepare(rows).prepare(len(rows))
    if not _ends_within(timeout, make) and not out.exists():
        failure(terms, f"it was stopped at the timeout of {timeout:g} s").save(out)


def _ends_within(seconds: float, work: Callable[[], None]) -> bool:
    """It is done in a child process, because nothing else can stop compiled code."""
    from multiprocessing import get_context

    child = get_context("fork").Process(target=work)
    child.start()
    try:
        child.join(seconds)
        if child.exitcode:
            raise UserError(f"the run's process ended with status {child.exitcode}")
        return child.exitcode == 0
    finally:
        child.kill()
        child.join()


def open_if_present(folder: Path) -> Stream | None:
    return None if (folder / MISSING_NOTE).is_file() else open_prepared(folder)


def run(spec: LearnerSpec, stream: Stream | None, protocol: Protocol) -> Result:
    return evaluate(Model(spec), stream, protocol) if stream else Result(protocol)


def try_run(spec: LearnerSpec, stream: Stream | None, protocol: Protocol) -> Result:
    """Like `run`, but the learner's warnings and its failure become part of the result."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            result = run(spec, stream, protocol)
    except (UserError, MemoryError) as error:
        return failure(protocol, describe(error), _users_traceback(error.__cause__))
    return replace(result, probabilities=None).with_notices(str(each.message) for each in caught)


def failure(protocol: Protocol, cause: str, details: str = "") -> Result:
    return Result(protocol, tables={"failure": {"text": np.array([cause, details])}})


def _users_traceback(error: BaseException | None) -> str:
    """The frames outside this package. Empty if there are none."""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]
    lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
    return "".join(["Traceback (most recent call last):\n", *lines]) if theirs else ""
