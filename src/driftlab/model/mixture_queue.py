"""From the queue that `mixture` saved in formats 1 to 3 to notes on its pending rows."""

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.state import State, require

_EXPERTS = 20


def old_notes(state: State, pending_rows: Floats, classes: int) -> Floats:
    """A note for each pending row, of zeros where the queue had none.

    The queue was in the order of the rows, and knew each row by a weighted sum of its cells.
    """
    keys, evidence = state["mixer"]["keys"], state["mixer"]["evidence"]
    require(evidence.shape == (len(keys), _EXPERTS, classes), "evidence")
    require((np.isfinite(evidence) & (evidence >= 0)).all(), "evidence")
    terms = pending_rows / (np.arange(pending_rows.shape[1]) + np.pi)
    notes, taken = np.zeros((len(pending_rows), _EXPERTS, classes)), 0
    for row, key in enumerate(terms.cumsum(axis=1)[:, -1]):  # `sum` adds in another order
        if taken < len(keys) and key == keys[taken]:
            notes[row], taken = evidence[taken], taken + 1
    return notes
