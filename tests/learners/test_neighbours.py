import numpy as np
import pytest

from support import numeric_stream, predictions_of
from twins.syncstream import window_knn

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
    [(1, 1200, 7, "recent"), (1, 65, 40, "whole"), (5, 200, 3, "running"), (9, 4, 1, "recent")],
)
def test_the_search_is_exact(kind, k, window, features, scaling):
    random = np.random.default_rng(features)
    values = KINDS[kind](random, (1300, features))
    stream = numeric_stream(values, random.integers(50 if k == 1 else 3, size=1300))
    np.testing.assert_array_equal(
        predictions_of("knn", stream, k=k, window=window, scaling=scaling),
        window_knn(stream.features, stream.labels, k, window, scaling),
    )
