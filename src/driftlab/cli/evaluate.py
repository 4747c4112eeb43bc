"""driftlab evaluate"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driftlab._utils.errors import UserError
from driftlab._utils.importing import is_import_path
from driftlab._utils.settings import parse_assignments
from driftlab.cli.options import check_writable, progress_bar
from driftlab.cli.outputs import write_predictions, write_probabilities
from driftlab.evaluation.failures import report_failures
from driftlab.evaluation.metrics import METRICS
from driftlab.evaluation.protocol import Protocol, Trial
from driftlab.evaluation.scorecard import FURTHER_METRICS, PROBABILITY_METRICS
from driftlab.learners.registry import learner_class
from driftlab.model.model import Trained
from driftlab.model.saving import check_storable
from driftlab.model.spec import full_parameters, make_learner
from driftlab.streams.loading import STANDARD_STREAM, opened_stream
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions

_SHORT = {"balanced_accuracy": "balanced"}


@dataclass(frozen=True)
class Files:
    predictions: str | None = None  # these two may be standard output
    probabilities: str | None = None
    save: Path | None = None
    resume: Path | None = None

    @property
    def takes_standard_output(self) -> bool:
        return STANDARD_STREAM in (self.predictions, self.probabilities)


def evaluate(
    stream_name: str,
    learner_name: str | None,
    assignments: list[str],
    target: str | None,
    conditions: Protocol,
    files: Files,
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> dict[str, Any]:
    # Whatever can be refused without the stream is refused before it is read.
    parameters = parse_assignments(assignments)
    trained = Trained.load(files.resume) if files.resume else None
    name, settled = _settled(learner_name, parameters, trained)
    _check_files(files, stream_name, name, settled)

    earlier, wanted = trained.earlier if trained else None, files.probabilities is not None
    with opened_stream(stream_name, target, conditions.warmup, earlier, reading) as stream:
        if is_import_path(name):
            learner = make_learner(name, stream, parameters)
            if wanted and not learner.has_probabilities:
                raise UserError(f"{name} gives no probabilities")
            with progress_bar(learner, stream) as progress:
                trial = Trial.run(learner, stream, conditions, None, wanted, progress)
        else:
            trained = trained or Trained.start(name, parameters, stream)
            with progress_bar(trained.learner, stream) as progress:
                trial = trained.follow(stream, conditions, wanted, progress)
            learner = trained.learner
    report_failures(name, learner, trial)
    classes, outcome = trial.stream.schema.classes, trial.outcome
    if files.probabilities:
        if outcome.probabilities is None:
            raise UserError(f"{name} gives no probabilities")
        write_probabilities(files.probabilities, outcome.probabilities, classes)
    if files.predictions:
        write_predictions(files.predictions, outcome.predictions, classes)
    # Last, so that after any failure the same command can be given again.
    if files.save and trained:
        trained.save(files.save)
    return {
        "stream": stream_name,
        "learner": name,
        "parameters": settled,
        **trial.scores,
        "nominal": [feature.name for feature in trial.stream.schema.features if feature.values],
        "classes": classes,
        "class_recall": [None if _undefined(r) else r for r in trial.card.recalls.tolist()],
        "confusion": trial.card.confusion.tolist(),
        "alarms": outcome.alarms.tolist(),
        "changes": trial.stream.changes,
    }


def as_json(scores: dict[str, Any]) -> str:
    return json.dumps(
        {name: None if _undefined(v) else v for name, v in scores.items()}, default=repr
    )


def as_text(scores: dict[str, Any]) -> str:
    def shown(name: str) -> str:
        return "undefined" if _undefined(scores[name]) else f"{scores[name]:.4f}"

    if not scores["scored"]:
        return "{learner} on {stream}: {rows:,} rows predicted, and none scored".format(**scores)
    notes = {"accuracy": f"  (the previous label: {shown('no_change_accuracy')})"}
    names = [name for name in (*METRICS, *FURTHER_METRICS, *PROBABILITY_METRICS) if name in scores]
    return "\n".join(
        [
            "{learner} on {stream}: {scored:,} of {rows:,} rows scored".format(**scores),
            *(
                f"  {_SHORT.get(name, name):<10} {shown(name):>7}{notes.get(name, '')}"
                for name in names
            ),
            f"  {'alarms':<10} {len(scores['alarms']):>7,}",
            f"  {'seconds':<10} {scores['seconds']:>7.2f}",
        ]
    )


def _undefined(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _settled(
    name: str | None, parameters: dict[str, str], trained: Trained | None
) -> tuple[str, dict[str, Any]]:
    """The learner and all its parameters. A saved one's may be repeated, but not changed."""
    if not trained:
        if name is None:
            raise UserError("name a learner with --learner, or a saved one with --resume")
        return name, full_parameters(name, parameters)
    if name not in (None, trained.name):
        raise UserError(f"the saved learner is {trained.name}, not {name}")
    saved = trained.learner.settings.model_dump()
    given = full_parameters(trained.name, saved | parameters)
    for key in parameters:
        if given[key] != saved[key]:
            raise UserError(f"the saved learner has {key}={saved[key]}, which cannot be changed")
    return trained.name, saved


def _check_files(files: Files, stream: str, name: str, parameters: dict[str, Any]) -> None:
    if files.predictions == files.probabilities == STANDARD_STREAM:
        raise UserError("standard output can take the predictions or the probabilities, not both")
    named = (files.predictions, files.probabilities, files.save)
    outputs = [Path(path) for path in named if path is not None and path != STANDARD_STREAM]
    for path in outputs:
        check_writable(path, [stream])
    used = [path.resolve() for path in outputs]
    if files.resume and not (files.save and files.save.resolve() == files.resume.resolve()):
        used.append(files.resume.resolve())
    if len(set(used)) < len(used):
        raise UserError(f"{max(used, key=used.count).name} is named for two different files")
    if files.save and is_import_path(name):
        raise UserError("only driftlab's own learners can be saved")
    if files.save:
        check_storable(parameters)
    if files.probabilities and not (is_import_path(name) or learner_class(name).has_probabilities):
        raise UserError(f"{name} gives no probabilities")
