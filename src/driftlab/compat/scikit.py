"""Our learners as scikit-learn estimators."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from driftlab._utils.arrays import NO_LABEL, Floats, Labels
from driftlab._utils.errors import UserError, unknown, warn
from driftlab.compat.summaries import summary_frame
from driftlab.evaluation.protocol import Protocol
from driftlab.learners.base import Learner, Output
from driftlab.learners.registry import LEARNERS, learner_class
from driftlab.model.model import Trained
from driftlab.streams.layout import ColumnLayout
from driftlab.streams.readers.frames import read_pair
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.spelling import as_text, label_order
from driftlab.streams.stream import Originals, Stream


class ScikitClassifier(ClassifierMixin, BaseEstimator):
    """A driftlab learner as a scikit-learn classifier. It learns the rows in the order given.

    `learner` and `parameters` are those that `driftlab learners` lists. A DataFrame with words or
    gaps is read as a file would be. In a table of numbers, `nominal` maps the position of each
    nominal column to its number of values; the column holds 0, 1, and so on.
    Where a learner has no prediction yet, the first class stands in.

    >>> model = ScikitClassifier("syncstream", {"max_prototypes": 200})
    >>> model = model.partial_fit([[0.1], [0.9]], ["low", "high"], classes=["low", "high"])
    >>> model.predict([[0.2]]).tolist()
    ['low']
    >>> model.test_then_train([[0.6], [0.55]], ["low", "low"]).tolist()
    ['high', 'low']
    """

    _trained: Trained

    def __init__(
        self,
        learner: str = "syncstream",
        parameters: Mapping[str, Any] | None = None,
        nominal: Mapping[int, int] | None = None,
    ) -> None:
        self.learner = learner
        self.parameters = parameters
        self.nominal = nominal

    def set_params(self, **params: Any) -> Self:
        """A parameter of the learner is named `k` or `parameters__k`, as in a grid search."""
        own = self.get_params(deep=False)
        super().set_params(**{name: value for name, value in params.items() if name in own})
        nested = {n.removeprefix("parameters__"): v for n, v in params.items() if n not in own}
        for name in nested:
            if name not in (valid := learner_class(self.learner).settings_class.model_fields):
                raise unknown("parameter", name, [*own, *valid])
        if nested:
            self.parameters = {**(self.parameters or {}), **nested}
        return self

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, then learn these rows."""
        if self.__sklearn_is_fitted__():
            del self._trained
        return self.partial_fit(X, y)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn further rows. The first call needs `classes` unless its `y` has them all."""
        self.test_then_train(X, y, classes)
        return self

    def test_then_train(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> np.ndarray:
        """Like `partial_fit`, but returns what was predicted for each row before it was learned."""
        fitted = self.__sklearn_is_fitted__()
        if (fitted and self._trained.reads_tables) or _needs_reading(X):
            return self._follow_table(X, y, classes)
        rows, labels = validate_data(self, X, y, reset=not fitted, dtype=np.float64)
        check_classification_targets(labels)
        known = self.classes_ if fitted else unique_labels(labels if classes is None else classes)
        if classes is not None and not np.array_equal(unique_labels(classes), known):
            raise UserError(f"classes={classes} differs from the first call's, {known}")
        if strangers := set(labels.tolist()) - set(known.tolist()):
            raise UserError(f"{strangers.pop()!r} is not among the first call's classes")
        if not fitted:
            self._adopt(self._start(rows, known, getattr(y, "name", None)))
        learner = self._trained.learner
        _check_ranges(learner, rows, first=not fitted)
        self._trained.latest = rows[-1].copy()
        return self._named(learner.run(rows, np.searchsorted(known, labels)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self._named(self._respond(X, probabilities=False).predictions)

    @available_if(lambda self: _trait(self.learner, "has_probabilities"))
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The learner's votes, scaled to a sum of 1, in the order of `classes_`."""
        probabilities = self._respond(X, probabilities=True).probabilities
        assert probabilities is not None
        return probabilities[:, label_order(self._trained.labels)]

    @property
    def prototypes_(self) -> pd.DataFrame:
        """SyncStream's prototype level, oldest first, in the data's own units."""
        return self._summary("prototypes")

    @property
    def concepts_(self) -> pd.DataFrame:
        """The prototypes of the concepts that SyncStream holds. Those of one share their `row`."""
        return self._summary("concepts")

    def save(self, path: str | PathLike[str]) -> None:
        """Write a versioned file that holds no pickle."""
        check_is_fitted(self)
        self._trained.save(Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` or `--save` wrote. It goes on exactly as the saved one would have."""
        trained = Trained.load(Path(path))
        return cls(trained.name, trained.parameters, trained.nominal)._adopt(trained)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may hand over read-only arrays, and a learner writes to its own even to predict.
        super().__setstate__(deepcopy(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_trained")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = _trait(self.learner, "ignores_features")
        return tags

    def _adopt(self, trained: Trained) -> Self:
        self._trained = trained
        self.classes_: np.ndarray = trained.labels[label_order(trained.labels)]
        self.n_features_in_ = len(trained.layout.positions)
        if trained.layout.names:
            self.feature_names_in_ = np.array(trained.layout.names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _start(self, rows: Floats, classes: np.ndarray, target: object) -> Trained:
        """`scaling=whole` takes its bounds from these first rows."""
        width = rows.shape[1]
        schema = Schema(tuple(Feature(str(j)) for j in range(width)), tuple(map(str, classes)))
        stream = Stream.of(schema, rows, np.zeros(0))
        names = tuple(getattr(self, "feature_names_in_", ())) or None
        layout = ColumnLayout.plain(width, names, target if isinstance(target, str) else None)
        trained = Trained.start(self.learner, self.parameters, stream, self.nominal)
        return replace(trained, labels=classes, layout=layout, reads_tables=False)

    def _follow_table(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None) -> np.ndarray:
        if fitted := self.__sklearn_is_fitted__():
            trained, stream = self._trained, read_pair(X, y, self._trained.earlier)
        else:
            stream = _with_classes(read_pair(X, y), classes)
            trained = Trained.start(self.learner, self.parameters, stream, self.nominal)
        _check_ranges(trained.learner, stream.features, first=not fitted)
        predictions = trained.follow(stream, Protocol()).outcome.predictions
        return self._adopt(trained)._named(predictions)

    def _respond(self, X: ArrayLike, probabilities: bool) -> Output:
        check_is_fitted(self)
        if self._trained.reads_tables or _needs_reading(X):
            stream = read_pair(X, None, self._trained.earlier)
            learner, rows = self._trained.with_room_for(stream)[0], stream.features
        else:
            learner = self._trained.learner
            rows = validate_data(self, X, reset=False, dtype=np.float64)
        return learner.test_then_train(rows, np.full(len(rows), NO_LABEL), None, probabilities)

    def _named(self, predictions: Labels) -> np.ndarray:
        labels = self._trained.labels
        return labels[np.where(predictions == NO_LABEL, label_order(labels)[0], predictions)]

    def _summary(self, name: str) -> pd.DataFrame:
        check_is_fitted(self)
        summaries = self._trained.learner.summaries()
        if name not in summaries:
            raise AttributeError(f"{self.learner} has no {name}")
        return summary_frame(self._trained, summaries[name])


def _trait(name: object, trait: str) -> bool:
    """The name is not checked before `fit`."""
    known = isinstance(name, str) and name in LEARNERS
    return getattr(learner_class(str(name)) if known else Learner, trait)


def _needs_reading(X: ArrayLike) -> bool:
    try:
        return isinstance(X, pd.DataFrame) and bool(np.isnan(X.to_numpy(float)).any())
    except (TypeError, ValueError):
        return True


def _with_classes(stream: Stream, classes: ArrayLike | None) -> Stream:
    assert stream.originals
    given = [] if classes is None else np.asarray(classes, object).tolist()
    added = {as_text(c): c for c in given if as_text(c) not in stream.schema.classes}
    keys, values, labels = stream.originals.keys, stream.originals.values, stream.originals.labels
    schema = replace(stream.schema, classes=(*stream.schema.classes, *added))
    return replace(
        stream, schema=schema, originals=Originals(keys, values, (*labels, *added.values()))
    )


def _check_ranges(learner: Learner, rows: Floats, first: bool) -> None:
    if not learner.looks_ahead:
        return
    low, high = np.array([feature.bounds for feature in learner.schema.features]).T
    varies = (rows != low).any(axis=0) | (first and len(rows) == 1)
    if lost := np.count_nonzero((low == high) & varies):
        warn(
            f"scaling=whole takes each feature's range from the first batch, in which {lost} did "
            "not vary and so will never count; give a longer first batch, or set scaling=running"
        )
