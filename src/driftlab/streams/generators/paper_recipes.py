"""Recipes for the streams of the two papers and of this project. Each is generated in memory."""

from collections.abc import Callable
from typing import ClassVar, Self

from pydantic import Field, model_validator

from driftlab.streams.generators import drifting, noisy
from driftlab.streams.generators.recipe import Blocks, Recipe
from driftlab.streams.schema import Schema
from driftlab.streams.stream import Stream


class _InMemoryRecipe(Recipe):
    generator: ClassVar[Callable[..., Stream]]

    def generate(self) -> tuple[Schema, Blocks]:
        stream = type(self).generator(**dict(self))
        return stream.schema, iter([(stream.features, stream.labels)])


class Wave(_InMemoryRecipe):
    generator = drifting.wave


class Gradual(_InMemoryRecipe):
    generator = drifting.gradual
    noise: float = Field(default=0, ge=0, le=1)


class Sudden(Gradual):
    generator = drifting.sudden

    def true_changes(self) -> list[int]:
        return drifting.sudden_changes(self.rows)

    def change_width(self) -> int:
        return 1


class Mixed(_InMemoryRecipe):
    generator = drifting.mixed
    numeric: int = Field(default=3, ge=0)
    nominal: int = Field(default=2, ge=0)
    values: int = Field(default=4, ge=1)
    classes: int = Field(default=3, ge=1)
    concepts: int = Field(default=3, ge=1)
    noise: float = Field(default=0.05, ge=0, le=1)

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        if not self.numeric + self.nominal:
            raise ValueError("a stream needs a feature")
        return self

    def true_changes(self) -> list[int]:
        starts = {-(-self.rows * n // self.concepts) for n in range(1, self.concepts)}
        return sorted(starts - {self.rows})

    def change_width(self) -> int:
        return 1


class NoisyHyperplane(_InMemoryRecipe):
    generator = noisy.hyperplane
    dimensions: int = Field(default=10, ge=1)
    drifting: int = Field(default=2, ge=0)
    speed: float = Field(default=0.1, ge=0)
    noise: float = Field(default=0, ge=0, le=1)
    drift: noisy.Drift = "unbounded"

    @model_validator(mode="after")
    def _check_drifting(self) -> Self:
        if self.drifting > self.dimensions:
            raise ValueError(f"only the {self.dimensions} dimensions can be drifting")
        return self
