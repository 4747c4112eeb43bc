"""`retrain` against a plain scikit-learn loop."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import driftlab
from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.errors import UserError
from driftlab.comparison.methods import methods_of
from driftlab.learners.base import Context
from driftlab.model.spec import LearnerSpec
from driftlab.state import SavedState
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream
from support import evaluate_learner, make, numeric_stream

HOUR = 3600


def shops(rows=900, values=12):
    """A table whose label depends on a word, and the same as a stream."""
    random = np.random.default_rng(0)
    names = tuple(f"shop {n}" for n in random.permutation(values))
    size, shop = random.normal(size=rows), random.integers(values, size=rows)
    labels = (size + 2 * (shop % 2) + random.normal(size=rows) > 1).astype(int)
    schema = Schema((Feature("size"), Feature("shop", names)), ("no", "yes"))
    frame = pd.DataFrame({"size": size, "shop": pd.Categorical(np.array(names)[shop])})
    return frame, Stream.of(schema, np.column_stack([size, shop]), labels)


FRAME, STREAM = shops()
X, Y = STREAM.features, STREAM.labels


def encoding(**options):
    columns = make_column_transformer(
        (OneHotEncoder(**options), make_column_selector(dtype_include="category")),
        (StandardScaler(), ["size"]),
    )
    return make_pipeline(columns, LogisticRegression(C=0.5))


PIPELINE = (
    "sklearn.pipeline.make_pipeline(sklearn.compose.make_column_transformer("
    "(sklearn.preprocessing.OneHotEncoder(), ['shop']),"
    "(sklearn.preprocessing.StandardScaler(), ['size'])),"
    "sklearn.linear_model.LogisticRegression(C=0.5, solver=lbfgs))"
)


def probabilities_of(learner, stream=STREAM):
    return learner.test_then_train(stream.features, stream.labels, None, True).probabilities


@pytest.mark.parametrize(
    ("base", "plain"),
    [
        ({"base.max_iter": "7"}, HistGradientBoostingClassifier(max_iter=7)),
        ({"base": "boosting(max_iter=7)"}, HistGradientBoostingClassifier(max_iter=7)),
        ({"base": encoding()}, encoding(handle_unknown="ignore")),
        ({"base": PIPELINE}, encoding(handle_unknown="ignore")),
    ],
)
def test_refits_by_rows_agree_with_a_plain_loop(base, plain):
    learner = LearnerSpec.of("retrain,every=200,window=350", base).build(STREAM)
    found = probabilities_of(learner)
    for at in range(200, len(Y), 200):
        known = slice(max(at - 350, 0), at)
        expected = clone(plain).fit(FRAME[known], Y[known]).predict_proba(FRAME[at : at + 200])
        np.testing.assert_allclose(found[at : at + 200], expected)
    late = np.cumsum(Y[:199])
    np.testing.assert_allclose(found[1:200, 1], (late + 1) / (np.arange(1, 200) + 2))


def late_steps(seed, rows=900):
    """Times with a pause, and steps of (query, row) in which the labels come out of order."""
    random = np.random.default_rng(seed)
    times = np.cumsum(random.integers(3, size=rows) + 300 * (np.arange(rows) == 500)) * HOUR / 2
    known = times + random.integers(1, 60, rows) * HOUR
    events = sorted(
        [(t, 1, n) for n, t in enumerate(times)] + [(t, 0, n) for n, t in enumerate(known)]
    )
    steps = []
    for _, is_query, row in events:
        if is_query or not steps or steps[-1][1] >= 0:
            steps.append([-1, -1])
        steps[-1][1 - is_query] = row
    return times, np.array(steps)


def drive(learner, times, steps, cuts, slots=900):
    """The probabilities of the real queries. The learner is saved and loaded at each cut."""
    notes, found = np.zeros((slots, learner.note_size, 2)), []
    for start, stop in pairwise([0, *cuts, len(steps)]):
        asked, told = steps[start:stop].T
        places = (np.where(rows < 0, -1, rows % slots) for rows in (asked, told))
        context = Context(notes, *places, times[asked], times[told])
        labels = np.where(told < 0, NO_LABEL, Y[told])
        output = learner.test_then_train(X[told], labels, X[asked], True, context)
        found.append(output.probabilities[asked >= 0])
        learner.predict(X[:3])
        state, learner = learner.state(), type(learner)(STREAM.schema, **dict(learner.settings))
        learner.restore(SavedState(state, STREAM.schema))
    return np.concatenate(found), learner


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("window", [150, timedelta(days=4)])
def test_refits_by_time_agree_with_a_plain_loop(seed, window):
    times, steps = late_steps(seed)
    due, known, model, expected = times[0] + 72 * HOUR, [], None, {}
    for query, row in steps:
        if query >= 0 and times[query] >= due:
            used = np.array(known)
            used = (
                used[-150:] if window == 150 else used[times[used] > max(times[used]) - 96 * HOUR]
            )
            model = GaussianNB().fit(X[used], Y[used])
            while due <= times[query]:
                due += 48 * HOUR
        if query >= 0 and model:
            expected[query] = model.predict_proba(X[[query]])[0]
        known += [row] * int(row >= 0)
    for cuts in ([], sorted(np.random.default_rng(seed).integers(len(steps), size=25))):
        learner = make("retrain", STREAM, base=GaussianNB(), every="2d", first="3d", window=window)
        found = drive(learner, times, steps, cuts)[0]
        np.testing.assert_allclose(found[list(expected)], list(expected.values()))


@pytest.mark.parametrize(
    ("parameters", "fits"),
    [
        ({"every": "never"}, [1000]),
        ({"every": "never", "first": 300}, [300]),
        ({"every": 500, "first": 100}, [100, 600, 1100]),
        ({}, [1000]),
    ],
)
def test_when_it_fits(parameters, fits):
    stream = shops(1500)[1]
    result = evaluate_learner(make("retrain", stream, base="dt", **parameters), stream)
    assert result.tables["fits"]["row"].tolist() == fits


def test_the_base_gets_the_users_labels():
    stream = replace(STREAM, schema=replace(STREAM.schema, classes=("1", "0")))
    base = LogisticRegression(class_weight={1: 9})
    found = probabilities_of(make("retrain", stream, base=base, every=800), stream)
    expected = clone(base).fit(X[:800], 1 - Y[:800]).predict_proba(X[800:])
    np.testing.assert_allclose(found[800:], expected[:, ::-1])


def test_the_one_fit_waits_for_a_second_class():
    stream = numeric_stream(X, np.where(np.arange(len(Y)) < 250, 0, Y))
    found = probabilities_of(
        make("retrain", stream, base=GaussianNB(), every="never", first=100), stream
    )
    assert found[:300].min() > 0
    expected = GaussianNB().fit(X[:300], stream.labels[:300]).predict_proba(X[300:])
    np.testing.assert_allclose(found[300:], expected)


def test_boosting_takes_many_values_and_a_class_of_one_row():
    frame, stream = shops(1200, values=400)
    labels = np.where(np.arange(1200) == 5, 2, stream.labels)
    stream = Stream.of(replace(stream.schema, classes=tuple("abc")), stream.features, labels)
    base = "boosting(max_iter=3,early_stopping=true)"
    found = probabilities_of(make("retrain", stream, base=base), stream)
    names = stream.schema.features[1].values
    counts = frame["shop"][:1000].value_counts()
    common = sorted(sorted(names, key=lambda name: -counts.get(name, 0))[:255])
    frame["shop"] = frame["shop"].cat.set_categories(common)
    plain = HistGradientBoostingClassifier(max_iter=3).fit(frame[:1000], labels[:1000])
    np.testing.assert_allclose(found[1000:], plain.predict_proba(frame[1000:]))


@pytest.mark.parametrize("base", ["boosting(max_iter=5)", encoding(), "dt", "svm"], ids=range(4))
def test_a_new_class_and_value_leave_the_model_as_it_is(base):
    learner = make("retrain", STREAM, base=base, every=400)
    learner.run(X, Y)
    size, shop = STREAM.schema.features
    schema = Schema((size, replace(shop, values=(*shop.values, "a"))), ("no", "yes", "maybe"))
    wider, loaded = learner.widened(schema), type(learner)(schema, **dict(learner.settings))
    wider.run([[0, 12]], [2])
    loaded.restore(SavedState(wider.state(), schema))
    before, *after = (
        each.test_then_train(X, np.full(len(X), NO_LABEL), None, True).probabilities
        for each in (learner, wider, loaded)
    )
    for found in after:
        np.testing.assert_array_equal(found, np.pad(before, ((0, 0), (0, 1))))


def test_it_holds_only_the_rows_that_a_fit_can_use():
    learner = make("retrain", STREAM, every=10**9, window=50)
    for row in range(len(Y)):
        learner.run(X[[row]], Y[[row]])
        assert sum(len(piece.rows) for piece in learner._since) <= 100
    np.testing.assert_array_equal(learner.state()["since"]["rows"], X[-50:])
    assert "first=1000000000" in learner.diagnostics()[0]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ("every=7d", "no times"),
        ("window=1h", "no times"),
        ("every=0", "more than 0"),
        ("window=never", "neither a number of rows"),
        ("horizon=5", "unknown parameter"),
        ("base.max_itr=5", "did you mean 'max_iter'"),
        ("base=boosted", "did you mean 'boosting'"),
        ("base=sklearn.pipeline.make_pipeline(1+1)", "neither a plain value"),
        ("every=100,base.max_iter=-1", "could not be fitted on 100 rows"),
    ],
)
def test_bad_input_is_named(parameters, cause):
    with pytest.raises(UserError, match=cause):
        LearnerSpec.of(f"retrain,{parameters}").build(STREAM).run(X, Y)


@pytest.mark.filterwarnings("ignore::driftlab._utils.errors.DriftlabWarning")
def test_files_in_turn_agree_with_one_run(tmp_path):
    """The column `extra` has its first value after the save."""
    frame = FRAME.assign(
        extra=np.where(np.arange(len(Y)) < 500, np.nan, X[::-1, 0]),
        at=pd.date_range("2024-01-01", periods=len(Y), freq="h"),
        label=Y,
    )
    parameters = {"base": GaussianNB(), "every": timedelta(days=3), "window": "10d"}
    terms = {"time": "at", "delay": "30h", "probabilities": True}
    whole = driftlab.evaluate(frame, "retrain", parameters, **terms)
    driftlab.evaluate(frame[:450], "retrain", parameters, **terms).model.save(tmp_path / "m")
    model = driftlab.ScikitClassifier.load(tmp_path / "m")
    rest = driftlab.evaluate(frame[450:], model, probabilities=True)
    np.testing.assert_allclose(rest.probabilities, np.asarray(whole.probabilities)[450:])


def test_sweeps_reach_the_schedule_and_the_base():
    methods = methods_of("retrain,every=[1d,168h],base.max_iter=[5,9]")
    found = [(m.spec.arguments()["every"], m.spec.arguments()["base"]) for m in methods]
    assert sorted(found) == [(e, f"boosting(max_iter={n})") for e in ("1d", "7d") for n in (5, 9)]


@pytest.mark.parametrize("name", ["windowing", "ensemble", "ca"])
def test_a_strategy_is_judged_by_what_it_said(name):
    times, steps = late_steps(0)
    whole, learner = drive(make(name, STREAM, horizon=40, tolerance=0), times, steps, [])
    told = steps[steps[:, 1] >= 0, 1]
    said, outcomes = whole[told], learner.state()["outcomes"]
    had_model = (told >= told[:40].max() + 130)[-len(outcomes) :]
    correct = (said.argmax(axis=1) == Y[told])[-len(outcomes) :]
    np.testing.assert_array_equal(outcomes[had_model], correct[had_model])
    # Slots that are used again within a block, and cuts anywhere, change nothing.
    cut = drive(make(name, STREAM, horizon=40, tolerance=0), times, steps, [1, 333, 700], slots=170)
    np.testing.assert_array_equal(cut[0], whole)
    again = make(name, STREAM, horizon=40, tolerance=0, repredict=True)
    assert not np.array_equal(drive(again, times, steps, [])[0], whole)


def test_boosting_is_a_base_of_the_strategies():
    found = probabilities_of(make("windowing", STREAM, base="boosting(max_iter=5)", shrinks=False))
    plain = HistGradientBoostingClassifier(max_iter=5).fit(FRAME[:100], Y[:100])
    np.testing.assert_allclose(found[100:200], plain.predict_proba(FRAME[100:200]))


def test_the_last_fit_serves_while_the_base_refuses_a_row(tmp_path):
    rows, terms = np.abs(X), {"base": MultinomialNB(), "every": 100, "window": 200}
    rows[150, 0] = -1
    with pytest.warns(UserWarning, match="keeps its last fit"):
        driftlab.evaluate((rows[:350], Y[:350]), "retrain", terms).model.save(tmp_path / "m")
    model = driftlab.ScikitClassifier.load(tmp_path / "m")
    for fitted, more in ((slice(100), slice(350, 400)), (slice(200, 400), slice(400, 410))):
        expected = MultinomialNB().fit(rows[fitted], Y[fitted]).predict_proba(rows[400:])
        np.testing.assert_allclose(model.predict_proba(rows[400:]), expected)
        model.partial_fit(rows[more], Y[more])
