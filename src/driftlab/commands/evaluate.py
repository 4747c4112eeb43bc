"""driftlab evaluate"""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from driftlab import atomic
from driftlab.arrays import Labels
from driftlab.errors import UserError
from driftlab.evaluation.metrics import METRICS, previous_labels, score
from driftlab.evaluation.prequential import run_prequential
from driftlab.learners.registry import learner_class
from driftlab.streams.loading import opened_stream

_LINES_AT_ONCE = 100_000


def evaluate(
    stream_name: str,
    learner_name: str,
    assignments: list[str],
    target: str | None,
    warmup: int,
    delay: int,
    predictions_file: Path | None,
) -> dict[str, Any]:
    # Whatever can be refused without the stream is refused before it is read.
    make_learner, parameters = learner_class(learner_name), _parse_assignments(assignments)
    settings = make_learner.settings_class.parse(parameters)
    if predictions_file:
        _check_destination(predictions_file, Path(stream_name))

    with opened_stream(stream_name, target) as stream:
        if warmup >= len(stream):
            raise UserError(f"--warmup {warmup} leaves none of the {len(stream)} rows to score")
        learner = make_learner(stream.schema, **parameters)
        learner.compile()
        with tqdm(
            total=len(stream), unit=" rows", unit_scale=True, disable=None, leave=False
        ) as bar:
            outcome = run_prequential(
                learner, stream, delay=delay, record_events=False, progress=bar.update
            )
        if predictions_file:
            _write_predictions(predictions_file, outcome.predictions, stream.schema.classes)
        labels, previous = stream.labels[warmup:], previous_labels(stream.labels, delay)[warmup:]
        return {
            "stream": stream_name,
            "learner": learner_name,
            "parameters": settings.model_dump(),
            "rows": len(stream),
            **score(labels, outcome.predictions[warmup:], previous),
            "no_change_accuracy": score(labels, previous, previous)["accuracy"],
            "seconds": outcome.seconds,
        }


def as_json(scores: dict[str, Any]) -> str:
    return json.dumps({name: None if _undefined(v) else v for name, v in scores.items()})


def as_text(scores: dict[str, Any]) -> str:
    def shown(name: str) -> str:
        return "undefined" if _undefined(scores[name]) else f"{scores[name]:.4f}"

    notes = {"accuracy": f"  (the previous label: {shown('no_change_accuracy')})"}
    return "\n".join(
        [
            "{learner} on {stream}: {scored:,} of {rows:,} rows scored".format(**scores),
            *(f"  {name:<10} {shown(name):>7}{notes.get(name, '')}" for name in METRICS),
            f"  {'seconds':<10} {scores['seconds']:>7.2f}",
        ]
    )


def _undefined(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _parse_assignments(assignments: list[str]) -> dict[str, str]:
    parameters = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, not {assignment!r}")
        parameters[key.strip()] = value.strip()
    return parameters


def _check_destination(path: Path, source: Path) -> None:
    if path.exists() and not path.is_file():
        raise UserError(f"--predictions {path} is not a regular file")
    if path.exists() and source.exists() and path.samefile(source):
        raise UserError(f"--predictions {path} would overwrite the stream")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"--predictions {path}: cannot write in {folder}")


def _write_predictions(path: Path, predictions: Labels, classes: tuple[str, ...]) -> None:
    # NO_LABEL indexes the last line, which is empty.
    lines = np.array([name.replace("\n", " ") + "\n" for name in (*classes, "")], object)
    with atomic.replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8") as file:
        for start in range(0, len(predictions), _LINES_AT_ONCE):
            file.writelines(lines[predictions[start : start + _LINES_AT_ONCE]])
