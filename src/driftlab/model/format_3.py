"""From the parameters and the pending rows of formats 1 to 3 to those of format 4."""

from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL
from driftlab.learners.base import Learner
from driftlab.model.pending import PendingRows
from driftlab.state import SavedState, require

# How each learner behaved before it had these parameters.
_OLD_DEFAULTS: dict[str, dict[str, Any]] = {
    "syncstream": {"nominal_distance": "index"},
    "knn": {"nominal_distance": "index"},
    "ca": {"scaling": "recent", "max_neighbours": 0, "repredict": True},
    "windowing": {"repredict": True},
    "ensemble": {"repredict": True},
    "pasc": {"floor": "absolute"},
    **{
        name: {"log_votes": False}
        for name in ("naive-bayes", "hoeffding-tree", "hat", "ozabag-adwin", "awe")
    },
}


def with_old_defaults(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return _OLD_DEFAULTS.get(name, {}) | parameters


def from_backlog(backlog: SavedState, learner: Learner) -> PendingRows:
    """It held the latest rows, whose labels were late by a number of rows."""
    pending, labels = PendingRows(learner), backlog.labels("labels", "n", low=NO_LABEL)
    pending.seen = backlog.integer("seen")
    require(len(labels) <= pending.seen, "seen")
    columns: dict[str, np.ndarray] = {
        "number": np.arange(pending.seen - len(labels), pending.seen),
        "rows": backlog.rows("rows", "n"),
        "labels": labels,
    }
    if "notes" in backlog:
        columns["notes"] = backlog.weights("notes", "n", learner.note_size, "classes")
    labelled = {name: column[labels != NO_LABEL] for name, column in columns.items()}
    pending.add(**labelled, time=np.array(np.nan), due=np.array(np.nan))
    return pending
