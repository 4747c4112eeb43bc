"""Other people's classifiers as learners: River's, and scikit-learn's that have `partial_fit`."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats
from driftlab._utils.errors import UserError, warn
from driftlab.learners.base import Block, Learner
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema
from driftlab.streams.spelling import as_text


@dataclass(frozen=True)
class Terms:
    """What a model is given for the stream's columns, nominal values and classes."""

    keys: Sequence[Any]
    values: Mapping[int, Sequence[Any]]  # by feature; any other enters as a number
    labels: Sequence[Any]  # after the stream's come those that only the model knows


class Foreign(Learner):
    """It raises an alarm whenever the model's `drift_detected` is true after a row."""

    block_size = 200
    _PROBABILITIES: str

    def __init__(self, model: Any, schema: Schema, terms: Terms, trained: bool = False) -> None:
        further = map(as_text, terms.labels[len(schema.classes) :])
        super().__init__(replace(schema, classes=(*schema.classes, *further)))
        self.model, self.terms, self._trained, self._learned = model, terms, trained, 0
        self.has_probabilities = hasattr(model, self._PROBABILITIES)
        self._indices = {label: index for index, label in enumerate(terms.labels)}

    @abstractmethod
    def guess(self, row: Floats) -> Any: ...

    @abstractmethod
    def odds(self, row: Floats) -> Mapping[Any, float]: ...

    @abstractmethod
    def _learn(self, row: Floats, label: Any) -> None: ...

    def state(self) -> State:
        raise UserError("only driftlab's own learners can be saved")

    def restore(self, saved: SavedState) -> None:
        raise UserError("only driftlab's own learners can be loaded")

    def compile(self) -> None:
        """There is nothing to compile, and the model is not to see a made-up row."""

    def _run(self, block: Block) -> None:
        try:
            for i, label in enumerate(block.labels.tolist()):
                ready = self._trained or self._learned
                block.predictions[i] = self._index(self.guess(block.queries[i]) if ready else None)
                if ready and len(block.votes) and self.has_probabilities:
                    self._vote(block.queries[i], block.votes[i])
                if label != NO_LABEL:
                    self._learn(block.rows[i], self.terms.labels[label])
                    self._learned += 1
                    block.alarms[i] = getattr(self.model, "drift_detected", None) in (True,)
        except Exception as error:
            raise UserError(
                f"{type(self.model).__name__} failed after learning {self._learned:,} rows: "
                f"{type(error).__name__}: {error}"
            ) from error

    def _index(self, label: Any) -> int:
        if label is None:
            return NO_LABEL
        if label not in self._indices:
            raise ValueError(f"it predicted {label!r}, which is not a class")
        return self._indices[label]

    def _vote(self, row: Floats, votes: Floats) -> None:
        """A model that cannot give probabilities still gets its other scores."""
        try:
            for label, share in self.odds(row).items():
                if share > 0:
                    votes[self._indices[label]] = share
        except Exception as error:
            self.has_probabilities = False
            if not isinstance(error, NotImplementedError):
                warn(f"{type(self.model).__name__} gives no probabilities: {error!r}")


class Incremental(Foreign):
    _PROBABILITIES = "predict_proba"

    def guess(self, row: Floats) -> Any:
        with np.errstate(all="ignore"):  # one row has no variance
            return self.model.predict(self._table(row))[0]

    def odds(self, row: Floats) -> Mapping[Any, float]:
        with np.errstate(all="ignore"):
            shares = self.model.predict_proba(self._table(row))[0]
        classes = getattr(self.model, "classes_", None)
        return dict(
            zip(sorted(self.terms.labels) if classes is None else classes, shares, strict=True)
        )

    def _learn(self, row: Floats, label: Any) -> None:
        told = self._learned or (self._trained and hasattr(self.model, "classes_"))
        first = {} if told else {"classes": np.unique(self.terms.labels)}
        self.model.partial_fit(self._table(row), [label], **first)

    def _table(self, row: Floats) -> Any:
        """A model that was fitted on named columns gets them by name."""
        names, keys = getattr(self.model, "feature_names_in_", None), list(self.terms.keys)
        if names is None or not set(names) <= set(keys):
            return row[None]
        import pandas as pd

        return pd.DataFrame(row[None, [keys.index(name) for name in names]], columns=names)


class RiverLike(Foreign):
    _PROBABILITIES = "predict_proba_one"

    def guess(self, row: Floats) -> Any:
        return self.model.predict_one(self._named(row))

    def odds(self, row: Floats) -> Mapping[Any, float]:
        return self.model.predict_proba_one(self._named(row))

    def _learn(self, row: Floats, label: Any) -> None:
        self.model.learn_one(self._named(row), label)

    def _named(self, row: Floats) -> dict[Any, Any]:
        cells = row.tolist()
        for at, values in self.terms.values.items():
            cells[at] = values[int(cells[at])]
        return dict(zip(self.terms.keys, cells, strict=True))


def foreign_class(model: Any) -> type[Foreign]:
    if hasattr(model, "learn_one") and hasattr(model, "predict_one"):
        return RiverLike
    if hasattr(model, "partial_fit") and hasattr(model, "predict"):
        return Incremental
    raise UserError(
        f"{type(model).__name__} has neither learn_one nor partial_fit; a batch classifier can be "
        "the `base` of windowing, ensemble or ca"
    )
