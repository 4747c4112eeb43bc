"""Our learners as River classifiers."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from driftlab.adapters import saving
from driftlab.arrays import Floats
from driftlab.errors import UserError
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.streams.schema import Feature, Schema

try:
    from river import base
except ImportError as error:
    raise ImportError("RiverClassifier needs River: pip install river") from error

_STATE = ("_labels", "_codes", "_latest")


class RiverClassifier(base.Classifier):
    """A driftlab learner as a River classifier.

    `learner` and `parameters` are those that `driftlab learners` lists. The first row learned
    fixes the features: a number is numeric, anything else nominal, and later keys are ignored.
    A missing feature has its last learned value. There is room for `capacity` classes, and as
    many values of each nominal feature. Giving `classes` fixes their number and order instead.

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
    ) -> None:
        self.learner = learner
        self.parameters = parameters
        self.classes = classes
        self.capacity = capacity
        learner_class(learner).settings_class.parse(parameters or {})
        self._learner: Learner | None = None
        self._labels: list[Any] = list(() if classes is None else classes)
        self._codes: dict[Hashable, dict[Hashable, int] | None] = {}  # None for a numeric feature
        self._latest: Floats = np.zeros(0)

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        learner = self._learner or self._start(x)
        if y not in self._labels and len(self._labels) == len(learner.schema.classes):
            raise UserError(f"there is no room for the class {y!r}; set classes or capacity")
        row = self._row(x, learning=True)
        index = self._labels.index(y) if y in self._labels else len(self._labels)
        learner.run(row[None], [index])
        self._latest, self._labels[index : index + 1] = row, [y]

    def predict_one(self, x: dict[Any, Any], **_options: Any) -> Any:
        index = self._learner.predict(self._row(x)[None])[0] if self._learner else -1
        return self._labels[index] if 0 <= index < len(self._labels) else None

    def predict_proba_one(self, x: dict[Any, Any], **_options: Any) -> dict[Any, float]:
        """All on the predicted class, or even if there is none: the learners give no odds."""
        predicted = self.predict_one(x)
        if predicted is None:
            return {y: 1 / len(self._labels) for y in self._labels}
        return {y: float(y == predicted) for y in self._labels}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a versioned file that holds no pickle."""
        if self._learner is None:
            raise UserError("there is nothing to save before the first row is learned")
        arguments = (self.learner, self.parameters, self.classes, self.capacity)
        extras = {"arguments": arguments, "state": {name: getattr(self, name) for name in _STATE}}
        saving.save(Path(path), "RiverClassifier", self.learner, self._learner, extras)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. It goes on exactly as the saved one would have."""
        _, learner, extras = saving.load(Path(path), "RiverClassifier")
        model = cls(*extras["arguments"])
        vars(model).update(extras["state"], _learner=learner)
        return model

    def _start(self, x: dict[Any, Any]) -> Learner:
        if not x:
            raise UserError("the first row must have at least one feature")
        numeric = {key: x[key] is None or isinstance(x[key], Real) for key in sorted(x, key=repr)}
        room = tuple(map(str, range(self.capacity)))
        features = tuple(Feature(str(key), None if numeric[key] else room) for key in numeric)
        schema = Schema(features, room if self.classes is None else tuple(map(str, self.classes)))
        self._learner = learner_class(self.learner)(schema, **(self.parameters or {}))
        self._codes = {key: None if numeric[key] else {} for key in numeric}
        self._latest = np.zeros(len(features))
        return self._learner

    def _row(self, x: dict[Any, Any], learning: bool = False) -> Floats:
        row = self._latest.copy()
        for j, (key, codes) in enumerate(self._codes.items()):
            value = x.get(key)
            if value is None or value != value:
                continue
            if codes is None:
                if not isinstance(value, Real):
                    raise UserError(f"the feature {key!r} was a number, and is now {value!r}")
                row[j] = value
            elif value in codes or len(codes) < self.capacity:
                row[j] = (
                    codes.setdefault(value, len(codes))
                    if learning
                    else codes.get(value, len(codes))
                )
            else:
                raise UserError(
                    f"the feature {key!r} has more than capacity={self.capacity} values"
                )
        return row
