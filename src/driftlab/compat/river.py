"""Our learners as River classifiers."""

from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.errors import UserError
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.model import saving
from driftlab.state import require
from driftlab.streams.readers.dicts import DictRows
from driftlab.streams.schema import Schema

try:
    from river import base
except ImportError as error:
    raise ImportError("RiverClassifier needs River: pip install river") from error


class RiverClassifier(base.Classifier):
    """A driftlab learner as a River classifier.

    `learner` and `parameters` are those that `driftlab learners` lists. The first row learned
    fixes the features: a number is numeric, anything else nominal, and later keys are ignored.
    A missing feature has its last learned value. There is room for `capacity` classes, and as
    many values of each nominal feature. Giving `classes` fixes their number and order instead.

    For rows that omit zeros or gain keys, such as counts of words, `sparse_features` is the number
    of keys to make room for. A missing feature is then 0, and a word is an indicator of its own.

    >>> model = RiverClassifier("hat")
    >>> model.predict_one({"size": 1.0, "colour": "red"}) is None
    True
    >>> model.learn_one({"size": 1.0, "colour": "red"}, "apple")
    >>> model.predict_one({"size": 1.0, "colour": "red"})
    'apple'
    """

    def __init__(
        self,
        learner: str = "syncstream",
        parameters: Mapping[str, Any] | None = None,
        classes: Sequence[Hashable] | None = None,
        capacity: int = 64,
        sparse_features: int | None = None,
    ) -> None:
        self.learner = learner
        self.parameters = parameters
        self.classes = classes
        self.capacity = capacity
        self.sparse_features = sparse_features
        learner_class(learner).settings_class.parse(parameters or {})
        self._learner: Learner | None = None
        self._labels: list[Any] = list(() if classes is None else classes)
        self._rows = DictRows(capacity, sparse_features)
        self._alarm = False

    @property
    def _multiclass(self) -> bool:
        return True

    @property
    def drift_detected(self) -> bool:
        """Whether the last row learned raised an alarm."""
        return self._alarm

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        learner = self._learner or self._start(x)
        if y not in self._labels and len(self._labels) == len(learner.schema.classes):
            raise UserError(f"there is no room for the class {y!r}; set classes or capacity")
        row = self._rows.row(x, learning=True)
        index = self._labels.index(y) if y in self._labels else len(self._labels)
        self._alarm = learner.unchecked_step(row, index)[1]
        self._rows.latest, self._labels[index : index + 1] = row, [y]

    def predict_one(self, x: dict[Any, Any], **_options: Any) -> Any:
        if not self._learner:
            return None
        index = self._learner.unchecked_step(self._rows.row(x), NO_LABEL)[0]
        return self._labels[index] if 0 <= index < len(self._labels) else None

    def predict_proba_one(self, x: dict[Any, Any], **_options: Any) -> dict[Any, float]:
        """The learner's votes, scaled to a sum of 1. One without votes puts all on its answer."""
        votes = np.zeros(len(self._labels))
        if self._learner:
            (index,), odds, _ = self._learner.test_then_train(
                self._rows.row(x)[None], [NO_LABEL], None, True
            )
            votes = np.arange(len(votes)) == index if odds is None else odds[0, : len(votes)]
        shares = votes / votes.sum() if votes.any() else np.ones(len(votes)) / len(votes)
        return dict(zip(self._labels, shares.tolist(), strict=True))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a versioned file that holds no pickle."""
        if self._learner is None:
            raise UserError("there is nothing to save before the first row is learned")
        arguments = (
            self.learner,
            self.parameters,
            self.classes,
            self.capacity,
            self.sparse_features,
        )
        extras = {"arguments": arguments, "labels": self._labels, **self._rows.state()}
        saving.save(Path(path), "RiverClassifier", self.learner, self._learner, extras)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. It goes on exactly as the saved one would have."""
        with saving.loading(Path(path), "RiverClassifier") as (_, learner, extras):
            model = cls(*extras["arguments"])
            model._learner, model._labels = learner, list(extras["labels"])
            require(len(model._labels) <= len(learner.schema.classes), "labels")
            model._rows.restore(extras, learner.schema)
            return model

    def _start(self, x: dict[Any, Any]) -> Learner:
        classes = range(self.capacity) if self.classes is None else self.classes
        schema = Schema(self._rows.start(x), tuple(map(str, classes)))
        self._learner = learner_class(self.learner)(schema, **(self.parameters or {}))
        return self._learner
