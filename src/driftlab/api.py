"""Evaluating from Python."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np

from driftlab.adapters.choice import full_parameters, make_learner
from driftlab.adapters.foreign import wrap
from driftlab.errors import UserError
from driftlab.evaluation.metrics import score_stream
from driftlab.evaluation.prequential import run_prequential
from driftlab.streams.loading import opened_stream


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, float]
    """The numbers that `driftlab evaluate --json` prints, with NaN for an undefined one."""
    predictions: list[str | None]
    """One for each row, spelt as in the file; None where the learner had none."""


def evaluate(
    stream: str | PathLike[str],
    learner: Any = "syncstream",
    parameters: Mapping[str, Any] | None = None,
    *,
    target: str | None = None,
    warmup: int = 0,
    delay: int = 0,
) -> Evaluation:
    """Test, then train, a learner on each row of a file or of a catalogued data set.

    `learner` is a name or import path, as on the command line, or an object: a River classifier,
    or a scikit-learn one with `partial_fit`. A mistake in the input raises `ValueError`.

    >>> from pathlib import Path
    >>> _ = Path("tiny.csv").write_text("x,class\\n1,a\\n9,b\\n2,a\\n8,b\\n")
    >>> result = evaluate("tiny.csv", "knn", {"window": 100}, warmup=2)
    >>> result.predictions
    [None, 'a', 'a', 'b']
    >>> result.scores["accuracy"]
    1.0
    """
    if min(warmup, delay) < 0:
        raise UserError("warmup and delay cannot be negative")
    if isinstance(learner, str):
        full_parameters(learner, parameters or {})
    elif parameters:
        raise UserError("parameters go with a learner's name; an object has its own")
    with opened_stream(fspath(stream), target, warmup) as opened:
        if isinstance(learner, str):
            made = make_learner(learner, opened.schema, parameters or {})
        else:
            made = wrap(learner, opened.schema)
        outcome = run_prequential(made, opened, delay=delay, record_events=False)
        scores = score_stream(opened, outcome.predictions, warmup, delay)
        names = np.array([*opened.schema.classes, None], object)
        return Evaluation(
            scores | {"seconds": outcome.seconds}, names[outcome.predictions].tolist()
        )
