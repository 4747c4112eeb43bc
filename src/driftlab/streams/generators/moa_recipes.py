"""MOA's standard streams, and its way of passing from one concept to the next."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from driftlab._utils.arrays import Floats, Labels
from driftlab.jit.java_random import seeded
from driftlab.streams.generators import moa_rows
from driftlab.streams.generators.recipe import Blocks, Recipe
from driftlab.streams.schema import Feature, Schema

SEED_STEP = 1000  # from one concept to the next, so that a study's seeds 1, 2, ... share no rows

_BLOCK_CELLS = 500_000

# Gives the next so many rows.
Source = Callable[[int], tuple[Floats, Labels]]


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip("[]()").replace(",", " ").split()
    return [value] if isinstance(value, int) else value


def _whole_percent(share: float) -> float:
    if abs(100 * share - round(100 * share)) > 1e-9:
        raise ValueError("MOA takes whole percents, such as 0.05")
    return share


Numbers = Annotated[tuple[int, ...], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1), AfterValidator(_whole_percent)]


class MoaRecipe(Recipe):
    seed: int = Field(default=1, ge=0, le=10**9)
    changes: Numbers = ()
    width: int = Field(default=1, ge=1)
    concepts: Numbers = ()

    # The concepts that there are, in their default order. None means that they are seeds.
    known_concepts: ClassVar[tuple[int, ...] | None] = None

    @model_validator(mode="after")
    def _check_concepts(self) -> Self:
        if list(self.changes) != sorted({c for c in self.changes if 0 < c < self.rows}):
            raise ValueError(f"changes must ascend, between 1 and the {self.rows:,} rows")
        if len(self.changes) > 200:
            raise ValueError("there can be at most 200 changes")
        if len(self.concepts) not in (0, len(self.changes) + 1):
            raise ValueError(f"{len(self.changes)} changes need {len(self.changes) + 1} concepts")
        known = self.known_concepts or (0, 2**31 - 1)
        if not all(min(known) <= concept <= max(known) for concept in self.concepts):
            raise ValueError(f"a concept is a number from {min(known)} to {max(known)}")
        return self

    def true_changes(self) -> list[int]:
        return list(self.changes)

    def made(self) -> tuple[Schema, Blocks]:
        seeds = [self.seed + SEED_STEP * n for n in range(len(self.changes) + 1)]
        known = self.known_concepts
        concepts = self.concepts or [
            known[n % len(known)] if known else s for n, s in enumerate(seeds)
        ]
        source = self._source(seeds[0], concepts[0])
        # The earlier mixture is the inner one, so that its rows are counted from the start.
        for row, seed, concept in zip(self.changes, seeds[1:], concepts[1:], strict=True):
            source = _Change(source, self._source(seed, concept), row, self.width, seed + 1)
        schema = self._schema()
        size = max(_BLOCK_CELLS // len(schema.features), 1)
        return schema, (source(min(size, self.rows - n)) for n in range(0, self.rows, size))

    @abstractmethod
    def _schema(self) -> Schema: ...

    @abstractmethod
    def _source(self, seed: int, concept: int) -> Source: ...


class Sea(MoaRecipe):
    noise: Share = 0.1
    known_concepts = (1, 2, 3, 4)

    def _schema(self) -> Schema:
        return _numeric(3, 2)

    def _source(self, seed: int, concept: int) -> Source:
        threshold = moa_rows.SEA_THRESHOLDS[concept - 1]
        return _Drawn(moa_rows.sea, seeded(seed), 3, threshold, round(100 * self.noise))


class Agrawal(MoaRecipe):
    perturbation: float = Field(default=0.05, ge=0, le=1)
    known_concepts = tuple(range(1, 11))

    def _schema(self) -> Schema:
        names = [
            "salary",
            "commission",
            "age",
            "elevel",
            "car",
            "zipcode",
            "hvalue",
            "hyears",
            "loan",
        ]
        counts = {"elevel": 5, "car": 20, "zipcode": 9}
        values = {name: tuple(f"{name}{n}" for n in range(count)) for name, count in counts.items()}
        return Schema(tuple(Feature(name, values.get(name)) for name in names), ("0", "1"))

    def _source(self, seed: int, concept: int) -> Source:
        return _Drawn(moa_rows.agrawal, seeded(seed), 9, concept, self.perturbation)


class Led(MoaRecipe):
    noise: Share = 0.1
    known_concepts = (1, 2, 3, 4, 5, 6, 7, 0)

    def _schema(self) -> Schema:
        features = tuple(Feature(f"x{j + 1}", ("off", "on")) for j in range(24))
        return Schema(features, tuple(map(str, range(10))))

    def _source(self, seed: int, concept: int) -> Source:
        return _Drawn(moa_rows.led, seeded(seed), 24, concept, round(100 * self.noise))


class Rbf(MoaRecipe):
    features: int = Field(default=10, ge=1, le=10_000)
    classes: int = Field(default=2, ge=2, le=1000)
    centres: int = Field(default=50, ge=1, le=10_000)
    drifting: int = Field(default=50, ge=0)
    speed: float = Field(default=0, ge=0, le=1)

    def _schema(self) -> Schema:
        return _numeric(self.features, self.classes)

    def _source(self, seed: int, concept: int) -> Source:
        centres, traits = np.empty((self.centres, self.features)), np.empty((2, self.centres))
        owners = np.empty(self.centres, np.int64)
        moa_rows.rbf_model(seeded(concept), centres, owners, traits, self.classes)
        steps = np.empty((min(self.drifting, self.centres), self.features))
        moa_rows.uniforms(seeded(concept), steps.reshape(-1))
        steps = steps / np.sqrt(np.cumsum(steps * steps, axis=1)[:, -1:]) * self.speed
        model = (centres, owners, traits, steps, np.full(1, np.nan))
        return _Drawn(moa_rows.rbf, seeded(seed), self.features, *model)


class Hyperplane(MoaRecipe):
    features: int = Field(default=10, ge=1, le=10_000)
    drifting: int = Field(default=2, ge=0)
    speed: float = Field(default=0, ge=0, le=1)
    noise: Share = 0.05
    reversal: Share = 0.1

    def _schema(self) -> Schema:
        return _numeric(self.features, 2)

    def _source(self, seed: int, concept: int) -> Source:
        """One generator draws the weights and the rows, so the concept is its seed."""
        weights, steps = (
            np.empty(self.features),
            np.full(min(self.drifting, self.features), self.speed, float),
        )
        random = moa_rows.uniforms(seeded(concept), weights)
        percents = round(100 * self.noise), round(100 * self.reversal)
        return _Drawn(moa_rows.hyperplane, random, self.features, weights, steps, *percents)


class _Drawn:
    def __init__(self, fill: Callable[..., int], random: int, width: int, *concept: Any) -> None:
        self._fill, self._random, self._width, self._concept = fill, random, width, concept

    def __call__(self, count: int) -> tuple[Floats, Labels]:
        rows, labels = np.empty((count, self._width)), np.empty(count, np.int32)
        self._random = self._fill(self._random, rows, labels, *self._concept)
        return rows, labels


class _Change:
    """MOA's ConceptDriftStream. The chance of the new concept is a sigmoid in the row."""

    def __init__(self, old: Source, new: Source, row: int, width: int, seed: int) -> None:
        self._old, self._new, self._row, self._width = old, new, row, width
        self._random, self._given = seeded(seed), 0

    def __call__(self, count: int) -> tuple[Floats, Labels]:
        draws, places = np.empty(count), self._given + 1 + np.arange(count)
        self._random, self._given = moa_rows.uniforms(self._random, draws), self._given + count
        with np.errstate(over="ignore"):
            old = draws > 1 / (1 + np.exp(-4 * (places - self._row) / self._width))
        before, after = self._old(int(old.sum())), self._new(count - int(old.sum()))
        rows, labels = np.empty((count, before[0].shape[1])), np.empty(count, np.int32)
        (rows[old], labels[old]), (rows[~old], labels[~old]) = before, after
        return rows, labels


def _numeric(features: int, classes: int) -> Schema:
    described = tuple(Feature(f"x{j + 1}") for j in range(features))
    return Schema(described, tuple(map(str, range(classes))))
