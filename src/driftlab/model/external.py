"""Other people's classifiers as learners. Each gets the stream's real labels and values."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Flags, Floats
from driftlab._utils.errors import UserError, blaming, warn
from driftlab._utils.threads import ThreadSafe
from driftlab.learners.base import Block, Context, Learner
from driftlab.streams.spelling import as_text, label_array, label_order, respell, typed
from driftlab.streams.stream import Stream


def column_keys(stream: Stream) -> list[Any]:
    names = [feature.name for feature in stream.schema.features]
    keys = list(stream.originals.keys) if stream.originals else names
    return keys if len(set(keys)) == len(keys) else list(map(str, range(len(keys))))


def nominal_keys(stream: Stream) -> list[Any]:
    pairs = zip(column_keys(stream), stream.schema.features, strict=True)
    return [key for key, feature in pairs if feature.values]


class External(Learner):
    """Translates between our class indices and the labels of the user's `estimator`."""

    block_size = 200
    has_probabilities = reports_alarms = False
    _first_answer: Mapping[Any, float] | None = None  # a River model's, before it learns

    def __init__(self, estimator: Any, stream: Stream) -> None:
        self.estimator, self._name = estimator, type(estimator).__name__
        self._keys, self._learned, self._notices = column_keys(stream), 0, list[str]()
        given = stream.originals.labels if stream.originals else typed(stream.schema.classes)
        self._labels = self._match_labels(list(given), stream)
        self._indices = {label: index for index, label in enumerate(self._labels)}
        # River's True is the 1 that a later part of a stream of numbers may bring.
        is_numeric = type(given[0]) in (int, float)
        others = self._labels[len(given) :]
        further = (as_text(int(x) if is_numeric and type(x) is bool else x) for x in others)
        super().__init__(replace(stream.schema, classes=(*stream.schema.classes, *further)))

    def follow(self, stream: Stream) -> None:
        """Take up the new classes and values of a later part of a table in memory."""
        assert stream.originals
        if len(stream.schema.classes) > len(self._labels):
            added = stream.originals.labels[len(self._labels) :]
            self._labels = self._match_labels([*self._labels, *added], stream)
            self._indices = {label: index for index, label in enumerate(self._labels)}
        super().__init__(stream.schema)

    def compile(self) -> None:
        """There is nothing to compile, and the estimator must not see a made-up row."""

    def diagnostics(self) -> list[str]:
        return self._notices

    @abstractmethod
    def _call_estimator(self, block: Block, asked: Flags) -> None: ...

    def _run(self, block: Block) -> None:
        self._run_with(block, None)

    def _run_with(self, block: Block, context: Context | None) -> None:
        """The estimator must not be asked about a row that only pads the block."""
        asked = context.query_slots >= 0 if context else np.ones(len(block.rows), bool)
        block.predictions[:] = NO_LABEL
        with blaming(lambda: f"{self._name} failed after learning {self._learned:,} rows"):
            self._call_estimator(block, asked)

    def _match_labels(self, labels: list[Any], stream: Stream) -> list[Any]:
        """The stream's labels as a trained estimator spells them, and then its other labels."""
        classes = getattr(self.estimator, "classes_", self._first_answer)
        if not (known := [] if classes is None else list(classes)):
            return labels
        if all(isinstance(label, str) for label in known):
            labels = list(stream.schema.classes)
        labels = respell(labels, known)
        new = [label for label in labels if label not in known]
        told = f"{self._name} was trained on the labels {', '.join(map(as_text, known[:5]))}"
        if new and hasattr(self.estimator, "classes_"):
            raise UserError(f"{told}, and cannot learn the stream's {new[0]!r}")
        if len(new) == len(labels):
            warn(f"{told}, and the stream has none of them")
        return labels + [label for label in known if label not in labels]

    def _ask(self, method: Callable[[Any], Any], x: Any) -> Any:
        """An estimator that has learned nothing yet may fail to answer, which is no fault."""
        if self._learned:
            return method(x)
        with suppress(Exception):
            return method(x)

    def _index(self, label: Any) -> int:
        if label in self._indices or label is None or not self._learned:
            return self._indices.get(label, NO_LABEL)
        # A trained estimator may know other classes, but their labels would be of this type.
        if isinstance(label, str) not in {isinstance(known, str) for known in self._labels}:
            raise ValueError(f"it predicted {label!r}, which is not a class")
        self._notices = [f"it predicted {label!r}, which is not a class here, and counts as wrong"]
        return NO_LABEL


