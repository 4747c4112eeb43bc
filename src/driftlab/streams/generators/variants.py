"""A stream's own rows, described in another way. They show what a paper's silence is worth.

The seed is not used; a batch gives one to every generator.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from driftlab.streams.stream import Stream


def rescaled(source: Stream, seed: int, by: str) -> Stream:
    """With the bounds that make scaling=whole do another scaling: `none`, `z`, or `firstN`."""
    rows = source.features
    if by == "none":
        lows, spreads = np.zeros(rows.shape[1]), np.full(rows.shape[1], math.pi / 2)
    elif by == "z":
        lows, spreads = rows.mean(axis=0), rows.std(axis=0) * math.pi / 2
    else:
        opening = rows[: int(by.removeprefix("first"))]
        lows, spreads = opening.min(axis=0), np.ptp(opening, axis=0)
    features = (
        replace(feature, bounds=(float(low), float(low + spread)))
        for feature, low, spread in zip(source.schema.features, lows, spreads, strict=True)
    )
    return replace(source, schema=replace(source.schema, features=tuple(features)))


def classes_reversed(source: Stream, seed: int) -> Stream:
    """Every row of the source has a label."""
    classes = source.schema.classes
    schema = replace(source.schema, classes=classes[::-1])
    return Stream.of(schema, source.features, len(classes) - 1 - source.labels)


GENERATORS: dict[str, Callable[..., Stream]] = {
    "rescaled": rescaled,
    "classes_reversed": classes_reversed,
}
