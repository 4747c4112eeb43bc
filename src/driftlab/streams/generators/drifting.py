"""Seeded synthetic streams."""

from collections.abc import Callable

import numpy as np

from driftlab._utils.arrays import Floats, Labels
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream

SUDDEN_CONCEPTS = 4

PLANE = Schema((Feature("x1"), Feature("x2")), ("A", "B"))


def gradual_angles(rows: int) -> Floats:
    """The direction of class B at each row, in degrees: one steady full turn."""
    return 45 + 360 * np.arange(rows) / rows


def sudden_angles(rows: int) -> Floats:
    """The direction of class B at each row: four diagonal boundaries, a quarter turn apart.

    The turns are quarters because the PCA detector cannot see a half turn.
    """
    return 45 + 90.0 * (np.arange(rows) * SUDDEN_CONCEPTS // rows)


def sudden_changes(rows: int) -> list[int]:
    """The number of rows before each change of the sudden stream."""
    return (np.flatnonzero(np.diff(sudden_angles(rows))) + 1).tolist()


def wave_thresholds(rows: int) -> Floats:
    return 0.5 + 0.25 * np.sin(2.25 * np.pi * np.arange(rows) / rows)


def side_of_line(points: Floats, degrees: Floats | float, offset: float = 0) -> Labels:
    """The true class of points in the unit square, split by a line `offset` from its centre."""
    radians = np.radians(degrees)
    projection = (points[:, 0] - 0.5) * np.cos(radians) + (points[:, 1] - 0.5) * np.sin(radians)
    return (projection > offset).astype(np.int32)


def gradual(rows: int, seed: int, noise: float = 0.0) -> Stream:
    """The stream of SyncStream's Fig. 5. `noise` is the share of flipped labels."""
    return _rotating_line_stream(gradual_angles(rows), seed, noise)


def sudden(rows: int, seed: int, noise: float = 0.0, offset: float = 0) -> Stream:
    """The stream of SyncStream's Fig. 6. An `offset` makes class B the minority class."""
    return _rotating_line_stream(sudden_angles(rows), seed, noise, offset)


def wave(rows: int, seed: int) -> Stream:
    """One feature with an oscillating threshold. Only values in the middle ever change class."""
    values = np.random.default_rng(seed).random(rows)
    schema = Schema((Feature("x"),), PLANE.classes)
    return Stream.of(schema, values[:, None], values > wave_thresholds(rows))


def mixed(
    rows: int,
    seed: int,
    numeric: int = 3,
    nominal: int = 2,
    values: int = 4,
    classes: int = 3,
    concepts: int = 3,
    noise: float = 0.05,
) -> Stream:
    """Gaussian and nominal features whose distributions, given the class, change abruptly.

    `noise` is the share of labels that are drawn anew.
    """
    random = np.random.default_rng(seed)
    concept = np.arange(rows) * concepts // rows
    labels = random.integers(classes, size=rows)
    centres = random.uniform(-3, 3, (concepts, classes, numeric))[concept, labels]
    modes = random.integers(values, size=(concepts, classes, nominal))[concept, labels]
    random_values = random.integers(values, size=(rows, nominal))
    features = np.hstack(
        [
            np.round(centres + random.normal(size=(rows, numeric)), 6),
            np.where(random.random((rows, nominal)) < 0.6, modes, random_values),
        ]
    )
    labels = np.where(random.random(rows) < noise, random.integers(classes, size=rows), labels)
    value_names = tuple(f"v{n}" for n in range(values))
    schema_features = [Feature(f"x{n}") for n in range(numeric)]
    schema_features += [Feature(f"n{n}", value_names) for n in range(nominal)]
    schema = Schema(tuple(schema_features), tuple(f"c{n}" for n in range(classes)))
    return Stream.of(schema, features, labels)


GENERATORS: dict[str, Callable[..., Stream]] = {
    "gradual": gradual,
    "sudden": sudden,
    "wave": wave,
    "mixed": mixed,
}


def _rotating_line_stream(degrees: Floats, seed: int, noise: float, offset: float = 0) -> Stream:
    random = np.random.default_rng(seed)
    points = random.random((len(degrees), 2))
    flipped = random.random(len(degrees)) < noise
    return Stream.of(PLANE, points, side_of_line(points, degrees, offset) ^ flipped)
