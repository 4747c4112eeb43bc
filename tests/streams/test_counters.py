"""A counter or a clock is left out, and a feature that only resembles one is not."""

import numpy as np
import pandas as pd
import pytest

import driftlab as api
from dialects import arff

RANDOM = np.random.default_rng(0)
ROW = np.arange(400)

COUNTERS = {
    "from 100": ("n", ROW + 100),
    "newest first": ("n", 900 - ROW),
    "with rows taken out": ("n", RANDOM.integers(1, 4, 400).cumsum()),
    "with gaps": ("n", np.where(ROW % 7, ROW, np.nan)),
    "even ticks with ties": ("n", ROW // 3 * 60),
    "Unix time": ("n", 1.7e12 + RANDOM.exponential(9e4, 400).cumsum().round(-5)),
    "a named clock": ("Time (s)", RANDOM.random(400).cumsum()),
    "shuffled ids": ("userId", RANDOM.permutation(400)),
    "a shuffled index": ("index", RANDOM.permutation(400)),
}
FEATURES = {
    "a short table": ("n", ROW[:15]),
    "sorted ages": ("age", np.sort(RANDOM.integers(18, 80, 400))),
    "sorted incomes": ("income", np.sort(RANDOM.choice(200_000, 400, replace=False))),
    "sorted fractions": ("x", np.linspace(0, 1, 400)),
    "a grid": ("x", ROW // 20),
    "a step": ("day", ROW // 100),
    "one day's hours": ("hour", ROW[:24]),
    "one morning's minutes": ("minute_of_day", ROW),
    "sorted response times": ("response_time", np.sort(RANDOM.random(400))),
    "a constant": ("time", 0 * ROW),
    "a shop's id": ("shop_id", RANDOM.integers(50, size=400)),
    "a price index": ("price index", RANDOM.permutation(400)),
    "the second of the day": ("time", np.arange(87_000) % 86_400),
}


def table(name, cells):
    noise = np.random.default_rng(1).random(len(cells))
    return pd.DataFrame({"a": noise, name: cells, "y": np.where(noise > 0.5, "up", "down")})


def features(data, **options):
    return api.evaluate(data, "majority", **options).model.n_features_in_


@pytest.mark.parametrize("case", COUNTERS)
def test_a_counter_is_left_out_unless_it_is_asked_for(read, case):
    frame, name = table(*COUNTERS[case]), COUNTERS[case][0]
    lines = frame.to_json(orient="records", lines=True)
    for content in (frame.to_csv(index=False), frame.to_parquet(), lines):
        read(content)
        assert list(read.kinds) == ["a"]
        assert f"{name!r} is an id or a clock, and is left out; --numeric" in read.notices
        read(None, numeric=name)
        assert list(read.kinds) == ["a", name]
    assert (features(frame), features(frame, numeric=name)) == (1, 2)


@pytest.mark.parametrize("case", FEATURES)
def test_a_feature_stays(read, case):
    read(table(*FEATURES[case]).to_csv(index=False))
    assert len(read.kinds) == 2


def test_the_last_feature_stays(read):
    read(table("x", ROW).assign(id=ROW)[["x", "id", "y"]].to_csv(index=False))
    assert list(read.kinds) == ["x"]


def test_what_is_declared_stays(read):
    frame = table("id", ROW)
    read(arff(frame, 0))
    assert (len(read.kinds), read.notices) == (2, "")
    assert features((frame[["a", "id"]].to_numpy(), frame.y)) == 2
    coded = api.ScikitClassifier("knn", nominal={2: 3})
    assert coded.fit(frame[["a", "id"]].assign(c=ROW % 3), frame.y).n_features_in_ == 3


@pytest.mark.filterwarnings("error:.*new to the model")
def test_in_a_later_table_the_counter_is_neither_new_nor_the_label():
    frame = table("id", ROW)
    model = api.ScikitClassifier("knn").fit(frame[["a", "id"]], frame.y.to_numpy())
    result = api.evaluate(frame[["a", "id"]][:3], model)
    assert (result.scores["scored"], result.predictions) == (0, frame.y[:3].tolist())


def test_a_column_that_the_model_left_out_cannot_be_asked_for_later():
    model = api.evaluate(table("n", ROW), "knn").model
    with pytest.raises(ValueError, match="learned without the column 'n'"):
        api.evaluate(table("n", ROW % 24), model, numeric="n")
