import lzma

import numpy as np
import pytest

from driftlab.reporting.results import published
from driftlab.streams.generators import drifting
from support import SHARED, predictions_of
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


def test_iblstreams_follows_the_original_on_electricity(real_stream):
    stream = real_stream("electricity")
    found = predictions_of("iblstreams", stream)
    paper = published("syncstream_table1").set_index(["stream", "method"]).accuracy
    accuracy = (found == stream.labels).mean()
    assert accuracy == pytest.approx(paper["electricity", "iblstreams"], abs=0.01)
    path = SHARED / "reference" / "electricity.iblstreams.txt.xz"
    if not path.is_file():
        pytest.skip("the reference predictions are not in ../shared/reference")
    # The original's first bulk deletion depends on its index structure, which we do not copy.
    with lzma.open(path) as file:
        np.testing.assert_array_equal(found[:17_445], np.loadtxt(file)[:17_445])


@pytest.mark.parametrize(("size", "pool_size", "threshold"), [(50, 10, 0.95), (30, 4, 0.7)])
def test_pasc_agrees_with_its_slow_twin(size, pool_size, threshold):
    stream = drifting.mixed(1500, seed=2, classes=5, concepts=4)
    found = predictions_of(
        "pasc", stream, batch_size=size, pool_size=pool_size, threshold=threshold
    )
    np.testing.assert_array_equal(found, pasc(stream, size, pool_size, threshold))
