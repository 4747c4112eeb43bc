"""driftlab evaluate"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from driftlab import atomic
from driftlab.adapters.choice import full_parameters, make_learner
from driftlab.arrays import Labels
from driftlab.commands.running import check_writable, parse_assignments, run_with_progress
from driftlab.evaluation.metrics import METRICS, score_stream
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
    parameters = parse_assignments(assignments)
    settled = full_parameters(learner_name, parameters)
    if predictions_file:
        check_writable(predictions_file, [stream_name])

    with opened_stream(stream_name, target, warmup) as stream:
        learner = make_learner(learner_name, stream.schema, parameters)
        outcome = run_with_progress(learner, stream, delay, record_events=False)
        if predictions_file:
            _write_predictions(predictions_file, outcome.predictions, stream.schema.classes)
        scores = score_stream(stream, outcome.predictions, warmup, delay)
    identity = {"stream": stream_name, "learner": learner_name, "parameters": settled}
    return identity | scores | {"seconds": outcome.seconds}


def as_json(scores: dict[str, Any]) -> str:
    return json.dumps(
        {name: None if _undefined(v) else v for name, v in scores.items()}, default=repr
    )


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


def _write_predictions(path: Path, predictions: Labels, classes: tuple[str, ...]) -> None:
    # NO_LABEL indexes the last line, which is empty.
    lines = np.array([name.replace("\n", " ") + "\n" for name in (*classes, "")], object)
    with atomic.replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8") as file:
        for start in range(0, len(predictions), _LINES_AT_ONCE):
            file.writelines(lines[predictions[start : start + _LINES_AT_ONCE]])
