import numpy as np
import pytest

from benchmarks import peer
from driftlab.detectors import adwin
from driftlab.jit import java_random
from driftlab.streams.generators import drifting
from moa import recordings
from support import compiled, make, numeric_stream, predictions_of


@pytest.mark.parametrize("stream_name", recordings.STREAMS)
@pytest.mark.parametrize("name", peer.CLASSES)
def test_agrees_with_moas_recorded_output(recorded, name, stream_name):
    stream = recordings.generated(stream_name)
    assert recordings.checksum(stream) == recorded[f"{stream_name}/checksum"], (
        "renew the recordings"
    )
    np.testing.assert_array_equal(predictions_of(name, stream), recorded[f"{stream_name}/{name}"])


@pytest.mark.usefixtures("java")
@pytest.mark.parametrize("name", peer.CLASSES)
def test_agrees_with_moa_on_every_row_of_electricity(real_stream, tmp_path, name):
    stream = real_stream("electricity")
    expected, _ = peer.learn(peer.write_arff(stream, tmp_path / "s.arff"), name)
    np.testing.assert_array_equal(predictions_of(name, stream), expected)


@pytest.mark.usefixtures("java")
@pytest.mark.parametrize(
    "shape",
    [
        {"numeric": 0, "nominal": 5, "values": 6, "classes": 5},
        {"numeric": 3, "nominal": 3, "values": 3, "classes": 40},
        {"numeric": 2, "nominal": 2, "values": 40, "classes": 3, "concepts": 8},
    ],
    ids=["nominal", "many classes", "frequent drift"],
)
@pytest.mark.parametrize(
    ("name", "options", "parameters"),
    [
        ("hat", "", {}),
        (
            "hat",
            "-g 50 -c 0.01 -t 0.2",
            {"grace_period": 50, "split_confidence": 0.01, "tie_threshold": 0.2},
        ),
        ("ozabag-adwin", "-s 4", {"members": 4}),
        ("awe", "-n 5 -r 8 -c 333", {"members": 5, "stored": 8, "chunk_size": 333}),
    ],
    ids=["hat", "eager hat", "ozabag-adwin", "awe"],
)
def test_agrees_with_moa_on_generated_streams(tmp_path, shape, name, options, parameters):
    stream = drifting.mixed(25_000, seed=11, **shape)
    expected, _ = peer.learn(peer.write_arff(stream, tmp_path / "s.arff"), name, options)
    np.testing.assert_array_equal(predictions_of(name, stream, **parameters), expected)


@pytest.mark.usefixtures("java")
@pytest.mark.parametrize("name", peer.CLASSES)
def test_probabilities_are_moas_normalised_votes(tmp_path, name):
    stream = drifting.mixed(12_000, seed=3, classes=4)
    votes = peer.votes(peer.write_arff(stream, tmp_path / "s.arff"), name)
    votes[votes.sum(axis=1) == 0] = 1
    found = make(name, stream).test_then_train(stream.features, stream.labels, probabilities=True)
    expected, defined = votes / votes.sum(axis=1, keepdims=True), ~np.isnan(votes).any(axis=1)
    assert defined.mean() > 0.999  # MOA's weighted ensemble now and then votes NaN
    np.testing.assert_allclose(
        found.probabilities[defined], expected[defined], rtol=1e-8, atol=1e-12
    )


def test_adwin_cuts_where_moas_does(recorded):
    @compiled
    def watch(windows, values):
        return [
            (int(adwin.update(windows[0], value, adwin.DELTA)), windows[0].width)
            for value in values
        ]

    found = np.array(watch(np.zeros(1, adwin.ADWIN), recordings.coin_flips()))
    np.testing.assert_array_equal(found, recorded["adwin"])
    assert {row // 1000 for row in np.flatnonzero(found[:, 0])} == {1, 2}


def test_the_poisson_draws_are_javas():
    draw = compiled(lambda state: java_random.poisson(state, 1.0))
    state, counts = java_random.seeded(1), ""
    for _ in range(16):
        state, count = draw(state)
        counts += str(count)
    assert counts == "1100303333100102"


def test_the_adaptive_tree_recovers_from_a_flip_sooner_than_the_plain_one():
    features = np.random.default_rng(0).random((8000, 2))
    stream = numeric_stream(features, (features[:, 0] > 0.5) ^ (np.arange(8000) >= 5000))
    adaptive, plain = (
        (predictions_of(name, stream) != stream.labels)[5000:].sum()
        for name in ("hat", "hoeffding-tree")
    )
    assert adaptive < plain / 2


@pytest.mark.parametrize("name", ["hat", "ozabag-adwin", "awe"])
def test_no_node_or_observer_is_lost_or_shared(name):
    stream = recordings.generated("noisy")
    learner = make(name, stream)
    learner.run(stream.features, stream.labels)
    forest = learner._forest
    nodes = forest.nodes
    used = list(np.flatnonzero(nodes["kind"] == nodes["kind"][0]))
    heads = len(used)
    for at, index in enumerate(used):
        links = ("first_child",) if at < heads else ("first_child", "even", "odd", "alternate")
        used += [nodes[link][index] for link in links if nodes[link][index] >= 0]
    observers = [index for index in forest.observer_of[used[heads:]].ravel() if index >= 0]
    for taken, free in ((used, forest.free_nodes), (observers, forest.free_observers)):
        assert sorted([*taken, *free[1 : free[0] + 1]]) == list(range(len(free) - 1))
