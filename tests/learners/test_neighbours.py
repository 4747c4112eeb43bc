import numpy as np
import pytest

from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream
from support import numeric_stream, predictions_of
from twins.syncstream import overlap_knn, window_knn

# Data on which a float32 search alone would go wrong.
KINDS = {
    "uniform": lambda random, shape: random.random(shape),
    "ties": lambda random, shape: random.random(shape) < 0.15,
    "near ties": lambda random, shape: (random.random(shape) < 0.3) + 1e-11 * random.random(shape),
    "far from zero": lambda random, shape: 1.7e9 + random.random(shape).cumsum(axis=0),
    "heavy tails": lambda random, shape: random.standard_cauchy(shape) ** 9,
    "a collapsing range": lambda random, shape: (
        random.random(shape) * np.where(np.arange(shape[0]) < 100, 1e40, 1e-20)[:, None]
    ),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("k", "window", "features", "scaling"),
    [
        (1, 1200, 7, "recent"),
        (1, 65, 40, "whole"),
        (5, 200, 3, "running"),
        (9, 4, 1, "recent"),
        (1, 300, 4, "robust"),
    ],
)
def test_the_search_is_exact(kind, k, window, features, scaling):
    random = np.random.default_rng(features)
    values = KINDS[kind](random, (1300, features))
    stream = numeric_stream(values, random.integers(50 if k == 1 else 3, size=1300))
    np.testing.assert_array_equal(
        predictions_of("knn", stream, k=k, window=window, scaling=scaling),
        window_knn(stream.features, stream.labels, k, window, scaling),
    )


@pytest.mark.parametrize("counts", [(0, 5, 0, 2), (3, 40, 7), (0, 0, 300, 4)], ids=str)
def test_the_overlap_metric_agrees_with_the_twin(counts):
    random = np.random.default_rng(len(counts))
    values = np.transpose(
        [random.integers(n, size=700) if n else random.random(700) for n in counts]
    )
    labels = (values[:, -1] + (random.random(700) < 0.2)).astype(int) % 3
    features = tuple(
        Feature(f"x{j}", tuple(map(str, range(n))) or None) for j, n in enumerate(counts)
    )
    stream = Stream.of(Schema(features, ("a", "b", "c")), values, labels)
    expected = overlap_knn(stream.features, labels, np.flatnonzero(counts), 250)
    np.testing.assert_array_equal(predictions_of("knn", stream, window=250), expected)
