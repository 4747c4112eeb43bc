"""The note on a row whose label is late: 1 for the class that it predicted."""

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints, Labels
from driftlab.learners.base import Context


def note_predictions(context: Context, predictions: Labels) -> None:
    real, classes = context.query_slots >= 0, np.arange(context.notes.shape[2])
    context.notes[context.query_slots[real], 0] = predictions[real, None] == classes


def noted_predictions(context: Context, predictions: Labels, labelled: Ints) -> Labels:
    """What was predicted for the rows that are learned at the `labelled` steps, or NO_LABEL.

    `predictions` are not in the notes yet, because a fit may overturn the later ones.
    """
    steps, slots = len(predictions), context.row_slots[labelled].astype(np.int64)
    notes = context.notes[slots, 0]
    earlier = np.where(notes.any(axis=1) & (slots >= 0), notes.argmax(axis=1), NO_LABEL)
    # A slot may be used again, so each row looks for the last query in its slot up to its step.
    queries = np.sort(context.query_slots.astype(np.int64) * steps + np.arange(steps))
    found = queries.searchsorted(slots * steps + labelled, "right") - 1
    slot, step = np.divmod(queries[found], steps)
    return np.where((found >= 0) & (slot == slots) & (slots >= 0), predictions[step], earlier)
