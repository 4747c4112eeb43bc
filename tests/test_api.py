"""`driftlab.evaluate` on tables in memory, and all that its result holds."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import gmean
from sklearn import metrics

import driftlab
from support import readings


@pytest.fixture
def frame():
    return readings()


@pytest.mark.parametrize("name", ["hat", "syncstream", "iblstreams"])
def test_a_frame_is_read_as_its_file(frame, name, tmp_path):
    frame.to_csv(tmp_path / "s.csv")
    expected = driftlab.evaluate(tmp_path / "s.csv", name).predictions
    other_types = frame.convert_dtypes().astype({"site": "category"})
    for stream in (
        frame,
        other_types.set_index("time"),
        pd.read_csv(tmp_path / "s.csv"),
        pd.read_csv(tmp_path / "s.csv", dtype=str),
        pa.Table.from_pandas(frame),
        (frame.drop(columns="state"), frame["state"].set_axis(frame.index[::-1])),
        (frame.drop(columns=["state", "time"]).to_numpy(), frame["state"].tolist()),
    ):
        assert driftlab.evaluate(stream, name).predictions == expected
    assert (
        driftlab.evaluate(frame.iloc[:, [5, 0, 1, 2, 3, 4]], name, target="state").predictions
        == expected
    )


@pytest.mark.parametrize("labels", [[7, 3], [True, False], [1.0, 2.5], ["7", "3"], [(1, 2), "a"]])
def test_labels_keep_their_type(labels):
    result = driftlab.evaluate(pd.DataFrame({"x": [0, 1] * 3, "y": labels * 3}), "knn")
    for found in (result.predictions[2:4], result.model.predict([[0], [1]]).tolist()):
        assert [(label, type(label)) for label in found] == [
            (label, type(label)) for label in labels
        ]


def test_the_callers_frame_is_not_changed(frame):
    driftlab.evaluate(frame, "knn")
    pd.testing.assert_frame_equal(frame, readings())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("name", "parameters"), [("naive-bayes", {}), ("knn", {"k": 5})])
def test_scores_are_scikit_learns(frame, name, parameters, classes):
    frame["state"] = frame["state"].replace({"worn": "ok"} if classes == 2 else {})
    result = driftlab.evaluate(frame, name, parameters, warmup=50, delay=3)
    scored = frame["state"].notna() & (frame.index >= 50)
    actual, predicted = frame["state"][scored], pd.Series(result.predictions)[scored]
    odds, recalls = (
        result.probabilities[scored],
        metrics.recall_score(actual, predicted, average=None),
    )
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted),
        "g_mean": gmean(recalls),
        "log_loss": metrics.log_loss(actual, odds),
        "auc": metrics.roc_auc_score(
            actual, odds if classes > 2 else odds["ok"], multi_class="ovr"
        ),
    }
    assert {name: result.scores[name] for name in expected} == pytest.approx(expected)
    np.testing.assert_allclose(result.class_recall, recalls)
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(actual, predicted))


def test_curve_alarms_and_repr_of_a_concept_that_flips():
    x = np.random.default_rng(0).random((6000, 2))
    y = (x[:, 0] > 0.5) ^ (np.arange(6000) >= 3000)
    result, late = (driftlab.evaluate((x, y), "hat", delay=delay) for delay in (0, 40))
    right = pd.Series(result.predictions) == y
    np.testing.assert_allclose(result.curve["accuracy"], right.groupby(right.index // 100).mean())
    assert list(result.curve["row"]) == list(range(100, 6001, 100))
    assert 3000 < result.alarms[0] < 3100
    assert late.alarms == [row + 40 for row in result.alarms]
    assert len(repr(result)) < 120
    assert pickle.loads(pickle.dumps(result)).alarms == result.alarms

    axes = driftlab.evaluate((x, y), "knn").plot(result.plot())
    lines = {line.get_label(): line for line in axes.lines}
    assert list(lines) == ["the previous label", "hat", "alarms of hat", "knn"]
    assert list(lines["alarms of hat"].get_xdata()) == result.alarms


def test_a_label_rate_hides_a_seeded_share_and_scores_all_rows():
    rows = 3000
    x, y = np.arange(rows)[:, None] * 1.0, np.arange(rows) % 900
    result = driftlab.evaluate((x, y), "no-change", label_rate=0.2)
    assert result.scores["scored"] == rows
    assert np.count_nonzero(pd.Series(result.predictions).diff().dropna()) == pytest.approx(
        600, abs=60
    )
    assert driftlab.evaluate((x, y), "no-change", label_rate=0.2).predictions == result.predictions
    runs = driftlab.evaluate((x, y // 9), "no-change", label_rate=0.2).scores
    assert runs["accuracy"] == runs["no_change_accuracy"] < 0.7


def test_prototypes_and_concepts_are_in_the_datas_own_units(frame):
    frame = frame.rename(columns={"load": "score"}).dropna()
    parameters = {"max_prototypes": 100, "chunk_size": 200, "concept_interval": 400}
    model = driftlab.evaluate(frame, "syncstream", parameters).model
    for table in (model.prototypes_, model.concepts_):
        assert table["heat"].between(frame["heat"].min(), frame["heat"].max()).all()
        assert set(table["site"]) <= set(frame["site"])
        assert set(table["label"]) <= set(frame["state"])
    newest = model.prototypes_.iloc[-1]
    assert (newest["heat"], newest["score"]) == tuple(frame.iloc[-1][["heat", "score"]])
    assert (newest["newest_row"], newest["score_"]) == (len(frame), 1)
    assert set(model.concepts_["row"]) >= {400, 800}
    assert not hasattr(driftlab.evaluate(frame, "hat").model, "prototypes_")


def test_the_estimator_fits_words_and_gaps_as_evaluate_does(frame):
    x, y = frame.drop(columns="state"), frame["state"]
    result, model = driftlab.evaluate(frame, "hat"), driftlab.ScikitClassifier("hat")
    assert model.test_then_train(x, y).tolist() == result.predictions
    np.testing.assert_array_equal(
        model.predict_proba(x), result.model.predict_proba(x.iloc[:, ::-1])
    )
    assert list(model.classes_) == ["broken", "ok", "worn"]
    assert model.predict(x[:2].assign(site="elsewhere")).shape == (2,)
    assert "spare" in model.fit(x, y).partial_fit(x[:1], ["spare"]).classes_


def test_an_estimator_takes_a_later_gap_and_keeps_its_coded_columns(frame):
    codes = frame.dropna().assign(site=lambda f: f["site"].factorize()[0])
    x, y = codes[["heat", "site"]], codes["state"]
    model, other = (driftlab.ScikitClassifier("naive-bayes", nominal={1: 3}) for _ in "ab")
    driftlab.evaluate((x, y), other)
    gap = x[:2].assign(heat=[x["heat"].iloc[0], None])
    expected = other.predict_proba(gap.ffill())
    np.testing.assert_allclose(model.fit(x, y).predict_proba(gap), expected)


@pytest.mark.parametrize(
    ("stream", "options", "cause"),
    [
        (readings(), {"target": "stat"}, "did you mean 'state'"),
        (readings(), {"target": "heat"}, "continuous"),
        (readings(), {"label_rate": 10}, "from 0 to 1"),
        (readings(), {"warmup": 5000}, "none of the"),
        (readings().assign(heat=np.inf), {}, "row 1, column 'heat'"),
        (readings()[:0], {}, "no labelled rows"),
        (pd.DataFrame(), {}, "no columns"),
        (pd.DataFrame({"x": [[1], [2]], "y": [0, 1]}), {}, "a list"),
        (([[1], [2]], [0]), {}, "as many labels"),
        (([1, 2], [0, 1]), {}, "two dimensions"),
        (([[1], [2]], None), {}, "y is None"),
        (5, {}, "expected a file"),
    ],
)
def test_mistakes_are_named(stream, options, cause):
    with pytest.raises(ValueError, match=cause):
        driftlab.evaluate(stream, "knn", **options)
