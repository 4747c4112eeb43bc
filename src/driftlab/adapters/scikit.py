"""Our learners as scikit-learn estimators."""

from collections.abc import Mapping
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from driftlab.adapters import saving
from driftlab.arrays import Floats, Labels
from driftlab.errors import UserError
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.streams.schema import Feature, Schema

_FITTED = ("classes_", "n_features_in_", "feature_names_in_")
_IGNORES_FEATURES = ("no-change", "majority")


class ScikitClassifier(ClassifierMixin, BaseEstimator):
    """A driftlab learner as a scikit-learn classifier. It learns the rows in the order given.

    `learner` and `parameters` are those that `driftlab learners` lists. `nominal` maps the
    position of each nominal column to its number of values; the column holds 0, 1, and so on.
    Where a learner has no prediction yet, the first class stands in.

    >>> model = ScikitClassifier("syncstream", {"max_prototypes": 200})
    >>> model = model.partial_fit([[0.1], [0.9]], ["low", "high"], classes=["low", "high"])
    >>> model.predict([[0.2]]).tolist()
    ['low']
    >>> model.test_then_train([[0.6], [0.55]], ["low", "low"]).tolist()
    ['high', 'low']
    """

    def __init__(
        self,
        learner: str = "syncstream",
        parameters: Mapping[str, Any] | None = None,
        nominal: Mapping[int, int] | None = None,
    ) -> None:
        self.learner = learner
        self.parameters = parameters
        self.nominal = nominal

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, then learn these rows."""
        if self.__sklearn_is_fitted__():
            del self._learner
        return self.partial_fit(X, y)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn further rows. The first call needs `classes` unless its `y` has them all."""
        self.test_then_train(X, y, classes)
        return self

    def test_then_train(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> np.ndarray:
        """Like `partial_fit`, but returns what was predicted for each row before it was learned."""
        first = not self.__sklearn_is_fitted__()
        rows, labels = validate_data(self, X, y, reset=first, dtype=np.float64)
        check_classification_targets(labels)
        known = unique_labels(labels if classes is None else classes) if first else self.classes_
        if classes is not None and not np.array_equal(unique_labels(classes), known):
            raise UserError(f"classes={classes} differs from the first call's, {known}")
        if strangers := set(labels.tolist()) - set(known.tolist()):
            raise UserError(f"{strangers.pop()!r} is not among the first call's classes")
        if first:
            schema = self._schema(rows, known)
            self._learner: Learner = learner_class(self.learner)(schema, **(self.parameters or {}))
            self.classes_: np.ndarray = known
        return self._named(self._learner.run(rows, np.searchsorted(known, labels)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64)
        return self._named(self._learner.predict(rows))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a versioned file that holds no pickle."""
        check_is_fitted(self)
        fitted = {name: getattr(self, name) for name in _FITTED if hasattr(self, name)}
        extras = {"arguments": self.get_params(deep=False), "fitted": fitted}
        saving.save(Path(path), "ScikitClassifier", self.learner, self._learner, extras)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. It goes on exactly as the saved one would have."""
        _, learner, extras = saving.load(Path(path), "ScikitClassifier")
        model = cls(**extras["arguments"])
        for name, value in (extras["fitted"] | {"_learner": learner}).items():
            setattr(model, name, value)
        return model

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may hand over read-only arrays, and a learner writes to its own even to predict.
        super().__setstate__(deepcopy(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_learner")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.learner in _IGNORES_FEATURES
        return tags

    def _schema(self, rows: Floats, classes: np.ndarray) -> Schema:
        """`scaling=whole` takes its bounds from these first rows."""
        nominal = self.nominal or {}
        if not set(nominal) <= set(range(rows.shape[1])):
            raise UserError(f"the keys of nominal must be positions below {rows.shape[1]}")
        features = (
            Feature(str(j), tuple(map(str, range(nominal.get(j, 0)))) or None, (low, high))
            for j, (low, high) in enumerate(
                zip(rows.min(0).tolist(), rows.max(0).tolist(), strict=True)
            )
        )
        return Schema(tuple(features), tuple(map(str, classes)))

    def _named(self, predictions: Labels) -> np.ndarray:
        return self.classes_[np.maximum(predictions, 0)]
