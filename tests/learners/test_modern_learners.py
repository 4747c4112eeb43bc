"""The random forest, random patches, leveraging bagging and SAM-kNN, against the real MOA."""

import numpy as np
import pytest

from driftlab._utils.errors import UserError
from driftlab.streams.generators import drifting
from driftlab.streams.stream import Stream
from moa.recordings import MODERN, MODERN_STREAMS, moas_predictions
from support import make, numeric_stream, predictions_of


@pytest.mark.parametrize("stream_name", MODERN_STREAMS)
@pytest.mark.parametrize("name", MODERN)
def test_agrees_with_moas_recorded_output(recorded, name, stream_name):
    found = predictions_of(name, drifting.mixed(**MODERN_STREAMS[stream_name]), **MODERN[name][1])
    np.testing.assert_array_equal(found, recorded[f"modern/{stream_name}/{name}"])


@pytest.mark.usefixtures("java")
@pytest.mark.parametrize("name", MODERN)
def test_agrees_with_moa_on_every_row_of_electricity(real_stream, name):
    stream, (options, parameters) = real_stream("electricity"), MODERN[name]
    expected = moas_predictions(name, stream, options)
    np.testing.assert_array_equal(predictions_of(name, stream, **parameters), expected)


@pytest.mark.usefixtures("java")
@pytest.mark.parametrize("name", MODERN)
def test_agrees_with_moa_on_a_generated_stream(name):
    stream = drifting.mixed(8000, seed=11, nominal=3, values=6, classes=12, concepts=6)
    expected = moas_predictions(name, stream, MODERN[name][0])
    np.testing.assert_array_equal(predictions_of(name, stream, **MODERN[name][1]), expected)


@pytest.mark.parametrize("threads", [2, 3, 99])
def test_threads_change_nothing(threads):
    stream = drifting.mixed(3000, seed=2)
    one, several = (
        make("arf", stream, members=7, threads=count).test_then_train(
            stream.features, stream.labels, probabilities=True
        )
        for count in (1, threads)
    )
    assert one.alarms.any()
    np.testing.assert_equal(several, one)


@pytest.mark.parametrize("name", MODERN)
def test_the_seed_matters(name):
    stream = drifting.mixed(3000, seed=2, concepts=1, noise=0.3)
    first, second = (predictions_of(name, stream, seed=n, **MODERN[name][1]) for n in (1, 2))
    assert (first != second).any()


def test_a_memory_too_small_for_the_classes_is_refused():
    with pytest.raises(UserError, match="capacity of 150"):
        make("sam-knn", drifting.mixed(10, 1, classes=50), capacity=100)


def test_sparse_counts_get_the_distances_of_any_other_rows():
    random = np.random.default_rng(0)
    counts = random.poisson(0.15, (1500, 40)).astype(float)
    labels = (counts[:, :20].sum(axis=1) > counts[:, 20:].sum(axis=1)) ^ (np.arange(1500) > 900)
    # Scaling by a power of two changes no rounding, and 2**20 disables the sparse fast path.
    sparse, dense = (
        predictions_of("sam-knn", numeric_stream(counts * scale, labels), capacity=300)
        for scale in (1, 2**20)
    )
    np.testing.assert_array_equal(sparse, dense)


@pytest.mark.usefixtures("java")
def test_estimates_change_nothing_on_features_of_many_scales():
    stream = drifting.mixed(3000, seed=3, numeric=30, nominal=1, classes=5)
    features = stream.features.copy()
    numeric = np.flatnonzero(np.array(stream.schema.value_counts) == 0)
    features[:, numeric[:6]] = features[:, numeric[:6]].round()  # ties, and no variance at first
    features[:, numeric[6:]] *= 10.0 ** np.linspace(-9, 9, 24)
    stream = Stream.of(stream.schema, features, stream.labels)
    expected = moas_predictions("arf", stream, MODERN["arf"][0])
    np.testing.assert_array_equal(predictions_of("arf", stream, **MODERN["arf"][1]), expected)
