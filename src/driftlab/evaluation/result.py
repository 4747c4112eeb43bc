"""The file that holds one run. docs/results.md describes it."""

import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.arrays import Columns, Labels
from driftlab._utils.errors import UserError

FORMAT_VERSION = 1

_HEADER_FIELDS = (
    "stream",
    "method",
    "learner",
    "parameters",
    "delay",
    "code",
    "classes",
    "seconds",
)


@dataclass(frozen=True)
class Result:
    stream: str
    method: str
    learner: str
    parameters: dict[str, Any]
    delay: int
    code: str  # fingerprint of the code that made it
    classes: list[str] = field(default_factory=list)
    seconds: float | None = None  # None if the stream could not be had
    labels: Labels = field(default_factory=lambda: np.empty(0, np.int32))
    predictions: Labels = field(default_factory=lambda: np.empty(0, np.int32))
    tables: dict[str, Columns] = field(default_factory=dict)

    @property
    def was_run(self) -> bool:
        return self.seconds is not None

    def save(self, path: Path) -> None:
        header = {"format": FORMAT_VERSION} | {name: getattr(self, name) for name in _HEADER_FIELDS}
        arrays: dict[str, Any] = {
            f"{name}/{column}": values
            for name, table in self.tables.items()
            for column, values in table.items()
        }
        arrays |= {"labels": self.labels, "predictions": self.predictions}
        # NumPy's own level of compression takes longer than many runs do.
        with (
            atomic.replacing(path) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name, values in {"header": json.dumps(header), **arrays}.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, values, allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays.pop("header").item())
            version = header.pop("format")
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise UserError(f"{path} is damaged, or is not a run; delete it to redo it") from error
        if version > FORMAT_VERSION:
            raise UserError(f"{path} has run format {version}, which needs a newer driftlab")
        labels, predictions = arrays.pop("labels"), arrays.pop("predictions")
        tables: dict[str, Columns] = {}
        for key, values in arrays.items():
            name, column = key.split("/")
            tables.setdefault(name, {})[column] = values
        return cls(**header, labels=labels, predictions=predictions, tables=tables)
