"""driftlab step run"""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from driftlab.evaluation.runs import Run
from driftlab.experiments.layout import MISSING_NOTE
from driftlab.steps.options import Json, Location, Text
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
    run = Run(stream.name, out.stem, learner, settings, delay, code)
    if study:
        from driftlab.steps.in_study import performed_in_study

        run = performed_in_study(run, open_prepared(stream), **study)
    elif rows := open_if_present(stream):
        if conditions:
            from driftlab.steps.in_study import performed_under

            run = performed_under(run, rows, **conditions)
        else:
            run = performed(run, rows, snapshots or ())
    run.save(out)
    outcome = f"{run.seconds:.2f} s" if run.was_run else "not run"
    log.info("%s on %s: %s", run.method, run.stream, outcome)


def open_if_present(folder: Path) -> Stream | None:
    return None if (folder / MISSING_NOTE).is_file() else open_prepared(folder)


def performed(run: Run, stream: Stream, snapshots: Collection[int]) -> Run:
    """`run` says what to do. The answer also holds what came of it."""
    # Not above: a run that is not run should not wait for numba.
    from driftlab.adapters.by_name import full_parameters, make_learner
    from driftlab.evaluation.prequential import run_prequential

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
