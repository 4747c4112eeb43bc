"""Labelled rows in the order in which their labels came. Their arrays are never written to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.durations import Span, seconds
from driftlab.state import SavedState


class HeldRows(NamedTuple):
    rows: Floats
    labels: Labels
    times: Floats  # when each was predicted

    @classmethod
    def saved(cls, saved: SavedState) -> "HeldRows":
        return cls(saved.rows("rows", "n"), saved.labels("labels", "n"), saved.floats("times", "n"))

    @classmethod
    def empty(cls, features: int) -> "HeldRows":
        return cls(np.zeros((0, features)), np.zeros(0, np.int32), np.zeros(0))


def latest(pieces: Iterable[HeldRows], window: Span) -> HeldRows:
    """The pieces joined, without the rows that have left the window."""
    whole = HeldRows(*map(np.concatenate, zip(*pieces, strict=True)))
    if isinstance(window, int):
        inside = np.arange(len(whole.labels)) >= len(whole.labels) - window
    else:
        # Not from the clock: labels that come later than the window is long would leave it empty.
        inside = whole.times > whole.times.max(initial=-np.inf) - seconds(window)
    return whole if inside.all() else HeldRows._make(column[inside] for column in whole)


def appended(pieces: tuple[HeldRows, ...], new: HeldRows, window: Span) -> tuple[HeldRows, ...]:
    """Pieces of like size are joined, so that they stay few and a row is seldom copied."""
    while pieces and len(pieces[-1].labels) <= 2 * len(new.labels):
        pieces, new = pieces[:-1], latest((pieces[-1], new), window)
    return *pieces, new
