"""What `driftlab evaluate` prints and writes."""

import csv
import json
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.arrays import NO_LABEL, Floats, Labels
from driftlab.evaluation.detection import DETECTION_METRICS
from driftlab.evaluation.metrics import ALL_METRICS, POSITIVE_METRICS, confusion_matrix
from driftlab.evaluation.result import Result
from driftlab.plotting.escaping import escape_spreadsheet
from driftlab.streams.layout import FittedSchema
from driftlab.streams.loading import STANDARD_STREAM
from driftlab.streams.readers.notation import parse_number
from driftlab.streams.times import as_texts

_CELLS_AT_ONCE = 100_000
_UNANSWERED = ("unknown_ids", "repeated_ids", "refused")


def as_json(
    summary: dict[str, Any], result: Result, fitted: FittedSchema, changes: Sequence[int]
) -> str:
    confusion = confusion_matrix(result).tolist()
    defined = {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in summary.items()}
    details: dict[str, Any] = {
        "nominal": [feature.name for feature in fitted.schema.features if feature.values],
        "classes": result.classes,
        "class_recall": [
            row[at] / sum(row) if any(row) else None for at, row in enumerate(confusion)
        ],
        "confusion": confusion,
        "alarms": None if result.alarms is None else result.alarms.tolist(),
        "changes": changes,
        "positive": None if result.positive is None else result.classes[result.positive],
    }
    if result.alarms is not None and (times := result.times_after(result.alarms)) is not None:
        dated = times.dtype.kind == "M"
        details["alarm_times"] = (
            as_texts(times.astype(float), fitted.layout.time_kind) if dated else times.tolist()
        )
    return json.dumps(defined | details, default=repr)


def as_text(summary: dict[str, Any], result: Result) -> str:
    def shown(name: str) -> str:
        return "undefined" if math.isnan(summary[name]) else f"{summary[name]:7.4f}"

    heading = "{learner} on {stream}: {scored:,} of {rows:,} rows scored".format(**summary)
    names = (name for name in ALL_METRICS if name in summary and name not in DETECTION_METRICS)
    lines = {name.removesuffix("_accuracy"): shown(name) for name in names}
    lines["accuracy"] += f"  (the previous label: {shown('no_change_accuracy').strip()})"
    for name in ("precision", "recall"):
        lines[name] += "  (an average over the classes)"
    lines["f1"] += "  (of those two averages over the classes)"
    for name in lines.keys() & {*POSITIVE_METRICS, "average_precision", "brier"}:
        lines[name] += f"  (of the class {result.classes[result.positive or 0]!r})"
    if "log_loss" in lines:
        lines["log_loss"] += f"  (the classes' shares so far: {shown('prior_log_loss').strip()})"
    del lines["seconds"]  # it comes last, with fewer digits
    lines["alarms"] = "not reported" if result.alarms is None else f"{len(result.alarms):7,}"
    if any(summary.get(count) for count in ("detected_changes", "missed_changes", "false_alarms")):
        lines |= _detection_lines(summary)
    lines["seconds"] = f"{summary['seconds']:7.2f}"
    if not summary["scored"]:
        rows = summary["rows"] - sum(summary.get(name, 0) for name in _UNANSWERED)
        heading = f"{summary['learner']} on {summary['stream']}: {rows:,} rows predicted"
        heading += ", and none scored"
        lines = {}
    lines |= {name: f"{summary[name]:7,}" for name in result.tables.get("service", {})}
    width = max([10, *map(len, lines)])
    return "\n".join([heading, *(f"  {name:<{width}} {value}" for name, value in lines.items())])


def _detection_lines(summary: dict[str, Any]) -> dict[str, str]:
    digits = {"detection_delay": ",.1f", "false_alarms": ",", "missed_changes": ","}
    lines = {
        name: "undefined"
        if math.isnan(summary[name])
        else f"{summary[name]:7{digits.get(name, '.4f')}}"
        for name in DETECTION_METRICS
    }
    changes = summary["missed_changes"] + summary["detected_changes"]
    lines["missed_changes"] += (
        f"  (of {changes}, with a tolerance of {summary['tolerance']:,} rows)"
    )
    return lines


class Answers:
    """Prints a line for each row of each part. `None` stands for a row that was refused."""

    def __init__(self, predictions: str | None, probabilities: str | None) -> None:
        self._predictions, self._probabilities = predictions, probabilities
        self._has_header = False

    def give(self, classes: Sequence[str], result: Result | None) -> None:
        if self._probabilities == STANDARD_STREAM:
            given = None if result is None else result.probabilities
            rows = np.zeros((1, 0)) if given is None else given
            write_probabilities(STANDARD_STREAM, rows, classes, not self._has_header)
            self._has_header = True
        elif self._predictions == STANDARD_STREAM:
            labels = np.array([NO_LABEL]) if result is None else result.predictions
            write_predictions(STANDARD_STREAM, labels, classes)


def write_predictions(name: str, predictions: Labels, classes: Sequence[str]) -> None:
    # NO_LABEL indexes the last line, which is empty.
    lines = np.array(
        [label.replace("\n", " ").replace("\r", " ") + "\n" for label in (*classes, "")], object
    )
    with _writing(name) as file:
        for start in range(0, len(predictions), _CELLS_AT_ONCE):
            file.writelines(lines[predictions[start : start + _CELLS_AT_ONCE]])


def write_probabilities(
    name: str, probabilities: Floats, classes: Sequence[str], header: bool = True
) -> None:
    rows = _CELLS_AT_ONCE // len(classes)
    with _writing(name) as file:
        writer = csv.writer(file, lineterminator="\n")
        if header:
            writer.writerow(
                c if parse_number(c) is not None else escape_spreadsheet(c) for c in classes
            )
        for start in range(0, len(probabilities), rows):
            writer.writerows(probabilities[start : start + rows].tolist())


@contextmanager
def _writing(name: str) -> Iterator[TextIO]:
    if name == STANDARD_STREAM:
        yield sys.stdout
        sys.stdout.flush()
        return
    with atomic.replacing(Path(name).resolve()) as draft, draft.open("w", encoding="utf-8") as file:
        yield file
