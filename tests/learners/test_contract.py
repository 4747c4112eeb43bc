"""What every registered learner promises."""

import pickle
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.errors import UserError
from driftlab.learners.registry import LEARNERS
from driftlab.streams.generators import drifting
from driftlab.streams.schema import Schema
from support import evaluate_learner, make, numeric_stream, predictions_of, small

STREAM = drifting.mixed(2600, seed=5)
X, Y = STREAM.features, STREAM.labels

CASES = [(name, small(name)) for name in LEARNERS] + [
    ("syncstream", {"preset": "printed", "detector": "stat", "chunk_size": 200}),
    ("hat", {"variant": "2012", "grace_period": 20, "tie_threshold": 0.5}),
    ("iblstreams", {"initial_cases": 60, "capacity": 200}),
    ("ca", {"base": "svm", "lifetime": 300}),
    ("ensemble", {"base": "anfis", "refit": "chunk", "chunk_size": 400, "members": 3}),
    ("arf", {"members": 3, "threads": 2}),
    ("knn", {"k": 4, "window": 70}),
    ("sam-knn", {"capacity": 200, "scaling": "robust"}),
    ("reset", {"base": "hoeffding-tree", "base.grace_period": 30, "detector": "kswin"}),
    ("reset", {"base": "knn", "detector": "rddm"}),
    ("reset", {"detector": "sign-test"}),
]

pytestmark = pytest.mark.parametrize(("name", "parameters"), CASES, ids=map(str, CASES))


@pytest.fixture
def new(name, parameters):
    return lambda: make(name, STREAM, **parameters)


@pytest.fixture
def unbroken(new):
    return new().run(X, Y)


def test_a_second_learner_repeats_the_first(new, unbroken):
    np.testing.assert_array_equal(new().run(X, Y), unbroken)
    assert NO_LABEL <= unbroken.min() <= unbroken.max() < 3


def test_before_training_there_is_no_prediction_or_the_first_class(new):
    assert set(new().predict(X[:5])) == {new().untrained_prediction}


def test_blocks_and_reloads_agree(new, unbroken):
    learner, found = new(), []
    cuts = [0, 0, 1, 499, 1000, 1001, *np.random.default_rng(0).integers(2600, size=12), 2600]
    for start, stop in pairwise(sorted(cuts)):
        found.append(learner.run(X[start:stop], Y[start:stop]))
        learner = pickle.loads(
            pickle.dumps(learner.widened(learner.schema) if stop % 2 else learner)
        )
    np.testing.assert_array_equal(np.concatenate(found), unbroken)


def test_a_state_gives_the_same_probabilities_and_alarms(new):
    whole, first = new().test_then_train(X, Y, probabilities=True), new()
    first.run(X[:1234], Y[:1234])
    rest = first.widened(STREAM.schema).test_then_train(X[1234:], Y[1234:], probabilities=True)
    for found, expected in zip(rest, whole, strict=True):
        np.testing.assert_array_equal(found, None if expected is None else expected[1234:])


def test_probabilities_sum_to_one_and_favour_the_prediction(new, unbroken):
    predictions, probabilities, _ = new().test_then_train(X, Y, probabilities=True)
    np.testing.assert_array_equal(predictions, unbroken)
    assert (probabilities is not None) == new().has_probabilities
    if probabilities is not None:
        assert probabilities.min() >= 0
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        np.testing.assert_array_equal(probabilities.argmax(axis=1), np.maximum(predictions, 0))


def test_the_trait_says_whether_features_are_ignored(new, unbroken):
    assert new().ignores_features == np.array_equal(new().run(X[::-1], Y), unbroken)


def test_room_for_a_class_and_a_value_can_be_made_later(new):
    features, labels = X.copy(), Y.copy()
    features[:1300, 3], labels[:1300] = X[:1300, 3] % 3, Y[:1300] % 2
    early, whole, described = new(), new(), list(STREAM.schema.features)
    described[3] = replace(described[3], values=described[3].values[:3])
    early = type(early)(Schema(tuple(described), STREAM.schema.classes[:2]), **dict(early.settings))
    early.run(features[:1300], labels[:1300])
    found = early.widened(STREAM.schema).run(features[1300:], labels[1300:])
    agreement = (found == whole.run(features, labels)[1300:]).mean()
    assert 2 in found or early.ignores_features
    assert agreement > 0.7 if early.uses_class_count else agreement == 1


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0, 1, 700])
def test_predicting_and_learning_row_by_row_agrees_with_the_compiled_loop(new, delay):
    """Each row is predicted before its label is given, so no label can reach its own row."""
    learner, found = new(), []
    for row in range(len(X)):
        found.append(learner.predict(X[row : row + 1])[0])
        if row >= delay:
            learner.run(X[row - delay][None], [Y[row - delay]])
    compiled = evaluate_learner(new(), STREAM, delay=delay).predictions
    if delay and learner.uses_past_predictions:  # `predict` leaves no trace for it to learn from
        assert np.mean(found == compiled) > 0.75
    else:
        np.testing.assert_array_equal(found, compiled)


def test_rows_without_labels_change_nothing(new, unbroken):
    random = np.random.default_rng(1)
    places = np.sort(random.integers(len(X), size=400))
    strangers = X[random.integers(len(X), size=400)] * [9, 9, 9, 1, 1]
    labels = np.insert(Y, places, NO_LABEL)
    found = new().run(np.insert(X, places, strangers, axis=0), labels)
    np.testing.assert_array_equal(found[labels != NO_LABEL], unbroken)


def test_the_callers_arrays_are_neither_kept_nor_changed(new, unbroken):
    learner, found = new(), []
    for start in range(0, len(X), 650):
        rows, labels = X[start : start + 650].copy(), Y[start : start + 650].copy()
        found.append(learner.run(rows, labels))
        np.testing.assert_array_equal(rows, X[start : start + 650])
        rows[:], labels[:] = 0, 0
    np.testing.assert_array_equal(np.concatenate(found), unbroken)


def test_identical_rows_have_defined_predictions(name, parameters):
    found = predictions_of(name, numeric_stream(np.ones_like(X), Y % 2), **parameters)
    assert set(found[1000:]) <= {0, 1}


def test_a_stream_of_one_class(name, parameters):
    found = predictions_of(name, numeric_stream(X, np.full(len(X), 2)), **parameters)
    if parameters.get("preset") == "printed":  # an alarm leaves it nothing for the next row
        found = np.delete(found, np.s_[:: parameters["chunk_size"]])
    # After a chunk of one class all of MOA's weights are 0, and it falls back on the first class.
    assert set(found[1000:]) == {0 if name == "awe" else 2}


def test_a_late_class_is_learned_beside_a_constant_column(name, parameters):
    features = np.column_stack([X[:, :3], np.ones(len(X))])
    labels = np.where(np.arange(len(Y)) < 800, Y % 2, np.minimum(2 * Y, 2))
    found = predictions_of(name, numeric_stream(features, labels), **parameters)
    assert 2 not in found[:801]
    assert 2 in found[801:]


def test_bad_input_is_refused(new):
    for rows, labels in [
        (X[:5, :2], Y[:5]),
        (X[:5], Y[:4]),
        (X[:1], [3]),
        (X[:1] * np.nan, [0]),
        (X[:1] + 9, [0]),
    ]:
        with pytest.raises(UserError):
            new().run(rows, labels)