class BlockAdapter(External):
    """For `test_then_train(X, y)`. Only a row whose label is late or missing needs `predict(X)`."""

    block_size = Learner.block_size

    def _call_estimator(self, block: Block, asked: Flags) -> None:
        labelled, labels = block.labels != NO_LABEL, label_array(self._labels)
        if (block.delayed or not labelled.all()) and not hasattr(self.estimator, "predict"):
            raise ValueError("labels that are late or missing need a method predict(X)")
        cuts = np.flatnonzero(np.diff(labelled) | block.delayed) + 1
        for start, stop in pairwise([0, *cuts.tolist(), len(labelled)]):
            part, answers = block.part(start, stop), None
            if asked[start] and (part.delayed or not labelled[start]):
                answers = self._ask(self.estimator.predict, part.queries.copy())
                answers = [None] * len(part.rows) if answers is None else answers
            if labelled[start]:
                own = self.estimator.test_then_train(part.rows.copy(), labels[part.labels])
                answers = own if answers is None else answers
            if len(answers := np.asarray(answers, object).ravel().tolist()) != len(part.rows):
                raise ValueError(f"it must return a label for each of its {len(part.rows)} rows")
            part.predictions[0] = self._index(answers[0])  # which may be an untrained answer
            self._learned += int(labelled[start:stop].sum())
            indices = {label: self._index(label) for label in set(answers[1:])}
            part.predictions[1:] = list(map(indices.__getitem__, answers[1:]))


class RowAdapter(External):
    """For an estimator that takes one row at a time. It is asked before each row is learned."""

    _PROBABILITIES = "predict_proba"

    def __init__(self, estimator: Any, stream: Stream) -> None:
        super().__init__(estimator, stream)
        self.has_probabilities = hasattr(estimator, self._PROBABILITIES)
        self._drifts = _drift_signal(estimator)

    @abstractmethod
    def _predict(self, row: Floats) -> Any: ...

    @abstractmethod
    def _predict_proba(self, row: Floats) -> Mapping[Any, float]: ...

    @abstractmethod
    def _learn(self, row: Floats, label: Any) -> None: ...

    def _call_estimator(self, block: Block, asked: Flags) -> None:
        for i, label in enumerate(block.labels.tolist()):
            if asked[i]:
                block.predictions[i] = self._index(self._ask(self._predict, block.queries[i]))
            if asked[i] and len(block.votes) and self.has_probabilities:
                self._vote(block.queries[i], block.votes[i])
            if label != NO_LABEL:
                self._learn(block.rows[i], self._labels[label])
                self._learned += 1
                before, self._drifts = self._drifts, _drift_signal(self.estimator)
                block.alarms[i] = self._drifts is True or (self._drifts or 0) > (before or 0)
        self.reports_alarms |= self._drifts is not None

    def _vote(self, row: Floats, votes: Floats) -> None:
        """An estimator that cannot give probabilities still gets its other scores."""
        try:
            for label, probability in (self._ask(self._predict_proba, row) or {}).items():
                if probability > 0 and label in self._indices:
                    votes[self._indices[label]] = probability
        except Exception as error:
            self.has_probabilities = False
            if not isinstance(error, NotImplementedError):
                warn(f"{self._name} gives no probabilities: {error!r}")


class ScikitAdapter(RowAdapter):
    def _predict(self, row: Floats) -> Any:
        with np.errstate(all="ignore"):  # one row has no variance
            return self.estimator.predict(self._table(row))[0]

    def _predict_proba(self, row: Floats) -> Mapping[Any, float]:
        with np.errstate(all="ignore"):
            probabilities = self.estimator.predict_proba(self._table(row))[0]
        classes = getattr(self.estimator, "classes_", None)
        classes = sorted(self._labels) if classes is None else classes
        return dict(zip(classes, probabilities, strict=True))

    def _learn(self, row: Floats, label: Any) -> None:
        knows_classes = self._learned or hasattr(self.estimator, "classes_")
        first = {} if knows_classes else {"classes": np.unique(self._labels)}
        self.estimator.partial_fit(self._table(row), [label], **first)

    def _table(self, row: Floats) -> Any:
        """An estimator that was fitted on named columns gets them by name."""
        names = getattr(self.estimator, "feature_names_in_", None)
        if names is None or not set(names) <= set(self._keys):
            return row[None]
        import pandas as pd

        return pd.DataFrame(row[None, [self._keys.index(name) for name in names]], columns=names)


