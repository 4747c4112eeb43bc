"""driftlab step run"""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from driftlab._utils.options import Json, Location, Text
from driftlab.evaluation.result import Result
from driftlab.replication.experiments.layout import MISSING_NOTE
from driftlab.streams.prepared import open_prepared
from driftlab.streams.stream import Stream

log = logging.getLogger(__name__)


def main(
    stream: Path,
    learner: Text,
    settings: Json,
    out: Location,
    code: Text,
    delay: int = 0,
    snapshots: Json = None,
    conditions: Json = None,
    study: Json = None,
) -> None:
    """Test, then train, a learner on a prepared stream. The run is named for its file."""
    run = Result(stream.name, out.stem, learner, settings, delay, code)
    if study:
        from driftlab.replication.steps.in_study import performed_in_study

        run = performed_in_study(run, open_prepared(stream), **study)
    elif rows := open_if_present(stream):
        if conditions:
            from driftlab.replication.steps.in_study import performed_under

            run = performed_under(run, rows, **conditions)
        else:
            run = performed(run, rows, snapshots or ())
    run.save(out)
    outcome = f"{run.seconds:.2f} s" if run.was_run else "not run"
    log.info("%s on %s: %s", run.method, run.stream, outcome)


def open_if_present(folder: Path) -> Stream | None:
    return None if (folder / MISSING_NOTE).is_file() else open_prepared(folder)


def performed(run: Result, stream: Stream, snapshots: Collection[int]) -> Result:
    """`run` says what to do. The answer also holds what came of it."""
    # Not above: a run that is not run should not wait for numba.
    from driftlab.evaluation.prequential import run_prequential
    from driftlab.model.spec import full_parameters, make_learner

    learner = make_learner(run.learner, stream, run.parameters)
    outcome = run_prequential(learner, stream, delay=run.delay, snapshots=snapshots)
    return replace(
        run,
        parameters=full_parameters(run.learner, run.parameters),
        classes=list(learner.schema.classes),
        seconds=outcome.seconds,
        labels=stream.labels,
        predictions=outcome.predictions,
        tables=outcome.tables
        | ({"alarms": {"row": outcome.alarms}} if len(outcome.alarms) else {}),
    )
