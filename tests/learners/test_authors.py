"""SyncStream's preset `authors`. test_originals.py compares it with the authors' program."""

import math

import numpy as np
import pytest

from driftlab import ScikitClassifier
from driftlab.learners.syncstream.series import accurate_sines
from driftlab.streams.generators import drifting
from support import SAMPLES, compiled, make, numeric_stream, predictions_of
from twins.authors import authors

AUTHORS = {"preset": "authors", "max_prototypes": 200, "chunk_size": 150}
STREAM = drifting.mixed(1500, seed=4, numeric=3, nominal=0, concepts=3, noise=0.1)


@pytest.mark.parametrize("most", [4, 30, 60, 90, 200], ids=lambda most: f"maxP {most}")
@pytest.mark.parametrize("steps", [3, 2**30], ids=["repeated rows", "distinct rows"])
def test_agrees_with_its_slow_twin(most, steps):
    """Up to maxP 66 the unchanged prototypes fit one batch; up to 133 they may cluster at once."""
    stream = numeric_stream(np.round(STREAM.features[:700] * steps / 4), STREAM.labels[:700])
    learner = make("syncstream", stream, **AUTHORS | {"max_prototypes": most})
    expected, level = authors(stream, most)
    np.testing.assert_array_equal(learner.run(stream.features, stream.labels), expected)
    state = learner.state()
    assert list(state["scores"]) == [prototype.score for prototype in level]
    np.testing.assert_allclose(
        state["prototypes"]["values"], [p.position for p in level], atol=1e-12
    )
    position_ids = [id(prototype.position) for prototype in level]
    assert list(state["homes"]) == [position_ids.index(position_id) for position_id in position_ids]


@pytest.mark.parametrize("scaling", ["whole", "recent"])
def test_blocks_detectors_and_a_save_change_no_prediction(scaling, tmp_path):
    X, y, parameters = STREAM.features, STREAM.labels, AUTHORS | {"scaling": scaling}
    whole = predictions_of("syncstream", STREAM, **parameters, detector="none")
    assert (whole == y)[100:].mean() > 0.7
    learner = make("syncstream", STREAM, **parameters, detector="stat", p_threshold=0.9)
    parts = [learner.run(X[at : at + 37], y[at : at + 37]) for at in range(0, len(y), 37)]
    np.testing.assert_array_equal(np.concatenate(parts), whole)
    assert len(learner.summaries()["concepts"]["row"])

    model = ScikitClassifier("syncstream", parameters).fit(X[:900], y[:900])
    model.save(tmp_path / "model")
    loaded = ScikitClassifier.load(tmp_path / "model")
    for each in (model, loaded):
        each.partial_fit(X[900:], y[900:])
    np.testing.assert_equal(loaded._model.learner.state(), model._model.learner.state())
    assert (model.predict_proba(X).argmax(axis=1) == model.predict(X)).all()


def test_late_labels_leave_the_same_prototypes():
    prompt, late = (make("syncstream", STREAM, **AUTHORS) for _ in range(2))
    prompt.run(STREAM.features, STREAM.labels)
    late.run(STREAM.features, STREAM.labels, ahead=STREAM.features[::-1])
    np.testing.assert_equal(late.state(), prompt.state())


def test_prototypes_are_shown_in_the_features_own_units():
    stream = numeric_stream(STREAM.features[:150] * [1, 1e3, 0] + 7, STREAM.labels[:150])
    learner = make("syncstream", stream, **AUTHORS)
    learner.run(stream.features, stream.labels)
    np.testing.assert_allclose(learner.summaries()["prototypes"]["values"], stream.features)


def test_a_level_that_never_shrinks_stays_bounded():
    """Each row comes twice and is far from the others, so every prototype's score rises."""
    rows = np.random.default_rng(0).random((1500, 30)).repeat(2, axis=0)
    stream = numeric_stream(rows, np.zeros(3000, int), classes=2)
    learner = make("syncstream", stream, preset="authors", max_prototypes=10)
    learner.run(stream.features, stream.labels)
    assert 10 < len(learner.snapshot()["prototypes"]["label"]) <= 20


def test_the_sines_are_the_c_librarys_to_the_last_digit_nearly_always():
    gaps = np.random.default_rng(0).normal(0, 0.3, 8000)
    found = np.r_[gaps, np.zeros(8)]

    @compiled
    def replace_all(values):
        for at in range(0, len(values) - 8, 8):
            accurate_sines(values, at)

    replace_all(found)
    expected = np.array(list(map(math.sin, gaps)))
    np.testing.assert_array_max_ulp(found[:-8], expected, 1)
    assert (found[:-8] == expected).mean() > 0.99


def test_the_stored_sample_resumes():
    model = ScikitClassifier.load(SAMPLES / "authors-format-2.npz")
    fresh = ScikitClassifier("syncstream", AUTHORS).fit(STREAM.features[:900], STREAM.labels[:900])
    rest = STREAM.features[900:], STREAM.labels[900:]
    np.testing.assert_array_equal(model.test_then_train(*rest), fresh.test_then_train(*rest))
