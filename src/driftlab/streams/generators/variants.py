"""Variants of a stream with the same rows, to measure the effect of choices a paper leaves open.

`seed` is unused. It is there because a batch passes a seed to every generator.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from driftlab.streams.stream import Stream


def rescaled(source: Stream, seed: int, by: str) -> Stream:
    """Set the features' bounds so that scaling=whole has the effect of another scaling.

    `by` is `none`, `z` for z-scores, or `firstN` for the range of the first N rows.
    """
    rows = source.features
    if by == "none":
        lows, spreads = np.zeros(rows.shape[1]), np.full(rows.shape[1], math.pi / 2)
    elif by == "z":
        lows, spreads = rows.mean(axis=0), rows.std(axis=0) * math.pi / 2
    else:
        first_rows = rows[: int(by.removeprefix("first"))]
        lows, spreads = first_rows.min(axis=0), np.ptp(first_rows, axis=0)
    features = (
        replace(feature, bounds=(float(low), float(low + spread)))
        for feature, low, spread in zip(source.schema.features, lows, spreads, strict=True)
    )
    return replace(source, schema=replace(source.schema, features=tuple(features)))


def classes_reversed(source: Stream, seed: int) -> Stream:
    """Reverse the order of the classes. Every row of `source` must have a label."""
    classes = source.schema.classes
    schema = replace(source.schema, classes=classes[::-1])
    return Stream.of(schema, source.features, len(classes) - 1 - source.labels)


GENERATORS: dict[str, Callable[..., Stream]] = {
    "rescaled": rescaled,
    "classes_reversed": classes_reversed,
}
