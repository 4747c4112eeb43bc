"""Recipes for MOA's standard streams, with MOA's transition from one concept to the next."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from driftlab._utils.arrays import Floats, Labels
from driftlab.jit.java_random import seeded
from driftlab.streams.generators import moa_rows
from driftlab.streams.generators.recipe import (
    Blocks,
    ChangingRecipe,
    IntTuple,
    check_changes,
    new_share,
)
from driftlab.streams.schema import Feature, Schema

# Added to the seed for each further concept, so that a study's seeds 1, 2, ... share no rows.
SEED_STEP = 1000

_BLOCK_CELLS = 500_000

# Takes a number of rows, and returns that many further rows with their labels.
RowSource = Callable[[int], tuple[Floats, Labels]]


def _check_whole_percent(share: float) -> float:
    if abs(100 * share - round(100 * share)) > 1e-9:
        raise ValueError("MOA takes whole percents, such as 0.05")
    return share


Share = Annotated[float, Field(ge=0, le=1), AfterValidator(_check_whole_percent)]


class MoaRecipe(ChangingRecipe):
    seed: int = Field(default=1, ge=0, le=10**9)
    concepts: IntTuple = ()

    # The generator's concepts in their default order. None means that any seed is a concept.
    known_concepts: ClassVar[tuple[int, ...] | None] = None

    @model_validator(mode="after")
    def _check_concepts(self) -> Self:
        check_changes(self.changes, self.rows)
        if len(self.concepts) not in (0, len(self.changes) + 1):
            raise ValueError(f"{len(self.changes)} changes need {len(self.changes) + 1} concepts")
        known = self.known_concepts or (0, 2**31 - 1)
        if not all(min(known) <= concept <= max(known) for concept in self.concepts):
            raise ValueError(f"a concept is a number from {min(known)} to {max(known)}")
        return self

    def true_changes(self) -> list[int]:
        same = {n for n, (old, new) in enumerate(pairwise(self.concepts)) if old == new}
        return [row for n, row in enumerate(self.changes) if n not in same]

    def generate(self) -> tuple[Schema, Blocks]:
        seeds = [self.seed + SEED_STEP * n for n in range(len(self.changes) + 1)]
        known = self.known_concepts
        concepts = self.concepts or [
            known[n % len(known)] if known else s for n, s in enumerate(seeds)
        ]
        source = self._make_source(seeds[0], concepts[0])
        # Earlier changes are nested inside later ones, so each counts rows from the stream's start.
        for row, seed, concept in zip(self.changes, seeds[1:], concepts[1:], strict=True):
            source = _DriftSource(
                source, self._make_source(seed, concept), row, self.width, seed + 1
            )
        schema = self._make_schema()
        size = max(_BLOCK_CELLS // len(schema.features), 1)
        return schema, (source(min(size, self.rows - n)) for n in range(0, self.rows, size))

    @abstractmethod
    def _make_schema(self) -> Schema: ...

    @abstractmethod
    def _make_source(self, seed: int, concept: int) -> RowSource: ...


class Sea(MoaRecipe):
    noise: Share = 0.1
    known_concepts = (1, 2, 3, 4)

    def _make_schema(self) -> Schema:
        return _numeric_schema(3, 2)

    def _make_source(self, seed: int, concept: int) -> RowSource:
        threshold = moa_rows.SEA_THRESHOLDS[concept - 1]
        return _ConceptSource(moa_rows.sea, seeded(seed), 3, threshold, round(100 * self.noise))


class _NoiselessInMoa(MoaRecipe):
    """The labels are flipped afterwards, so the rows stay MOA's."""

    noise: float = Field(default=0, ge=0, le=1)

    def generate(self) -> tuple[Schema, Blocks]:
        (schema, blocks), random = super().generate(), np.random.default_rng(self.seed)
        return schema, ((x, y ^ (random.random(len(y)) < self.noise)) for x, y in blocks)


class Sine(_NoiselessInMoa):
    irrelevant: bool = True
    known_concepts = (1, 2, 3, 4)

    def _make_schema(self) -> Schema:
        return _numeric_schema(2 + 2 * self.irrelevant, 2)

    def _make_source(self, seed: int, concept: int) -> RowSource:
        return _ConceptSource(moa_rows.sine, seeded(seed), 2 + 2 * self.irrelevant, concept)


class Stagger(_NoiselessInMoa):
    known_concepts = (1, 2, 3)

    def _make_schema(self) -> Schema:
        size = Feature("size", ("small", "medium", "large"))
        colour = Feature("color", ("red", "blue", "green"))
        shape = Feature("shape", ("circle", "square", "triangle"))
        return Schema((size, colour, shape), ("0", "1"))

    def _make_source(self, seed: int, concept: int) -> RowSource:
        return _ConceptSource(moa_rows.stagger, seeded(seed), 3, concept)


