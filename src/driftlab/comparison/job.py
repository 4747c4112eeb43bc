"""driftlab step run: one run of the replication, and what a study's runs share with it."""

import logging
import traceback
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from driftlab._utils.errors import UserError, describe
from driftlab._utils.importing import packages_in
from driftlab._utils.options import Json, Location, Text
from driftlab.comparison.layout import MISSING_NOTE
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
    stream: Path, learner: Text, settings: Json, protocol: Json, out: Location, code: Text
) -> None:
    """Test, then train, a learner on a prepared stream. The run is named for its file."""
    rows = open_if_present(stream)
    if packages_in([learner, *settings.values()]):
        watch_files()
    spec = LearnerSpec.of(learner, settings)
    result = stamp(run(spec, rows, Protocol(**protocol)), stream.name, out.stem, spec, code)
    result.save(out)
    outcome = f"{result.seconds:.2f} s" if result.was_run else "not run"
    log.info("%s on %s: %s", result.method, result.stream, outcome)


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
