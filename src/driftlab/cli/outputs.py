"""The files that `driftlab evaluate` writes for each row."""

import csv
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.arrays import Floats, Labels
from driftlab.plotting.escaping import for_spreadsheet
from driftlab.streams.loading import STANDARD_STREAM
from driftlab.streams.readers.notation import parse_number

_CELLS_AT_ONCE = 100_000


def write_predictions(name: str, predictions: Labels, classes: tuple[str, ...]) -> None:
    # NO_LABEL indexes the last line, which is empty.
    lines = np.array(
        [label.replace("\n", " ").replace("\r", " ") + "\n" for label in (*classes, "")], object
    )
    with _writing(name) as file:
        for start in range(0, len(predictions), _CELLS_AT_ONCE):
            file.writelines(lines[predictions[start : start + _CELLS_AT_ONCE]])


def write_probabilities(name: str, probabilities: Floats, classes: tuple[str, ...]) -> None:
    rows = _CELLS_AT_ONCE // len(classes)
    with _writing(name) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(c if parse_number(c) is not None else for_spreadsheet(c) for c in classes)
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
