"""The base class of recipes. A recipe holds the parameters of a synthetic stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.settings import Settings
from driftlab.streams.schema import Schema
from driftlab.streams.stream import Stream, stream_writer

Blocks = Iterator[tuple[Floats, Labels]]


class Recipe(Settings, ABC):
    rows: int = Field(default=100_000, ge=1, le=10**12)
    seed: int = Field(default=1, ge=0)

    @abstractmethod
    def generate(self) -> tuple[Schema, Blocks]: ...

    def true_changes(self) -> list[int]:
        """The number of rows before each concept change. A gradual change counts at its middle."""
        return []

    def prepare(self, folder: Path, lasting: bool = True) -> Stream:
        schema, blocks = self.generate()
        with stream_writer(folder) as writer:
            for block in blocks:
                writer.append(*block)
            writer.finish(schema, lasting, self.true_changes())
        return Stream.open(folder)
