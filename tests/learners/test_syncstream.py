import pickle

import numpy as np
import pytest

from driftlab.learners.syncstream.synchronisation import cluster
from driftlab.replication.reporting.results import published
from driftlab.streams.generators import drifting
from driftlab.streams.stream import Stream
from support import evaluate_learner, make, numeric_stream, predictions_of
from twins import syncstream as twin

SMALL = {"max_prototypes": 100, "chunk_size": 150, "concept_interval": 600}


@pytest.mark.parametrize(
    "parameters",
    [
        {"preset": "released"},
        {"preset": "released", "detector": "stat"},
        {"preset": "printed"},
        {"preset": "printed", "detector": "stat"},
        {"preset": "printed", "detector": "none", "max_prototypes": 20},
        {"preset": "printed", "detector": "stat", "alarm_sample": "earlier"},
        {"preset": "adaptive"},
        {
            "preset": "adaptive",
            "scaling": "running",
            "unchanged": "drop",
            "undetermined": "compare",
        },
        {"preset": "adaptive", "batch_size": 1, "max_prototypes": 33},
    ],
    ids=str,
)
def test_agrees_with_its_slow_twin(parameters):
    base = drifting.mixed(2400, seed=3, numeric=9, nominal=0, concepts=4, noise=0.15)
    # Ranges that grow and shrink make the scaling matter.
    swell = 1 + 0.9 * np.sin(np.arange(2400)[:, None] / 400 + np.arange(9))
    stream = numeric_stream(base.features * swell, base.labels)
    learner = make("syncstream", stream, **SMALL | parameters)
    outcome = evaluate_learner(learner, stream, snapshots=[2400])
    predictions, chunks, concepts, level = twin.syncstream(
        stream.features, stream.labels, learner.settings
    )

    np.testing.assert_array_equal(outcome.predictions, predictions)
    measures, alarms = zip(*chunks, strict=True)
    np.testing.assert_allclose(outcome.tables["chunks"]["measure"], measures, rtol=1e-6)
    assert tuple(outcome.tables["chunks"]["alarm"]) == alarms
    assert any(alarms) or learner.settings.detector == "none" or "released" in parameters.values()
    stored = outcome.tables["concepts"]
    assert list(stored["row"]) == [row for row, concept in concepts.items() for _ in concept]
    expected = [prototype.values for concept in concepts.values() for prototype in concept]
    np.testing.assert_allclose(stored["values"], expected, atol=1e-9)
    held = outcome.tables["prototypes"]
    assert list(held["score"]) == [prototype.score for prototype in level]
    np.testing.assert_allclose(
        held["values"].ravel(), np.ravel([p.values for p in level]), atol=1e-9
    )


def test_ties_go_to_the_oldest_as_in_the_twin():
    random = np.random.default_rng(0)
    stream = numeric_stream(random.random((1500, 12)) < 0.2, random.integers(2, size=1500))
    learner = make("syncstream", stream, **SMALL, unchanged="drop", detector="none")
    expected = twin.syncstream(stream.features, stream.labels, learner.settings)[0]
    np.testing.assert_array_equal(learner.run(stream.features, stream.labels), expected)


@pytest.mark.parametrize("seed", range(20))
def test_clustering_agrees_with_the_twin_and_keeps_classes_apart(seed):
    random = np.random.default_rng(seed)
    count, features = random.integers(1, 70), random.integers(1, 20)
    values = random.random((count, features)) * random.choice([0.1, 1, 5])  # 5 exceeds pi/2
    values[:, random.random(features) < 0.2] = 0.3
    labels, scale = random.integers(3, size=count, dtype=np.int32), random.uniform(0.5, 2, features)
    expected, expected_leaders = twin.synchronise(values, labels, scale, 6)
    leaders = cluster(values, labels, scale, 6, 10)
    np.testing.assert_allclose(values, expected, atol=1e-10)
    np.testing.assert_array_equal(leaders, expected_leaders)
    np.testing.assert_array_equal(labels[leaders], labels)


def test_an_outlier_does_not_blur_the_other_points():
    values = np.array([[1e30], [0.25], [0.5], [0.25]])
    assert list(cluster(values, np.zeros(4, np.int32), np.ones(1), 6, 0)) == [0, 1, 2, 1]


def test_one_step_of_eq_4_by_hand():
    values = np.array([[0.0], [0.2], [0.1]])
    cluster(values, np.array([0, 0, 1], np.int32), np.ones(1), 6, 1)
    # The reach is 0.5 / 3: the outer two are not neighbours, and the third is of another class.
    assert list(values.ravel()) == [0, 0.2, 0.1]
    values = np.array([[0.0], [0.2]])
    cluster(values, np.zeros(2, np.int32), np.ones(1), 6, 1)
    np.testing.assert_allclose(values.ravel(), [np.sin(0.2) / 2, 0.2 - np.sin(0.2) / 2])


@pytest.mark.parametrize("preset", ["adaptive", "printed"])
def test_the_tree_is_bounded_and_the_learner_does_not_grow(preset):
    stream = drifting.sudden(60_000, seed=1, noise=0.1)
    learner = make("syncstream", stream, preset=preset, max_concepts=3, **SMALL)
    sizes = []
    for start in range(0, len(stream), 3000):
        learner.run(stream.features[start : start + 3000], stream.labels[start : start + 3000])
        held = learner.snapshot()
        assert len(held["prototypes"]["label"]) < 100
        assert len(held["held_concepts"]["stored_at"]) == 3
        sizes.append(len(pickle.dumps(learner)))
    assert max(sizes[10:]) < 1.1 * min(sizes[:10])


def test_adaptive_never_looks_ahead_and_released_does():
    stream = drifting.mixed(3000, seed=1)
    changed = stream.features.copy()
    changed[2000:, 0] *= 50
    other = Stream.of(stream.schema, changed, stream.labels)

    def same_opening(preset):
        first, second = (predictions_of("syncstream", s, preset=preset) for s in (stream, other))
        return np.array_equal(first[:2000], second[:2000])

    assert same_opening("adaptive")
    assert not same_opening("released")


def test_units_do_not_matter():
    stream = drifting.mixed(3000, seed=2, nominal=0)
    rescaled = numeric_stream(stream.features * [2.0**-30, 1, 2.0**40], stream.labels)
    np.testing.assert_array_equal(
        predictions_of("syncstream", stream), predictions_of("syncstream", rescaled)
    )


def test_one_huge_value_does_no_lasting_harm():
    stream = drifting.mixed(6000, seed=2, nominal=0, concepts=1)
    features = stream.features.copy()
    features[1500, 0] = 1e99
    hit = predictions_of("syncstream", numeric_stream(features, stream.labels))
    clean = predictions_of("syncstream", stream)
    assert (hit == stream.labels)[3000:].mean() > (clean == stream.labels)[3000:].mean() - 0.01


@pytest.mark.parametrize("name", ["spam", "electricity", "covtype"])
def test_accuracy_on_the_real_streams(real_stream, name):
    stream = real_stream(name)

    def accuracy(learner, **parameters):
        return (predictions_of(learner, stream, **parameters) == stream.labels)[500:].mean()

    program = accuracy("syncstream", preset="authors")
    assert accuracy("syncstream", preset="released") == pytest.approx(program, abs=0.01)
    paper = published("syncstream_table1").set_index(["stream", "method"]).accuracy
    assert accuracy("syncstream") >= max(paper[name, "syncstream-pca"], accuracy("no-change"))
