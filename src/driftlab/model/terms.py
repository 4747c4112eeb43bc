"""Choosing the terms in which someone else's model is given a stream.

A model gets the stream's real labels and values wherever it can take them. Whether it can is found
in a rehearsal on a copy. A user's own class is promised indices, and keeps them where it matters.
"""

import warnings
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from driftlab._utils.errors import UserError, warn
from driftlab.model.external import Foreign, RiverLike, Terms, foreign_class
from driftlab.streams.spelling import as_text, label_array, label_order, respelt, typed
from driftlab.streams.stream import Stream

_LIBRARIES = ("river", "sklearn", "driftlab")
_REHEARSAL_ROWS = 100


def column_keys(stream: Stream) -> list[Any]:
    names = [feature.name for feature in stream.schema.features]
    keys = list(stream.originals.keys) if stream.originals else names
    return keys if len(set(keys)) == len(keys) else list(map(str, range(len(keys))))


def nominal_keys(stream: Stream) -> list[Any]:
    pairs = zip(column_keys(stream), stream.schema.features, strict=True)
    return [key for key, feature in pairs if feature.values]


def wrap(model: Any, stream: Stream, by_path: bool = False) -> Foreign:
    kind, schema, name = foreign_class(model), stream.schema, type(model).__name__
    indices = Terms(column_keys(stream), {}, range(len(schema.classes)))
    from_library = type(model).__module__.partition(".")[0] in _LIBRARIES
    if by_path and not from_library:
        return kind(model, schema, indices)

    rehearsal, real = _Rehearsal(model, stream), _real_terms(stream, kind is RiverLike)
    answers = rehearsal.first_answers([real, indices])
    guesses, odds = answers or ([], [{}])
    known = np.asarray(getattr(model, "classes_", ()), object).tolist()
    known = list(dict.fromkeys([*known, *odds[0], *guesses])) if guesses else known
    # An untrained class of the user's may answer with a constant.
    trained = bool(known) if from_library else len(set(guesses)) > 1
    takes_real = from_library or bool(set(known) & set(respelt(real.labels, known)))
    if _is_binary(model, known):
        trained = any(share != 0.5 for each in odds for share in each.values())
        real = replace(real, labels=_truth_values(name, list(real.labels), trained))
    elif takes_real:
        real = replace(real, labels=_with_known(model, stream, list(real.labels), known))
    if from_library and real.values and answers and not trained:
        _declare_nominal(model, nominal_keys(stream))

    choices = [real, replace(real, values={})] if real.values else [real]
    results = [(terms, rehearsal.predictions(terms, trained)) for terms in choices]
    working = [(terms, result) for terms, result in results if result]
    promised = rehearsal.predictions(indices)
    if takes_real and (working or trained or (from_library and not promised)):
        terms = working[0][0] if working else real
        if from_library and real.values and not terms.values:
            warn(f"{name} refuses words, so it gets their indices, which it takes for quantities")
        return kind(model, schema, terms, trained)
    for terms, result in working:
        if promised in (result, None):
            return kind(model, schema, terms)
    if results[0][1]:
        warn(
            f"{name} predicts otherwise from the real labels and values than from their indices, "
            "and is given the indices; train it on a few rows first to change that"
        )
    return kind(model, schema, indices)


class _Rehearsal:
    """Tries copies of a model on the first rows, and on the first row of each class."""

    def __init__(self, model: Any, stream: Stream) -> None:
        firsts = np.unique(stream.labels, return_index=True)[1]
        chosen = np.union1d(np.arange(min(len(stream), _REHEARSAL_ROWS)), firsts)
        self._rows, self._labels = stream.features[chosen], stream.labels[chosen]
        self._model, self._schema = model, stream.schema

    def first_answers(
        self, choices: list[Terms]
    ) -> tuple[list[Any], list[dict[Any, float]]] | None:
        """What the model predicts as it is, and its probabilities. None if it fails."""
        model = self._model
        with suppress(Exception):  # one that cannot be copied can still be asked
            model = deepcopy(model)
        for terms in choices:
            learner = foreign_class(model)(model, self._schema, terms)
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                guesses = [guess for guess in map(learner.guess, self._rows) if guess is not None]
                with suppress(Exception):
                    return guesses, [dict(learner.odds(row)) for row in self._rows]
                return guesses, [{}]
        return None

    def predictions(self, terms: Terms, trained: bool = False) -> list[int] | None:
        """None if the model fails."""
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            copy = foreign_class(self._model)(deepcopy(self._model), self._schema, terms, trained)
            return copy.run(self._rows, self._labels).tolist()
        return None


def _real_terms(stream: Stream, with_values: bool) -> Terms:
    schema, originals = stream.schema, stream.originals
    values = originals.values if originals else [f.values or () for f in schema.features]
    nominal = {at: own for at, own in enumerate(values) if own and with_values}
    labels = originals.labels if originals else typed(schema.classes)
    return Terms(column_keys(stream), nominal, labels)


def _declare_nominal(model: Any, keys: list[Any]) -> None:
    """River's trees refuse words unless they were told of them when they were made.

    This makes the model anew, so it must be known to have learned nothing.
    """
    if getattr(model, "nominal_attributes", keys) is None:
        vars(model).update(vars(model.clone({"nominal_attributes": keys})))


def _is_binary(model: Any, known: list[Any]) -> bool:
    truths = bool(known) and all(isinstance(label, bool | np.bool_) for label in known)
    return truths and not getattr(model, "_multiclass", True)


def _truth_values(name: str, labels: list[Any], trained: bool) -> list[bool]:
    if len(labels) > 2:
        raise UserError(
            f"{name} has two classes, and the stream has {len(labels)}; "
            "wrap it in river.multiclass.OneVsRestClassifier"
        )
    truths = respelt(labels, [False, True])
    if not set(truths) <= {False, True}:
        positive = labels[label_order(label_array(labels))[-1]]
        truths = [label == positive for label in labels]
        if trained:
            warn(f"{name} predicts True or False, and True is taken to mean {positive!r}")
    return [*map(bool, truths), *({False, True} - set(truths))]


def _with_known(model: Any, stream: Stream, labels: list[Any], known: list[Any]) -> list[Any]:
    """The stream's labels as the model spells them, and then its others."""
    if known and all(isinstance(label, str) for label in known):
        labels = list(stream.schema.classes)
    labels = respelt(labels, known)
    new = [label for label in labels if label not in known]
    told = f"{type(model).__name__} was trained on the labels {', '.join(map(as_text, known[:5]))}"
    if new and hasattr(model, "classes_") and known:
        raise UserError(f"{told}, and cannot learn the stream's {new[0]!r}")
    if known and len(new) == len(labels):
        warn(f"{told}, and the stream has none of them")
    return labels + [label for label in known if label not in labels]
