"""One run of a study. Whatever the learner does, a `Result` comes of it that says so."""

import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np

from driftlab._utils.arrays import Columns
from driftlab._utils.errors import UserError
from driftlab.evaluation.protocol import Protocol, Trial
from driftlab.evaluation.result import Result
from driftlab.evaluation.scorecard import PROBABILITY_METRICS
from driftlab.learners.base import Learner
from driftlab.streams.stream import Stream

_PACKAGE = Path(__file__).parents[1]


def attempted(
    run: Result,
    make: Callable[[Stream], Learner],
    stream: Stream,
    conditions: Protocol,
    probabilities: bool,
) -> Result:
    try:
        with warnings.catch_warnings(record=True) as caught:
            learner = make(stream)
            trial = Trial.run(learner, stream, conditions, probabilities=probabilities)
    except UserError as error:
        return failed(run, str(error), _their_traceback(error.__cause__))
    except MemoryError:
        return failed(run, "there is not enough memory for this stream with these parameters")
    notices = dict.fromkeys([*(str(each.message) for each in caught), *learner.diagnostics()])
    tables: dict[str, Columns] = {
        "alarms": {"row": trial.outcome.alarms},
        "notices": {"text": np.array(list(notices), str)},
        # The probabilities themselves are too many to keep.
        "scores": {
            m: np.array([trial.scores[m]]) for m in PROBABILITY_METRICS if m in trial.scores
        },
    }
    return replace(
        run,
        classes=list(learner.schema.classes),
        seconds=trial.outcome.seconds,
        labels=stream.labels,
        predictions=trial.outcome.predictions,
        tables=tables,
    )


def failed(run: Result, cause: str, details: str = "") -> Result:
    return replace(run, tables={"failure": {"text": np.array([cause, details])}})


def with_sources(run: Result, modules_before: set[str]) -> Result:
    """Note the code that the learner brought in, of which an import path names only the first.

    An installed package is known by its first file, and other code by every file.
    """
    files = set()
    for name in set(sys.modules) - modules_before:
        package, file = name.partition(".")[0], getattr(sys.modules[name], "__file__", None)
        is_theirs = isinstance(file, str) and package not in (*sys.stdlib_module_names, "driftlab")
        if is_theirs and (name == package or "site-packages" not in str(file)):
            files.add(str(Path(str(file)).absolute()))
    sources = {"file": np.array([*files], str), "hash": np.array([*map(_hash, files)], str)}
    return replace(run, tables=run.tables | {"sources": sources})


def has_its_sources(run: Result) -> bool:
    sources = run.tables.get("sources")
    return not sources or list(map(_hash, sources["file"])) == list(sources["hash"])


@cache
def _hash(file: str) -> str:
    path = Path(file)
    return sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else ""


def _their_traceback(error: BaseException | None) -> str:
    """From where someone else's code was entered. Empty if it never was."""
    if error is None:
        return ""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]
    lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
    return "".join(["Traceback (most recent call last):\n", *lines]) if theirs else ""
