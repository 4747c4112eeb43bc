"""The base class of recipes. A recipe holds the parameters of a synthetic stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.errors import UserError
from driftlab._utils.settings import Settings
from driftlab.streams.schema import Schema
from driftlab.streams.stream import Stream, stream_writer

Blocks = Iterator[tuple[Floats, Labels]]

_MAX_CHANGES = 200


def _parse_list(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip("[]()").replace(",", " ").split()
    return [value] if isinstance(value, int) else value


IntTuple = Annotated[tuple[int, ...], BeforeValidator(_parse_list)]


class Recipe(Settings, ABC):
    rows: int = Field(default=100_000, ge=1, le=10**12)
    seed: int = Field(default=1, ge=0)

    @abstractmethod
    def generate(self) -> tuple[Schema, Blocks]: ...

    def length(self) -> int:
        return self.rows

    def true_changes(self) -> list[int]:
        """The number of rows before each concept change. A gradual change counts at its middle."""
        return []

    def change_width(self) -> int | None:
        """The rows that a change takes. None if the concept also drifts at other times."""
        return None

    def in_memory(self) -> Stream:
        schema, blocks = self.generate()
        stream = Stream.of(schema, *map(np.concatenate, zip(*blocks, strict=True)))
        return stream.with_changes(self.true_changes(), self.change_width())

    def prepare(self, folder: Path, lasting: bool = True) -> Stream:
        schema, blocks = self.generate()
        with stream_writer(folder) as writer:
            for block in blocks:
                writer.append(*block)
            writer.finish(schema, lasting, self.true_changes(), self.change_width())
        return Stream.open(folder)


class ChangingRecipe(Recipe):
    """One whose changes the user places."""

    changes: IntTuple = ()
    width: int = Field(default=1, ge=1, le=10**12)

    def change_width(self) -> int | None:
        return None if getattr(self, "speed", 0) else self.width


def check_changes(changes: Sequence[int], rows: int) -> None:
    if list(changes) != sorted({row for row in changes if 0 < row < rows}):
        raise UserError(f"changes must ascend, between 1 and the {rows:,} rows")
    if len(changes) > _MAX_CHANGES:
        raise UserError(f"there can be at most {_MAX_CHANGES} changes")


def new_share(positions: np.ndarray, row: int, width: int) -> Floats:
    """The probability of the new concept at each position: the sigmoid of MOA's transition."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-4 * (positions - row) / width))
