"""Other people's classifiers as learners: River's, and scikit-learn's that have `partial_fit`."""

import inspect
from abc import abstractmethod
from ast import literal_eval
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from driftlab.arrays import NO_LABEL, Floats, Labels
from driftlab.errors import UserError, unknown
from driftlab.importing import imported
from driftlab.learners.base import Learner
from driftlab.streams.schema import Schema

_SEEDS = ("seed", "random_state")


def checked_parameters(path: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The constructor's arguments. Text is read as a literal where it is one, and a seed is set."""
    accepted = inspect.signature(_maker(path)).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    arguments = {name: 1 for name in _SEEDS if name in accepted and accepted[name].default is None}
    for name, value in parameters.items():
        if name not in accepted and not takes_any:
            raise unknown("parameter", name, accepted)
        arguments[name] = value
        if isinstance(value, str):
            with suppress(ValueError, SyntaxError):
                arguments[name] = literal_eval({"true": "True", "false": "False"}.get(value, value))
    return arguments


def foreign_learner(path: str, schema: Schema, parameters: Mapping[str, Any]) -> Learner:
    arguments = checked_parameters(path, parameters)
    nominal = [key for key, f in zip(_keys(schema), schema.features, strict=True) if f.values]
    if nominal and "nominal_attributes" in inspect.signature(_maker(path)).parameters:
        arguments.setdefault("nominal_attributes", nominal)  # as River's trees are told
    try:
        model = _maker(path)(**arguments)
    except Exception as error:
        raise UserError(f"{path} could not be made: {type(error).__name__}: {error}") from error
    return wrap(model, schema)


def wrap(model: Any, schema: Schema) -> Learner:
    if hasattr(model, "learn_one") and hasattr(model, "predict_one"):
        return _River(model, schema)
    if hasattr(model, "partial_fit") and hasattr(model, "predict"):
        return _Incremental(model, schema)
    raise UserError(
        f"{type(model).__name__} has neither learn_one nor partial_fit; a batch classifier can be "
        "the `base` of windowing, ensemble or ca"
    )


def _maker(path: str) -> Any:
    found = imported(path)
    if not callable(found):
        raise UserError(f"{path} is not a class, nor a function that makes a classifier")
    return found


def _keys(schema: Schema) -> list[str]:
    names = [feature.name for feature in schema.features]
    return names if len(set(names)) == len(names) else list(map(str, range(len(names))))


class _Foreign(Learner):
    """A nominal value enters as its index, since most models refuse text."""

    rows_at_once = 200

    def __init__(self, model: Any, schema: Schema) -> None:
        super().__init__(schema)
        self._model, self._learned = model, 0

    @abstractmethod
    def _predict(self, row: Floats) -> Any: ...

    @abstractmethod
    def _learn(self, row: Floats, label: int) -> None: ...

    def _run(
        self, rows: Floats, labels: Labels, queries: Floats, delayed: bool, predictions: Labels
    ) -> None:
        try:
            for i, label in enumerate(labels.tolist()):
                guess = self._predict(queries[i]) if self._learned else None
                if guess is not None and guess not in range(len(self.schema.classes)):
                    raise ValueError(f"it predicted {guess!r}, which is not a class")
                predictions[i] = NO_LABEL if guess is None else guess
                if label != NO_LABEL:
                    self._learn(rows[i], label)
                    self._learned += 1
        except Exception as error:
            raise UserError(
                f"{type(self._model).__name__} failed after learning {self._learned:,} rows: "
                f"{type(error).__name__}: {error}"
            ) from error


class _Incremental(_Foreign):
    def _predict(self, row: Floats) -> Any:
        with np.errstate(all="ignore"):  # one row has no variance
            return self._model.predict(row[None])[0]

    def _learn(self, row: Floats, label: int) -> None:
        first = {} if self._learned else {"classes": np.arange(len(self.schema.classes))}
        self._model.partial_fit(row[None], [label], **first)


class _River(_Foreign):
    def __init__(self, model: Any, schema: Schema) -> None:
        super().__init__(model, schema)
        self._keys = _keys(schema)

    def _predict(self, row: Floats) -> Any:
        return self._model.predict_one(self._named(row))

    def _learn(self, row: Floats, label: int) -> None:
        self._model.learn_one(self._named(row), label)

    def _named(self, row: Floats) -> dict[str, Any]:
        return dict(zip(self._keys, row.tolist(), strict=True))
