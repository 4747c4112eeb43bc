"""Evaluating from Python."""

from collections.abc import Mapping
from typing import Any

from driftlab._utils.errors import UserError
from driftlab._utils.importing import is_import_path
from driftlab.compat.scikit import ScikitClassifier
from driftlab.evaluation.failures import report_failures
from driftlab.evaluation.protocol import Protocol, Trial
from driftlab.model.external import Foreign
from driftlab.model.model import Trained
from driftlab.model.spec import full_parameters, make_learner
from driftlab.model.terms import wrap
from driftlab.result import Evaluation
from driftlab.streams.loading import opened_data
from driftlab.streams.readers.options import ReadOptions

# Rows times classes. Beyond this, probabilities take over 160 MB and are kept only on request.
MOST_PROBABILITIES = 20_000_000


def evaluate(
    stream: Any,
    learner: Any = "syncstream",
    parameters: Mapping[str, Any] | None = None,
    *,
    target: Any = None,
    warmup: int = 0,
    delay: int = 0,
    label_rate: float = 1.0,
    probabilities: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    nominal: Any = None,
    numeric: Any = None,
    drop: Any = None,
    missing: Any = None,
) -> Evaluation:
    """Test, then train, a learner on each row of a stream.

    `stream` is a DataFrame, a pair `(X, y)`, a file, a catalogued data set, or a recipe.
    `learner` is a name or import path, as on the command line, or an object: a River classifier,
    a scikit-learn one with `partial_fit`, or the `model` of an earlier result. An object is trained
    in place. `label_rate` is the share of rows whose labels are learned; all are scored.
    `probabilities=False` spares their time and memory. A mistake in the input raises `ValueError`.

    The rest are the command line's reading options. `nominal`, `numeric` and `drop` take a column
    or a list of them, and `missing` a text or number that marks a gap, or a list of them.

    >>> result = evaluate(([[1], [9], [2], [8]], ["a", "b", "a", "b"]), "knn", warmup=2)
    >>> result.predictions
    [None, 'a', 'a', 'b']
    >>> result.scores["accuracy"]
    1.0
    """
    conditions = Protocol(warmup, delay, label_rate)
    reading = ReadOptions.of(separator, encoding, header, nominal, numeric, drop, missing)
    if isinstance(learner, str):
        full_parameters(learner, parameters or {})
        if not is_import_path(learner):
            learner = ScikitClassifier(learner, parameters or None)
    elif parameters:
        raise UserError("parameters go with a learner's name; an object has its own")
    ours = isinstance(learner, ScikitClassifier)
    trained = learner._trained if ours and learner.__sklearn_is_fitted__() else None

    with opened_data(stream, target, warmup, trained and trained.earlier, reading) as opened:
        if probabilities is None:
            probabilities = len(opened) * len(opened.schema.classes) <= MOST_PROBABILITIES
        if ours:
            trained = trained or Trained.start(
                learner.learner, learner.parameters, opened, learner.nominal
            )
            trial = trained.follow(opened, conditions, probabilities)
            report_failures(learner.learner, trained.learner, trial)
            return Evaluation._of(trial, learner.learner, learner._adopt(trained))
        if isinstance(learner, str):
            made = make_learner(learner, opened, parameters or {})
        else:
            made = wrap(learner, opened)
        assert isinstance(made, Foreign)
        trial = Trial.run(made, opened, conditions, probabilities=probabilities)
        report_failures(type(made.model).__name__, made, trial)
        further = made.terms.labels[len(opened.schema.classes) :]
        return Evaluation._of(trial, type(made.model).__name__, made.model, further)
