"""Streams on which a faithful learner fails. The user is told, and the remedy works."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm

from benchmarks import peer
from driftlab import evaluate
from driftlab.learners.moa import forest
from driftlab.streams.readers.frames import encode_rows
from support import make

MOA = ["naive-bayes", "hoeffding-tree", "hat", "ozabag-adwin", "awe"]


def two_clouds(rows=2000, features=3, scale=1.0):
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, rows)
    values = random.normal(2 * labels[:, None], 1, (rows, features)) * scale
    return pd.DataFrame(values).add_prefix("x").assign(label=labels)


def with_code(values, rows=2000):
    frame = two_clouds(rows)
    codes = np.random.default_rng(1).integers(0, values, rows)
    frame.insert(0, "shop", pd.Categorical([f"s{code}" for code in codes]))
    return frame


def told(frame, name, parameters=None, **options):
    with warnings.catch_warnings(record=True) as met:
        warnings.simplefilter("always")
        scores = evaluate(frame, name, parameters, warmup=len(frame) // 2, **options).scores
    return scores["accuracy"], "\n".join(str(each.message) for each in met)


def test_log_votes_are_naive_bayes():
    frame = two_clouds(200, 90, 1e4)
    frame.iloc[-1, :90] = 1e4  # between the classes
    result = evaluate(frame, "naive-bayes", {"log_votes": True})
    groups = [rows.iloc[:, :90] for _, rows in frame[:-1].groupby("label")]
    logs = [np.log(len(g)) + norm.logpdf(1e4, g.mean(), g.std()).sum() for g in groups]
    assert result.probabilities[[0, 1]].iloc[-1].tolist() == pytest.approx(softmax(logs))


@pytest.mark.parametrize("name", ["hat", "naive-bayes"])
@pytest.mark.parametrize("sentinel", [-9999, 999])
def test_one_outlier(name, sentinel):
    frame = two_clouds()
    frame.iloc[5, :3] = sentinel
    assert f"the outlier {sentinel} in row 6" in told(frame, name)[1]
    accuracy, notices = told(frame, name, missing=sentinel)
    assert accuracy > 0.85 and "outlier" not in notices


def test_a_long_tail_is_no_outlier():
    frame = two_clouds(20_000)
    frame["x0"] = np.random.default_rng(2).lognormal(0, 2, len(frame))
    assert "outlier" not in told(frame, "naive-bayes")[1]


def test_a_code_of_many_values():
    accuracy, notices = told(with_code(400), "hat")
    assert accuracy < 0.8 and "'shop' has" in notices and "--drop" in notices
    for name, options in (("hat", {"drop": "shop"}), ("naive-bayes", {})):
        accuracy, notices = told(with_code(400), name, **options)
        assert accuracy > 0.9 and not notices


def test_features_on_different_scales_in_sam_knn():
    frame = two_clouds()
    frame.insert(0, "noise", np.random.default_rng(1).random(len(frame)) * 1e5)
    accuracy, notices = told(frame, "sam-knn")
    assert accuracy < 0.6 and "'noise' spans" in notices and "scaling=robust" in notices
    accuracy, notices = told(frame, "sam-knn", {"scaling": "robust"})
    assert accuracy > 0.9 and not notices


def test_a_learner_that_guessing_would_match():
    noise = two_clouds().assign(label=np.repeat([0, 1] * 50, 20))
    assert "the previous label (0.9500)" in told(noise, "naive-bayes")[1]
    rare = two_clouds().assign(label=np.arange(2000) % 10 == 9)
    assert "no better than guessing the majority class (0.9000)" in told(rare, "naive-bayes")[1]
    assert not told(noise, "no-change")[1]


@pytest.mark.parametrize("name", MOA)
def test_many_values_are_counted_as_moa_counts_them(java, tmp_path, name):
    frame = with_code(150, 6000)
    frame.insert(0, "item", frame.shop.sample(frac=1, random_state=1).array)
    frame["label"] ^= frame.shop.cat.codes % 3 == 0
    stream = encode_rows(frame)
    theirs = peer.learn(peer.write_arff(stream, tmp_path / "codes.arff"), name)[0]
    assert (make(name, stream).run(stream.features, stream.labels) == theirs).all()


@pytest.mark.parametrize("name", ["hat", "ozabag-adwin"])
def test_a_feature_can_become_wide_between_two_days(tmp_path, name):
    frame = pd.concat([with_code(forest.MAX_DENSE_VALUES - 4, 1000), with_code(300)])
    frame["shop"] = frame.shop.astype("category")
    model, predictions = name, []
    for day in (frame[:1000], frame[1000:2000], frame[2000:]):
        result = evaluate(day, model)
        result.model.save(tmp_path / "model.npz")
        model = type(result.model).load(tmp_path / "model.npz")
        predictions += result.predictions
    assert predictions == evaluate(frame, name).predictions


def test_the_trees_hold_only_the_counts_that_they_have_seen():
    stream = encode_rows(with_code(5000, 20_000))
    learner = make("ozabag-adwin", stream)
    learner.run(stream.features, stream.labels)
    assert sum(getattr(part, "nbytes", 0) for part in learner._forest) < 100e6
