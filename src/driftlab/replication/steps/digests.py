"""A line for each run, by which another machine can tell whether it predicts the same."""

import csv
from dataclasses import astuple, dataclass, fields
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.errors import UserError
from driftlab.evaluation.result import Result
from driftlab.learners.registry import LEARNERS

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Digest:
    stream: str
    method: str
    base: str  # the base learner, if the learner has one
    rows: int  # 0 if it was not run
    right: int
    predictions: str  # the start of the SHA-256 of the classes' numbers, as little-endian int32

    @classmethod
    def of(cls, run: Result) -> Self:
        base, right = run.parameters.get("base", ""), np.sum(run.predictions == run.labels)
        predictions = sha256(run.predictions.astype("<i4").tobytes()).hexdigest()[:16]
        return cls(run.stream, run.method, str(base), len(run.labels), int(right), predictions)

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def rounds(self) -> bool:
        """Whether it depends on the processor: of the batch learners, only C4.5 does not."""
        return self.base not in ("", "dt", *LEARNERS)


def save_digests(digests: list[Digest], path: Path) -> None:
    with atomic.replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*(field.name for field in fields(Digest)), "format"])
        writer.writerows([*astuple(digest), FORMAT_VERSION] for digest in digests)


def load_digests(path: Path) -> list[Digest]:
    try:
        with path.open(encoding="utf-8", newline="") as file:
            lines = list(csv.DictReader(file))
        if any(int(line["format"]) > FORMAT_VERSION for line in lines):
            raise UserError(f"{path} has a format that needs a newer driftlab")
        return [
            Digest(
                s["stream"],
                s["method"],
                s["base"],
                int(s["rows"]),
                int(s["right"]),
                s["predictions"],
            )
            for s in lines
        ]
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise UserError(f"{path} is damaged, or holds no hashes of runs") from error
