"""The files that `driftlab evaluate` writes for each row."""

import csv
from pathlib import Path

import numpy as np

from driftlab import atomic
from driftlab.arrays import Floats, Labels
from driftlab.reporting.escaping import for_spreadsheet
from driftlab.streams.readers.columns import parse_number

_CELLS_AT_ONCE = 100_000


def write_predictions(path: Path, predictions: Labels, classes: tuple[str, ...]) -> None:
    # NO_LABEL indexes the last line, which is empty.
    lines = np.array([name.replace("\n", " ") + "\n" for name in (*classes, "")], object)
    with atomic.replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8") as file:
        for start in range(0, len(predictions), _CELLS_AT_ONCE):
            file.writelines(lines[predictions[start : start + _CELLS_AT_ONCE]])


def write_probabilities(path: Path, probabilities: Floats, classes: tuple[str, ...]) -> None:
    rows = _CELLS_AT_ONCE // len(classes)
    with atomic.replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(c if parse_number(c) is not None else for_spreadsheet(c) for c in classes)
        for start in range(0, len(probabilities), rows):
            writer.writerows(probabilities[start : start + rows].tolist())
