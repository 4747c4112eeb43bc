"""Ordinary streams on which the originals fail, and our learners, by default, do not."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from driftlab import evaluate
from driftlab.streams.readers.frames import encode_rows
from driftlab.streams.stream import Stream
from support import evaluate_learner, make, numeric_stream, predictions_of

NEIGHBOURS = ["syncstream", "knn"]
MOA = {
    **{name: {} for name in ("naive-bayes", "hoeffding-tree", "hat")},
    **{name: {"members": 4} for name in ("ozabag-adwin", "leveraging-bag", "srp")},
    "arf": {"members": 4, "threads": 2},
    "awe": {"chunk_size": 100},
}


def plane(rows=4000):
    values = np.random.default_rng(0).random((rows, 4))
    return pd.DataFrame(values, columns=[*"abcd"]).assign(label=values[:, :2].sum(axis=1) > 1)


def with_words(count, decides):
    frame, random = plane(), np.random.default_rng(1)
    codes = random.integers(count, size=len(frame))
    frame.insert(0, "town", pd.Categorical.from_codes(codes, [f"t{n}" for n in range(count)]))
    return frame.assign(label=codes % 2) if decides else frame


def accuracy(frame, name, **parameters):
    return evaluate(frame, name, parameters).scores["accuracy"]


@pytest.mark.parametrize("name", NEIGHBOURS)
@pytest.mark.parametrize("count", [3, 10, 50])
def test_a_column_of_words_that_decides(name, count):
    assert accuracy(with_words(count, decides=True), name) > 0.97


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_code_that_is_noise(name):
    assert accuracy(with_words(400, decides=False), name) > accuracy(plane(), name) - 0.015


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_the_order_of_the_values_does_not_matter(name):
    first = encode_rows(with_words(7, decides=False))
    values = first.features.copy()
    values[:, 0] = np.random.default_rng(2).permutation(7)[values[:, 0].astype(int)]
    second = Stream.of(first.schema, values, first.labels)
    np.testing.assert_array_equal(predictions_of(name, first), predictions_of(name, second))


@pytest.mark.parametrize("name", [*NEIGHBOURS, "ca"])
@pytest.mark.parametrize(
    ("wild", "rows"),
    [(-9, slice(7, None, 100)), (9999, slice(1500, 1520)), (-1e90, slice(5, 6))],
    ids=["scattered", "a burst", "early"],
)
def test_a_few_wild_values(name, wild, rows):
    frame = plane()
    frame.iloc[rows, 0], frame.iloc[rows, 2] = wild, -wild
    assert accuracy(frame, name) > accuracy(plane(), name) - 0.015


def test_a_wide_neighbourhood_does_not_outvote_good_rows():
    random = np.random.default_rng(0)
    labels = random.integers(5, size=5000)
    table = random.normal(0, 0.8, (5, 20))[labels] + random.normal(size=(5000, 20)), labels
    window = accuracy(table, "windowing")
    assert (
        accuracy(table, "ca", max_neighbours=0)
        < window - 0.2
        < window - 0.03
        < accuracy(table, "ca")
    )


def test_pasc_in_any_unit():
    frame = plane()
    tiny = frame.assign(**{name: frame[name] * 2.0**-30 for name in "abcd"})
    assert evaluate(tiny, "pasc").predictions == evaluate(frame, "pasc").predictions
    assert accuracy(tiny, "pasc", floor="absolute") < 0.6 < 0.9 < accuracy(tiny, "pasc")


def wide(rows, scale):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=rows)
    return numeric_stream(random.normal(labels[:, None], 1, (rows, 150)) * scale, labels)


@pytest.mark.parametrize("name", MOA)
@pytest.mark.parametrize("scale", [1e4, 1e-5])
def test_votes_beyond_the_range_of_floats(name, scale):
    stream = wide(1000, scale)
    default, logs, products = (
        np.mean(predictions_of(name, stream, **MOA[name], **votes) == stream.labels)
        for votes in ({}, {"log_votes": True}, {"log_votes": False})
    )
    assert default > logs - 0.03 > products


@pytest.mark.parametrize("name", MOA)
@pytest.mark.parametrize("delay", [0, 3])
def test_the_change_to_logarithms_comes_at_the_same_row_on_every_path(name, delay):
    stream = wide(250, 1e4)
    rows, labels = stream.features, stream.labels
    learner, found = make(name, stream, **MOA[name]), []
    for start, stop in pairwise([0, 10, 23, 40, 150, 250]):
        for row in range(start, stop):
            found.append(learner.predict(rows[row : row + 1])[0])
            if row >= delay:
                learner.run(rows[row - delay][None], [labels[row - delay]])
        learner = learner.widened(stream.schema)
    one_thread = {key: value for key, value in MOA[name].items() if key != "threads"}
    unbroken = evaluate_learner(make(name, stream, **one_thread), stream, delay=delay)
    np.testing.assert_array_equal(found, unbroken.predictions)
