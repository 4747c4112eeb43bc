from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from river import naive_bayes
from river.stream import simulate_qa
from sklearn import metrics

import driftlab
from driftlab.evaluation.metrics import score
from driftlab.evaluation.result import Result
from support import orders

pytestmark = pytest.mark.filterwarnings("ignore::driftlab._utils.errors.DriftlabWarning")

TIMES = {"time": "at", "label_time": "known", "drop": "order", "target": "late"}


class Spy:
    def __init__(self):
        self.calls = []

    def predict_one(self, x):
        self.calls.append((x["size"], None))

    def learn_one(self, x, y):
        self.calls.append((x["size"], y))


def rivers_order(frame, delay):
    rows = [(x, x.pop("late")) for x in frame.to_dict("records")]
    return simulate_qa(rows, "at", delay)


@pytest.mark.parametrize("seed", range(6))
def test_rows_and_labels_come_in_rivers_order(seed):
    frame, spy = orders(450, seed), Spy()
    delay = timedelta(minutes=[0, 5, 90][seed // 2]) if seed % 2 else None
    terms = TIMES | ({"label_time": None, "delay": delay} if seed % 2 else {})
    driftlab.evaluate(frame, spy, **terms)
    expected = rivers_order(frame, delay if seed % 2 else lambda x, _: x["known"] - x["at"])
    assert spy.calls == [(x["size"], y) for _, x, y in expected]


def test_a_river_model_gets_the_predictions_of_simulate_qa():
    frame, model, expected = orders(500), naive_bayes.GaussianNB(), []
    for _, x, y in rivers_order(frame, lambda x, _: x["known"] - x["at"]):
        if y is None:
            expected.append(model.predict_one({"size": x["size"]}))
        else:
            model.learn_one({"size": x["size"]}, y)
    found = driftlab.evaluate(frame.drop(columns="shop"), naive_bayes.GaussianNB(), **TIMES)
    assert found.predictions == expected


@pytest.mark.parametrize("learner", ["hat", "knn", "mixture", "windowing,horizon=20"])
@pytest.mark.parametrize("seed", range(3))
def test_no_prediction_depends_on_a_label_that_was_not_yet_known(learner, seed):
    frame = orders(400, seed)
    frame.loc[:1, ["late", "known"]] = [[late, frame["at"][1]] for late in ("no", "yes")]
    row = np.random.default_rng(seed).integers(100, 300)
    unknown = (frame["known"] > frame["at"][row]) | (frame.index >= row)
    flipped = frame["late"].mask(unknown, frame["late"].map({"no": "yes", "yes": "no"}))
    own, other = (
        driftlab.evaluate(each, learner, **TIMES).probabilities.to_numpy()
        for each in (frame, frame.assign(late=flipped))
    )
    np.testing.assert_array_equal(own[: row + 1], other[: row + 1])
    assert (own[row:] != other[row:]).any()


@pytest.mark.parametrize("learner", ["syncstream", "mixture", "windowing,horizon=20"])
@pytest.mark.parametrize("terms", [{}, {"delay": "2h"}, {"delay": 30, "label_rate": 0.5}])
def test_saving_and_going_on_gives_one_unbroken_run(learner, terms, tmp_path):
    frame, terms = orders(500), TIMES | ({"label_time": None, **terms} if terms else {})
    whole = driftlab.evaluate(frame, learner, **terms)
    parts = [driftlab.evaluate(frame[:200], learner, **terms)]
    for part in (frame[200:201], frame[201:]):
        parts[-1].model.save(tmp_path / "model.npz")
        parts.append(
            driftlab.evaluate(part, driftlab.ScikitClassifier.load(tmp_path / "model.npz"))
        )
    np.testing.assert_array_equal(pd.concat(p.probabilities for p in parts), whole.probabilities)


@pytest.mark.parametrize("learner", ["hat", "mixture", "windowing,horizon=20"])
def test_a_duration_on_an_even_clock_is_a_delay_in_rows(learner):
    frame = orders(400)[["size", "shop", "late"]]
    timed = frame.assign(at=pd.date_range("2024", periods=400, freq="100ms"))
    for rows, duration in ((0, None), (6, "0.7s")):
        found = driftlab.evaluate(timed, learner, time="at", delay=duration)
        expected = driftlab.evaluate(frame, learner, delay=rows)
        assert found.probabilities.equals(expected.probabilities)
        assert found.alarms == expected.alarms
        assert found.scores | {"seconds": 0} == expected.scores | {"seconds": 0}


def test_the_baselines_get_their_labels_on_the_same_schedule(tmp_path):
    frame = orders(400)
    result = driftlab.evaluate(frame, "hat", **TIMES)
    for name, metric in (("majority", "kappa_m"), ("no-change", "kappa_t")):
        own = driftlab.evaluate(frame, name, **TIMES).scores["accuracy"]
        assert result.scores[metric] == pytest.approx((result.scores["accuracy"] - own) / (1 - own))
    known = [frame["late"][:i][frame["known"][:i] <= at] for i, at in enumerate(frame["at"])]
    shares = [((past == "yes").sum() + 1) / (len(past) + 2) for past in known]
    assert result.scores["prior_log_loss"] == pytest.approx(metrics.log_loss(frame["late"], shares))
    result._result.save(tmp_path / "run.npz")
    assert score(Result.load(tmp_path / "run.npz")) == result.scores


def test_a_label_without_a_time_is_scored_and_never_learned():
    frame, spy = orders(50), Spy()
    frame.loc[::2, "known"] = pd.NaT
    assert driftlab.evaluate(frame, spy, **TIMES).scores["scored"] == 50
    assert {size for size, label in spy.calls if label} == {*frame["size"][1::2]}


def test_curves_and_alarms_are_dated():
    frame = orders(3000)
    frame.loc[1500:, "late"] = frame["late"].map({"no": "yes", "yes": "no"})
    result = driftlab.evaluate(frame, "hat,grace_period=50", **TIMES)
    assert result.alarms
    assert result.alarm_times.tolist() == frame["at"][np.array(result.alarms) - 1].tolist()
    assert result.curve["time"].tolist() == frame["at"][result.curve["row"] - 1].tolist()
    assert result.plot().get_xlabel() == "Time"


@pytest.mark.parametrize("positive", [None, "no"])
@pytest.mark.parametrize("learner", ["naive-bayes", "knn,k=3"])
def test_the_scores_of_one_class_are_scikit_learns(learner, positive):
    frame = orders(600)
    result = driftlab.evaluate(frame, learner, warmup=50, positive=positive, **TIMES)
    assert result.positive == (positive or frame["late"].value_counts().idxmin())
    actual, given = (
        frame["late"][50:] == result.positive,
        result.probabilities[result.positive][50:],
    )
    predicted = np.array(result.predictions[50:]) == result.positive
    expected = {
        "positive_precision": metrics.precision_score(actual, predicted),
        "positive_recall": metrics.recall_score(actual, predicted),
        "positive_f1": metrics.f1_score(actual, predicted),
        "average_precision": metrics.average_precision_score(actual, given),
        "brier": metrics.brier_score_loss(actual, given),
    }
    assert {name: result.scores[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"delay": "3h"}, "needs the rows' times"),
        ({"label_time": "known"}, "needs the rows' times"),
        (TIMES | {"delay": 5}, "not both"),
        ({"delay": "soon"}, "neither a number of rows nor a duration"),
        ({"delay": timedelta(hours=-1)}, "negative"),
        ({"time": "known"}, r"row \d+ has the time .* must not fall"),
        ({"time": "at", "target": "at"}, "cannot be the label too"),
        ({"positive": "maybe"}, "unknown positive class"),
    ],
)
def test_bad_terms_are_named(terms, cause):
    with pytest.raises(ValueError, match=cause):
        driftlab.evaluate(orders(50), "hat", **terms)
