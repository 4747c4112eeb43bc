"""An iterable gives what the same rows give in one table."""

import io

import numpy as np
import pandas as pd
import pytest
from river import datasets, linear_model, naive_bayes, tree
from sklearn.naive_bayes import GaussianNB

import driftlab
from driftlab import api
from driftlab.streams.readers import iterables
from support import orders

pytestmark = pytest.mark.filterwarnings("ignore::driftlab._utils.errors.DriftlabWarning")

FRAME = orders(450)
FRAME["size"] = FRAME["size"].round(4).mask(FRAME.index // 100 == 2)  # in a whole part
PLAIN = FRAME[["size", "shop", "late"]]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(iterables, "PART_ROWS", 100)


def pairs(frame):
    for row in frame.to_dict("records"):
        label = row.pop("late")
        yield {key: cell for key, cell in row.items() if cell == cell}, label


def chunks(frame):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)), chunksize=35)


def assert_same(ours, whole):
    assert (ours.predictions, ours.alarms) == (whole.predictions, whole.alarms)
    np.testing.assert_equal(ours.scores | {"seconds": 0}, whole.scores | {"seconds": 0})
    pd.testing.assert_frame_equal(ours.probabilities, whole.probabilities)
    pd.testing.assert_frame_equal(ours.curve, whole.curve)


@pytest.mark.parametrize("give", [pairs, chunks, lambda frame: list(pairs(frame))])
@pytest.mark.parametrize(
    ("learner", "terms"),
    [
        ("hat", {"drop": ["order", "at", "known"], "warmup": 150, "positive": "no"}),
        ("mixture", {"time": "at", "label_time": "known", "id": "order"}),
        ("river.naive_bayes.GaussianNB", {"time": "at", "delay": "3h", "drop": "shop"}),
        ("river.tree.HoeffdingTreeClassifier", {"delay": 120, "label_rate": 0.7}),
    ],
)
def test_parts_give_the_result_of_one_table(give, learner, terms):
    assert_same(*(driftlab.evaluate(rows, learner, **terms) for rows in (give(FRAME), FRAME)))


def test_a_river_data_set_gets_the_predictions_of_rivers_own_loop():
    model, wanted = linear_model.LogisticRegression(), []
    for x, y in datasets.Phishing():
        wanted.append(model.predict_one(x))
        model.learn_one(x, y)
    result = driftlab.evaluate(datasets.Phishing(), linear_model.LogisticRegression())
    assert result.predictions == wanted


def test_an_external_model_meets_new_classes_and_values_and_learns_the_last_rows():
    frame = PLAIN.fillna(0.5).assign(shop=lambda f: f["shop"].mask(f.index % 400 > 250, "east"))
    frame["late"] = (frame["late"] == "yes") + 5 * (frame["shop"] == "east")
    models = [tree.HoeffdingTreeClassifier(grace_period=20) for _ in range(2)]
    given = zip((pairs(frame), frame), models, strict=True)
    ours, whole = (driftlab.evaluate(rows, model, delay=7, positive=5) for rows, model in given)
    assert ours.predictions == whole.predictions
    pd.testing.assert_frame_equal(ours.probabilities[8:], whole.probabilities[8:])
    assert 5 in ours.predictions
    assert models[0].summary == models[1].summary
    assert models[0].summary["total_observed_weight"] == len(frame)
    with pytest.raises(ValueError, match="cannot learn the stream's"):
        driftlab.evaluate(pairs(frame.drop(columns="shop")), GaussianNB())


def test_a_binary_model_may_meet_its_second_class_late():
    rows = [({"x": at % 7}, int(at > 150 and at % 7 > 2)) for at in range(300)]
    given = rows, tuple(map(list, zip(*rows, strict=True)))
    assert_same(*(driftlab.evaluate(each, linear_model.LogisticRegression()) for each in given))


def test_sequences_may_be_used_again_and_labels_may_be_missing():
    X = np.random.default_rng(0).random((250, 3))
    y = [None if at % 7 == 0 else int(row[0] > 0.5) for at, row in enumerate(X)]

    def reusing(buffer):
        for buffer[:], label in zip(X, y, strict=True):
            yield buffer, label

    result = driftlab.evaluate(reusing(np.zeros(3)), "knn")
    assert result.predictions == driftlab.evaluate((X, y), "knn").predictions
    assert {type(each) for each in result.predictions[5:]} == {int}


def test_too_many_probabilities_are_not_kept(monkeypatch):
    monkeypatch.setattr(api, "_MAX_PROBABILITIES", 500)
    assert driftlab.evaluate(pairs(PLAIN), "hat").probabilities is None
    assert len(driftlab.evaluate(pairs(PLAIN), "hat", probabilities=True).probabilities) == 450


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (({"size": "big", "at": FRAME["at"][330]}, "no"), "row 331, column 'size'"),
        (({"size": 1, "at": FRAME["at"][0]}, "no"), "row 331 has the time"),
        (([1, 2], "no"), "row 331 has a sequence of 2"),
        ((1, 2, 3), "row 331 is not a pair"),
        (({"size": 1}, {"late": True}), "row 331 is not a pair"),
    ],
)
def test_an_error_names_the_row_of_the_whole_stream(item, cause):
    items = list(pairs(FRAME[["at", "size", "late"]]))
    items[330] = item
    with pytest.raises(ValueError, match=cause):
        driftlab.evaluate(iter(items), naive_bayes.GaussianNB(), time="at")


def test_a_spent_iterator_and_too_long_a_warm_up_are_errors():
    with pytest.raises(ValueError, match="none of the 450 rows"):
        driftlab.evaluate(rows := pairs(PLAIN), "majority", warmup=450)
    with pytest.raises(ValueError, match="only once"):
        driftlab.evaluate(rows, "majority")


def test_compare_takes_an_iterable():
    table = driftlab.compare({"pairs": pairs(PLAIN), "table": PLAIN}, ["hat"]).table
    assert table.loc["pairs"].tolist() == table.loc["table"].tolist()
