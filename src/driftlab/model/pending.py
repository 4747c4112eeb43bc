"""The rows that a model has predicted and not yet learned, with what was said of each."""

from typing import Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Columns, Ints
from driftlab.learners.base import Learner
from driftlab.state import SavedState, State, require

# Of rows without a label, and of the numbers that they hold. Beyond either the oldest are given up.
MAX_WAITING, MAX_WAITING_CELLS = 1_000_000, 100_000_000
MAX_IDS = 1_000_000

_FREE = -1
_BY_CLASS = ("probabilities", "shares", "notes")
_BUCKETS = 1 << 20


class PendingRows:
    """A table in which each row keeps its slot, so that a call costs little however many wait."""

    def __init__(self, learner: Learner) -> None:
        features, classes = len(learner.schema.features), len(learner.schema.classes)
        self.columns: Columns = {
            "number": np.zeros(0, np.int64),  # among all the rows predicted
            "rows": np.zeros((0, features)),
            "labels": np.zeros(0, np.int32),
            "time": np.zeros(0),
            "due": np.zeros(0),  # when the label is known; NaN under a delay in rows
            "key": np.zeros(0, np.int64),  # by which a label finds the row; 0 once it has one
            "draw": np.zeros(0),  # the row is learned if this is below the label rate
            # What the learner said, and the baselines: the previous label and the majority class.
            "predictions": np.zeros(0, np.int32),
            "probabilities": np.zeros((0, classes)),
            "notes": np.zeros((0, learner.note_size, classes)),
            "baselines": np.zeros((0, 2), np.int32),
            "shares": np.zeros((0, classes)),
        }
        self.seen = 0  # all the rows predicted so far
        self.clock = -np.inf  # the time of the last of them
        self.ids = np.zeros(0, np.int64)  # the keys of the latest ids whose labels have come
        # The baselines' own state.
        self.class_counts = np.zeros(classes, np.int64)
        self.baselines = np.full(2, NO_LABEL, np.int32)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    @property
    def limit(self) -> int:
        cells = sum(np.prod(column.shape[1:], dtype=int) for column in self.columns.values())
        return min(MAX_WAITING, int(MAX_WAITING_CELLS // cells))

    def slots(self) -> Ints:
        """Those in use, oldest first."""
        used = np.flatnonzero(self["number"] != _FREE)
        return used[np.argsort(self["number"][used])]

    def slots_of(self, numbers: Ints) -> Ints:
        near = probably_among(self["number"], numbers)
        near = near[np.argsort(self["number"][near])]
        return near[self["number"][near].searchsorted(numbers)]

    def add(self, **columns: np.ndarray) -> Ints:
        count, capacity = len(columns["rows"]), len(self["number"])
        free = np.flatnonzero(self["number"] == _FREE)
        if len(free) < count:
            added = max(count - len(free), capacity // 4)
            for name, old in self.columns.items():
                self.columns[name] = np.zeros((capacity + added, *old.shape[1:]), old.dtype)
                self[name][:capacity] = old
            self.remove(np.arange(capacity, capacity + added))
            free = np.flatnonzero(self["number"] == _FREE)
        self.write(free[:count], {"notes": np.zeros(())} | columns)
        return free[:count]

    def write(self, slots: Ints, columns: Columns) -> None:
        for name, values in columns.items():
            self[name][slots] = values

    def remove(self, slots: Ints) -> None:
        self["number"][slots], self["labels"][slots], self["key"][slots] = _FREE, NO_LABEL, 0

    def give_up_oldest(self, spared: Ints) -> int:
        """Keep to the limit, but for the rows of the `spared` numbers, whose labels are at hand."""
        waiting = np.flatnonzero(self["key"])
        if (excess := len(waiting) - self.limit) <= 0:
            return 0
        oldest = waiting[np.argpartition(self["number"][waiting], excess - 1)[:excess]]
        oldest = oldest[~np.isin(self["number"][oldest], spared)]
        self.remove(oldest)
        return len(oldest)

    def widen(self, classes: int) -> None:
        if added := classes - len(self.class_counts):
            self.class_counts = np.pad(self.class_counts, (0, added))
            for name in _BY_CLASS:
                self.columns[name] = np.pad(
                    self[name], [(0, 0)] * (self[name].ndim - 1) + [(0, added)]
                )

    def state(self) -> State:
        slots = self.slots()
        whole = {name: getattr(self, name) for name in ("seen", "clock", "ids", "class_counts")}
        rows = {name: column[slots] for name, column in self.columns.items()}
        return rows | whole | {"latest_baselines": self.baselines}

    @classmethod
    def saved(cls, saved: SavedState, learner: Learner) -> Self:
        pending = cls(learner)
        pending.seen, pending.clock = saved.integer("seen"), float(saved.floats("clock"))
        pending.ids = saved.integers("ids", "ids", low=-(2**63), below=2**63)
        pending.class_counts = saved.integers("class_counts", "classes")
        pending.baselines = saved.labels("latest_baselines", 2, low=NO_LABEL)
        numbers = saved.integers("number", "n", below=pending.seen)
        require((np.diff(numbers) > 0).all(), "number")
        pending.add(
            number=numbers,
            rows=saved.rows("rows", "n"),
            key=saved.integers("key", "n", low=-(2**63), below=2**63),
            notes=saved.weights("notes", "n", learner.note_size, "classes"),
            baselines=saved.labels("baselines", "n", 2, low=NO_LABEL),
            **{name: saved.labels(name, "n", low=NO_LABEL) for name in ("labels", "predictions")},
            **{name: saved.floats(name, "n") for name in ("time", "due", "draw")},
            **{name: saved.weights(name, "n", "classes") for name in ("probabilities", "shares")},
        )
        return pending


def probably_among(stored: Ints, wanted: Ints) -> Ints:
    """The indices of all the `stored` values that are `wanted`, and of a few others.

    `np.isin` would sort a million stored values to answer one line.
    """
    marked = np.zeros(_BUCKETS, bool)
    marked[wanted & (_BUCKETS - 1)] = True
    return np.flatnonzero(marked[stored & (_BUCKETS - 1)])
