"""Learning the first rows again, when a feature that had only gaps in them gets a value.

The first value shows whether the feature is nominal, and fills the gaps before it. So a model
keeps its rows while it waits, and then gives the predictions of one run over all of them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Labels
from driftlab._utils.errors import warn
from driftlab.learners.base import Learner
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.gaps import MAX_KEPT_CELLS, NEVER_FILLED
from driftlab.streams.stream import Stream


class KeptRows(NamedTuple):
    """All the rows learned so far."""

    rows: Floats
    labels: Labels


def keep(
    fitted: FittedSchema, kept: KeptRows | None, rows: Floats, labels: Labels
) -> tuple[FittedSchema, KeptRows | None]:
    """Add the rows that have a label, if they are still needed and there is room for them."""
    layout, before = fitted.layout, kept or KeptRows(rows[:0], labels[:0])
    if not layout.undecided:
        return fitted, None
    rows, labels = rows[labels != NO_LABEL], labels[labels != NO_LABEL]
    if before.rows.size + rows.size <= MAX_KEPT_CELLS:
        return fitted, KeptRows(np.vstack([before.rows, rows]), np.hstack([before.labels, labels]))
    for j in layout.undecided:
        warn(f"column {fitted.schema.features[j].name!r} {NEVER_FILLED}")
    return replace(fitted, layout=replace(layout, undecided=(), unused=layout.undecided)), None


def relearn(
    learner: Learner, decided: list[int], stream: Stream, kept: KeptRows, pending: Floats
) -> Learner:
    """A new learner, for which the `decided` features are as in `stream`.

    Their gaps are filled in the `kept` and the `pending` rows.
    """
    features, filled = list(learner.schema.features), {}
    for j in decided:
        features[j] = stream.schema.features[j]
        if not features[j].values:  # among words, 0 already stands for a gap
            kept.rows[:, j] = pending[:, j] = filled[j] = stream.features[0, j]
    schema = replace(learner.schema, features=tuple(features))
    return learner.relearned(schema, kept.rows, kept.labels, filled)
