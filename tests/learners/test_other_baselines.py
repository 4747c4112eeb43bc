import numpy as np
import pytest

from driftlab.replication.reporting.results import published
from driftlab.streams.generators import drifting
from support import numeric_stream, predictions_of
from twins.baselines import Ibl, pasc


@pytest.mark.parametrize(
    ("shape", "capacity"),
    [
        ({"classes": 3, "noise": 0.02}, 300),
        ({"classes": 2, "values": 2, "noise": 0}, 5000),
        ({"classes": 6, "values": 60, "nominal": 1, "noise": 0.1}, 150),
    ],
)
def test_iblstreams_agrees_with_its_slow_twin(shape, capacity):
    stream = drifting.mixed(4000, seed=1, concepts=6, **shape)
    twin = Ibl(stream, 150, capacity)
    found = predictions_of("iblstreams", stream, initial_cases=150, capacity=capacity)
    np.testing.assert_array_equal(found, twin.predictions)
    assert twin.bulk_deletions or shape["noise"]  # the clean stream must exercise that rule


def test_iblstreams_spreads_a_bulk_deletion_as_its_slow_twin_does():
    stream = drifting.mixed(4000, seed=1, concepts=6, classes=2, values=2, noise=0)
    twin = Ibl(stream, 150, 5000, leaf=15)
    spread, oldest = (
        predictions_of("iblstreams", stream, initial_cases=150, bulk_deletion=rule)
        for rule in ("spread", "oldest")
    )
    np.testing.assert_array_equal(spread, twin.predictions)
    assert (spread != oldest).any()


def test_iblstreams_has_the_published_accuracy_on_electricity(real_stream):
    stream = real_stream("electricity")
    found = predictions_of("iblstreams", stream, bulk_deletion="spread")
    paper = published("syncstream_table1").set_index(["stream", "method"]).accuracy
    accuracy = (found == stream.labels).mean()
    assert accuracy == pytest.approx(paper["electricity", "iblstreams"], abs=0.01)


@pytest.mark.parametrize(("size", "pool_size", "threshold"), [(50, 10, 0.95), (30, 4, 0.7)])
def test_pasc_agrees_with_its_slow_twin(size, pool_size, threshold):
    stream = drifting.mixed(1500, seed=2, classes=5, concepts=4)
    found = predictions_of(
        "pasc", stream, batch_size=size, pool_size=pool_size, threshold=threshold
    )
    np.testing.assert_array_equal(found, pasc(stream, size, pool_size, threshold))


def test_pasc_takes_indicators_as_if_they_were_declared_nominal():
    declared = drifting.mixed(1500, seed=2, numeric=2, nominal=4, values=2, classes=3, concepts=4)
    plain = numeric_stream(declared.features, declared.labels)
    found = predictions_of("pasc", plain, indicators="nominal")
    np.testing.assert_array_equal(found, pasc(declared, 50, 10, 0.95))
    assert (found != predictions_of("pasc", plain)).any()


def test_pasc_takes_a_column_as_numeric_once_it_has_held_another_number():
    stream = drifting.mixed(600, seed=2, numeric=3, nominal=0)
    features = stream.features.copy()
    features[:120, 0] = features[:120, 0] > np.median(features[:, 0])
    stream = numeric_stream(features, stream.labels)
    # A pool of one learns every batch, so its history does not depend on its mistakes.
    nominal, numeric = (
        predictions_of("pasc", stream, pool_size=1, indicators=kind)
        for kind in ("nominal", "numeric")
    )
    np.testing.assert_array_equal(nominal[150:], numeric[150:])