class Agrawal(MoaRecipe):
    perturbation: float = Field(default=0.05, ge=0, le=1)
    known_concepts = tuple(range(1, 11))

    def _make_schema(self) -> Schema:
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

    def _make_source(self, seed: int, concept: int) -> RowSource:
        return _ConceptSource(moa_rows.agrawal, seeded(seed), 9, concept, self.perturbation)


class Led(MoaRecipe):
    noise: Share = 0.1
    known_concepts = (1, 2, 3, 4, 5, 6, 7, 0)

    def _make_schema(self) -> Schema:
        features = tuple(Feature(f"x{j + 1}", ("off", "on")) for j in range(24))
        return Schema(features, tuple(map(str, range(10))))

    def _make_source(self, seed: int, concept: int) -> RowSource:
        return _ConceptSource(moa_rows.led, seeded(seed), 24, concept, round(100 * self.noise))


class Rbf(MoaRecipe):
    features: int = Field(default=10, ge=1, le=10_000)
    classes: int = Field(default=2, ge=2, le=1000)
    centres: int = Field(default=50, ge=1, le=10_000)
    drifting: int = Field(default=50, ge=0)
    speed: float = Field(default=0, ge=0, le=1)

    def _make_schema(self) -> Schema:
        return _numeric_schema(self.features, self.classes)

    def _make_source(self, seed: int, concept: int) -> RowSource:
        centres, spreads_and_weights = (
            np.empty((self.centres, self.features)),
            np.empty((2, self.centres)),
        )
        centre_labels = np.empty(self.centres, np.int64)
        moa_rows.draw_rbf_centres(
            seeded(concept), centres, centre_labels, spreads_and_weights, self.classes
        )
        steps = np.empty((min(self.drifting, self.centres), self.features))
        moa_rows.fill_uniform(seeded(concept), steps.reshape(-1))
        steps = steps / np.sqrt(np.cumsum(steps * steps, axis=1)[:, -1:]) * self.speed
        model = (centres, centre_labels, spreads_and_weights, steps, np.full(1, np.nan))
        return _ConceptSource(moa_rows.rbf, seeded(seed), self.features, *model)


class Hyperplane(MoaRecipe):
    features: int = Field(default=10, ge=1, le=10_000)
    drifting: int = Field(default=2, ge=0)
    speed: float = Field(default=0, ge=0, le=1)
    noise: Share = 0.05
    reversal: Share = 0.1

    def _make_schema(self) -> Schema:
        return _numeric_schema(self.features, 2)

    def _make_source(self, seed: int, concept: int) -> RowSource:
        """One random generator draws both the weights and the rows. The concept is its seed."""
        weights, steps = (
            np.empty(self.features),
            np.full(min(self.drifting, self.features), self.speed, float),
        )
        random = moa_rows.fill_uniform(seeded(concept), weights)
        percents = round(100 * self.noise), round(100 * self.reversal)
        return _ConceptSource(moa_rows.hyperplane, random, self.features, weights, steps, *percents)


class _ConceptSource:
    """A source of rows from one concept. It keeps the random state between calls."""

    def __init__(self, fill: Callable[..., int], random: int, width: int, *concept: Any) -> None:
        self._fill, self._random, self._width, self._concept = fill, random, width, concept

    def __call__(self, count: int) -> tuple[Floats, Labels]:
        rows, labels = np.empty((count, self._width)), np.empty(count, np.int32)
        self._random = self._fill(self._random, rows, labels, *self._concept)
        return rows, labels


class _DriftSource:
    """MOA's ConceptDriftStream. The new concept's probability is a sigmoid of the row number."""

    def __init__(self, old: RowSource, new: RowSource, row: int, width: int, seed: int) -> None:
        self._old, self._new, self._row, self._width = old, new, row, width
        self._random, self._position = seeded(seed), 0

    def __call__(self, count: int) -> tuple[Floats, Labels]:
        draws, positions = np.empty(count), self._position + 1 + np.arange(count)
        self._random, self._position = (
            moa_rows.fill_uniform(self._random, draws),
            self._position + count,
        )
        is_old = draws > new_share(positions, self._row, self._width)
        old_block, new_block = self._old(int(is_old.sum())), self._new(count - int(is_old.sum()))
        rows, labels = np.empty((count, old_block[0].shape[1])), np.empty(count, np.int32)
        (rows[is_old], labels[is_old]), (rows[~is_old], labels[~is_old]) = old_block, new_block
        return rows, labels


def _numeric_schema(features: int, classes: int) -> Schema:
    schema_features = tuple(Feature(f"x{j + 1}") for j in range(features))
    return Schema(schema_features, tuple(map(str, range(classes))))
