"""driftlab step run, with --study or --conditions"""

import sys
from contextlib import chdir
from dataclasses import replace
from functools import partial
from typing import Any

from driftlab._utils.errors import UserError
from driftlab._utils.importing import is_import_path
from driftlab.comparison.attempt import attempted, with_sources
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.model.spec import full_parameters, make_learner
from driftlab.streams.stream import Stream


def performed_in_study(
    run: Result, stream: Stream, folder: str, probabilities: bool, **conditions: Any
) -> Result:
    """A learner that raises does not fail the job, which would cost a cluster's whole group."""
    make, before = partial(make_learner, run.learner, parameters=run.parameters), set(sys.modules)
    with chdir(folder):  # the user's, where their modules are
        run = attempted(run, make, stream, Protocol(**conditions), probabilities)
    is_foreign = is_import_path(run.learner) or is_import_path(str(run.parameters.get("base")))
    return with_sources(run, before) if is_foreign else run


def performed_under(
    run: Result, stream: Stream, rows: int, label_rate: float, probabilities: bool
) -> Result:
    """On the first so many rows, with that share of their labels, and scoring the probabilities."""
    first = replace(stream, features=stream.features[:rows], labels=stream.labels[:rows])
    make = partial(make_learner, run.learner, parameters=run.parameters)
    run = attempted(run, make, first, Protocol(0, run.delay, label_rate), probabilities)
    if not run.was_run:
        raise UserError(run.tables["failure"]["text"][0])
    return replace(run, parameters=full_parameters(run.learner, run.parameters))