class RiverAdapter(RowAdapter):
    _PROBABILITIES = "predict_proba_one"

    def __init__(self, estimator: Any, stream: Stream) -> None:
        features, originals = stream.schema.features, stream.originals
        values = originals.values if originals else [feature.values for feature in features]
        self._values = {at: own for at, own in enumerate(values) if own}
        self._keys = column_keys(stream)
        if hasattr(estimator, "_multiclass"):  # River's own, whose probabilities name its classes
            with suppress(Exception):
                self._first_answer = estimator.predict_proba_one(self._as_dict(stream.features[0]))
        is_untold = getattr(estimator, "nominal_attributes", ()) is None
        if self._values and is_untold and self._first_answer == {}:  # so it has learned nothing
            told = estimator.clone({"nominal_attributes": nominal_keys(stream)})
            # `RiverClassifier` keeps the lock and the history that are in use just now.
            kept = ("_lock", "_model") if isinstance(estimator, ThreadSafe) else ()
            vars(estimator).update({k: v for k, v in vars(told).items() if k not in kept})
        super().__init__(estimator, stream)

    def follow(self, stream: Stream) -> None:
        super().follow(stream)
        assert stream.originals
        for at, values in enumerate(stream.originals.values):
            if added := values[len(known := self._values.get(at, ())) :]:
                self._values[at] = (*known, *added)

    def _match_labels(self, labels: list[Any], stream: Stream) -> list[Any]:
        """River's binary classifiers know only True and False."""
        answer = self._first_answer or {}
        if set(map(type, answer)) != {bool} or self.estimator._multiclass:
            return super()._match_labels(labels, stream)
        if len(labels) > 2:
            raise UserError(
                f"{self._name} has two classes, and the stream has {len(labels)}; "
                "wrap it in river.multiclass.OneVsRestClassifier"
            )
        truths = respell(labels, [False, True])
        if not set(truths) <= {False, True}:
            positive = labels[label_order(label_array(labels))[-1]]
            truths = [label == positive for label in labels]
            if set(answer.values()) != {0.5}:  # it has been trained
                warn(f"{self._name} predicts True or False, and True is taken to mean {positive!r}")
        return [*map(bool, truths), *({False, True} - set(truths))]

    def _predict(self, row: Floats) -> Any:
        return self.estimator.predict_one(self._as_dict(row))

    def _predict_proba(self, row: Floats) -> Mapping[Any, float]:
        return self.estimator.predict_proba_one(self._as_dict(row))

    def _learn(self, row: Floats, label: Any) -> None:
        try:
            self.estimator.learn_one(self._as_dict(row), label)
        except TypeError as error:
            if self._values and not self._learned:
                key = self._keys[min(self._values)]
                error.args = (f"{error}; if it takes numbers only, encode or drop {key!r}",)
            raise

    def _as_dict(self, row: Floats) -> dict[Any, Any]:
        cells = row.tolist()
        for at, values in self._values.items():
            cells[at] = values[int(cells[at])]
        return dict(zip(self._keys, cells, strict=True))


def adapter_for(estimator: Any) -> type[External]:
    if hasattr(estimator, "test_then_train"):
        return BlockAdapter
    if hasattr(estimator, "learn_one") and hasattr(estimator, "predict_one"):
        return RiverAdapter
    if hasattr(estimator, "partial_fit") and hasattr(estimator, "predict"):
        return ScikitAdapter
    raise UserError(
        f"{type(estimator).__name__} has neither learn_one, partial_fit nor test_then_train; a "
        "batch classifier can be the `base` of windowing, ensemble or ca"
    )


def _drift_signal(estimator: Any) -> bool | int | None:
    """Whether the last row raised an alarm, or a number that rises with each. None if unknown."""
    if isinstance(steps := getattr(estimator, "steps", None), Mapping):  # River's pipeline
        return _drift_signal([*steps.values()][-1])
    if isinstance(flag := getattr(estimator, "drift_detected", None), bool | np.bool_):
        return bool(flag)
    if callable(count := getattr(estimator, "n_drifts_detected", None)):  # River's forest
        return count()
    # Other classes have a `drift_detector` too, but only as a template that never sees a row.
    if type(estimator).__name__ == "DriftRetrainingClassifier":
        return int(estimator.drift_detector.drift_detected)
    return None
