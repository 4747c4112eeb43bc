"""Other people's models in `evaluate`. The reference is always the model run by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB

import driftlab
from driftlab.streams.generators import drifting
from support import PROJECT, numeric_stream, write_csv

STREAM = drifting.mixed(1200, 1, nominal=0)


@pytest.fixture
def river():
    return pytest.importorskip("river.api")


@pytest.fixture
def frame():
    """`fault` follows from `size`, and `kind` from `colour`. The first fault is 1."""
    random = np.random.default_rng(0)
    size, colour = np.r_[0.9, random.random(599)], random.choice(["red", "green", "blue"], 600)
    kind = np.where(colour == "green", "leaf", "petal")
    return pd.DataFrame({"size": size, "colour": colour, "kind": kind, "fault": 1 * (size > 0.5)})


@pytest.fixture
def file(tmp_path):
    def saved(frame):
        frame.to_csv(tmp_path / "s.csv", index=False)
        return tmp_path / "s.csv"

    return saved


def by_hand(model, frame):
    found = []
    for x, y in zip(frame.iloc[:, :-1].to_dict("records"), frame.iloc[:, -1].tolist(), strict=True):
        found.append(model.predict_one(x))
        model.learn_one(x, y)
    return found


def test_a_scikit_learn_classifier_gets_its_labels_late(tmp_path):
    stream = numeric_stream(STREAM.features[:150], np.arange(150) % 2)
    x, y, model, expected = (
        stream.features,
        stream.labels,
        SGDClassifier(random_state=1),
        [None] * 3,
    )
    for row in range(147):
        expected.append(str(model.partial_fit(x[[row]], y[[row]], [0, 1]).predict(x[[row + 3]])[0]))
    path = write_csv(stream, tmp_path / "s.csv")
    for learner in ("sklearn.linear_model.SGDClassifier", SGDClassifier(random_state=1)):
        assert driftlab.evaluate(path, learner, delay=2).predictions == expected


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("spell", [int, float, bool, str])
def test_a_trained_estimator_keeps_its_labels_and_its_columns(frame, file, spell):
    frame = frame[:150].copy()
    frame["other"] = frame["size"].to_numpy()[::-1]
    x, y = frame[["other", "size"]], frame["fault"].map(spell)
    for stream in (file(frame[["size", "other", "fault"]].assign(fault=y)), (x, y)):
        model = GaussianNB().fit(x, y)
        result = driftlab.evaluate(stream, model)
        assert result.scores["accuracy"] > 0.95
        assert result.predictions[0] is not None
        assert result.scores["auc"] > 0.99
        assert result.model is model
        assert model.score(x, y) > 0.95


def test_a_trained_model_may_know_more_classes_but_not_fewer_than_it_can_learn(frame):
    x, y = frame[["size"]].to_numpy(), (3 * frame["size"]).astype(int)
    result = driftlab.evaluate((x, y.clip(0, 1)), GaussianNB().fit(x, y))
    assert set(result.predictions) == {0, 1, 2} == set(result.probabilities)
    with pytest.raises(ValueError, match="trained on the labels 0, 1, and cannot learn"):
        driftlab.evaluate((x, y), GaussianNB().fit(x, y.clip(0, 1)))


@pytest.mark.parametrize("spell", [int, str])
def test_a_trained_river_model_goes_on_as_river_would(river, frame, file, spell):
    frame = frame[["size", "colour", "fault"]].assign(fault=frame["fault"].map(spell))
    ours, theirs = (river.tree.HoeffdingAdaptiveTreeClassifier(seed=1) for _ in "ab")
    by_hand(ours, frame), by_hand(theirs, frame)
    expected = by_hand(theirs, frame)
    assert driftlab.evaluate(file(frame), ours).predictions == list(map(str, expected))
    with pytest.warns(UserWarning, match="has none of them"):
        driftlab.evaluate(frame.assign(fault=frame["fault"].map(lambda y: spell(int(y) + 5))), ours)


def test_river_gets_words_as_an_object_and_by_import_path(river, frame, file):
    frame = frame[["size", "colour", "kind"]]
    tree = river.tree.HoeffdingTreeClassifier
    for learner in (tree(), "river.tree.HoeffdingTreeClassifier"):
        result = driftlab.evaluate(file(frame), learner)
        assert result.predictions == by_hand(tree(nominal_attributes=["colour"]), frame)
        assert result.model.predict_one({"size": 1, "colour": "green"}) == "leaf"
    words = river.compose.SelectType(str) | river.preprocessing.OneHotEncoder() | tree()
    expected = by_hand(words.clone(), frame)
    assert driftlab.evaluate(file(frame), words).predictions == expected
    forest = driftlab.evaluate(frame, "river.forest.ARFClassifier", {"n_models": "2"})
    assert forest.predictions == by_hand(forest.model.clone(), frame)


def test_a_river_model_that_refuses_words_is_told_which_column_has_them(river, frame):
    with pytest.raises(ValueError, match="encode or drop 'colour'"):
        driftlab.evaluate(frame[["size", "colour", "fault"]], "river.naive_bayes.GaussianNB")


def test_a_binary_river_model_takes_any_two_labels_and_refuses_three(river, frame):
    model = river.preprocessing.StandardScaler() | river.linear_model.LogisticRegression()
    x = frame[["size"]]
    for y in (frame["fault"], frame["fault"] + 1, frame["fault"].map({0: "ok", 1: "broken"})):
        assert driftlab.evaluate((x, y), model.clone()).scores["accuracy"] > 0.9
    for learner in (model.clone(), "river.linear_model.LogisticRegression"):
        with pytest.raises(ValueError, match="has two classes, and the stream has 3"):
            driftlab.evaluate((x, frame["colour"]), learner)
    by_hand(model, frame[["size", "fault"]])
    assert driftlab.evaluate((x, frame["fault"]), model).scores["accuracy"] > 0.95
    with pytest.warns(UserWarning, match="True is taken to mean 'yes'"):
        driftlab.evaluate((x, frame["fault"].map({0: "no", 1: "yes"})), model)


class Logging:
    """Cannot answer before it has learned, and keeps all that it is given."""

    def __init__(self):
        self.calls = []

    def predict_one(self, x):
        self.calls.append(x)
        return self.calls[-2][1]

    def learn_one(self, x, y):
        self.calls.append((x, y))


def test_a_model_is_asked_once_before_each_row_and_gets_real_labels_and_values(frame, file):
    frame = frame[["colour", "size", "fault"]].assign(
        size=lambda f: f["size"].round(3), fault=lambda f: 5 * f["fault"]
    )
    rows = zip(frame.iloc[:, :2].to_dict("records"), frame["fault"], strict=True)
    expected = [call for x, y in rows for call in (x, (x, y))]
    for stream in (frame, file(frame)):
        for learner in (Logging(), "test_external:Logging"):
            result = driftlab.evaluate(stream, learner)
            assert result.model.calls == expected
            assert (result.predictions[0], result.alarms) == (None, None)


class Constant:
    def __init__(self, answer):
        self.answer = answer

    def predict_one(self, x):
        return self.answer

    def learn_one(self, x, y):
        pass


def test_an_answer_that_is_no_label_is_named(frame):
    with pytest.raises(ValueError, match="it predicted 0, which is not a class"):
        driftlab.evaluate(frame[["size", "kind"]], Constant(0))
    with pytest.warns(UserWarning, match="it predicted 'root', which is not a class here"):
        assert driftlab.evaluate(frame[["size", "kind"]], Constant("root")).scores["accuracy"] == 0


def test_a_model_that_wraps_one_of_ours_predicts_as_the_bare_learner(river):
    class Wrapping:
        def __init__(self):
            inner = driftlab.RiverClassifier("naive-bayes")
            self.learn_one, self.predict_one = inner.learn_one, inner.predict_one

    recipe = "agrawal,rows=3000,concepts=[3]"
    bare = driftlab.evaluate(recipe, "naive-bayes").predictions
    wrapped = driftlab.evaluate(recipe, Wrapping()).predictions
    # It cannot know the declared order of classes and values, which matters until all are seen.
    assert wrapped[100:] == bare[100:]


def test_rivers_alarms_are_reported_where_they_can_be_had(river):
    x = np.random.default_rng(0).random((2000, 2))
    flip = x, (x[:, 0] > 0.5) ^ (np.arange(2000) >= 1000)
    tree, forest = river.tree.HoeffdingTreeClassifier(), river.forest.ARFClassifier(2, seed=1)
    scaled = river.preprocessing.StandardScaler() | driftlab.RiverClassifier("hat")
    for model in (scaled, forest, river.drift.DriftRetrainingClassifier(tree.clone())):
        assert any(1000 < row < 1300 for row in driftlab.evaluate(flip, model).alarms)
    assert len(driftlab.evaluate(flip, forest.clone()).alarms) <= forest.n_drifts_detected()
    for model in (tree, river.tree.HoeffdingAdaptiveTreeClassifier(), GaussianNB()):
        result = driftlab.evaluate((x[:50], flip[1][:50]), model)
        assert result.alarms is None
        assert "alarms=not reported" in repr(result)


class Previous:
    """The previous label, for whole blocks."""

    def __init__(self):
        self.latest, self.sizes = None, []

    def test_then_train(self, X, y):
        answers, self.latest = [self.latest, *y[:-1]], y[-1]
        self.sizes.append(len(X))
        return answers


class PreviousWithPredict(Previous):
    def predict(self, X):
        return [self.latest] * len(X)


@pytest.mark.parametrize(
    "protocol", [{}, {"delay": 3}, {"label_rate": 0.5}, {"delay": 700, "label_rate": 0.5}]
)
def test_a_block_learner_agrees_with_ours(frame, protocol):
    frame = frame[["size", "kind"]]
    expected = driftlab.evaluate(frame, "no-change", **protocol).predictions
    assert driftlab.evaluate(frame, PreviousWithPredict(), **protocol).predictions == expected
    if protocol:
        with pytest.raises(ValueError, match=r"need a method predict\(X\)"):
            driftlab.evaluate(frame, Previous(), **protocol)
    else:
        result = driftlab.evaluate(frame, Previous())
        assert (result.predictions, min(result.model.sizes) > 100) == (expected, True)


def test_a_block_learner_must_answer_every_row(frame):
    class Silent:
        def test_then_train(self, X, y):
            pass

    with pytest.raises(ValueError, match="must return a label for each"):
        driftlab.evaluate(frame[["size", "kind"]], Silent())


@pytest.mark.slow
def test_the_documented_learners(tmp_path, monkeypatch):
    page = (PROJECT / "docs/your-experiments.md").read_text()
    (tmp_path / "fast.py").write_text(page.split("```python\n")[1].split("```")[0])
    page = (PROJECT / "docs/studies.md").read_text()
    (tmp_path / "slow.py").write_text(page.split("```python\n")[1].split("```")[0])
    monkeypatch.syspath_prepend(tmp_path)
    fast, slow = (driftlab.evaluate("sea,rows=500", f"{m}:NearestMean") for m in ("fast", "slow"))
    assert fast.predictions[1:] == slow.predictions[1:]
    # LED has words. Its many ties fall by rounding, so only the scores are compared.
    fast, slow = (driftlab.evaluate("led,rows=3000", f"{m}:NearestMean") for m in ("fast", "slow"))
    assert slow.scores["accuracy"] == pytest.approx(fast.scores["accuracy"], abs=0.01)


class Remembering:
    """Takes any labels and values, and raises an alarm whenever it has to change its mind."""

    def __init__(self):
        self.answers, self.drift_detected = {}, False

    def predict_one(self, x):
        return self.answers.get(x["colour"])

    def learn_one(self, x, y):
        self.drift_detected = self.answers.get(x["colour"], y) != y
        self.answers[x["colour"]] = y


def test_a_users_object_gets_real_values_and_can_raise_alarms():
    colours, labels = ["red", "blue"] * 5, list("ababababcb")
    model = Remembering()
    result = driftlab.evaluate(pd.DataFrame({"colour": colours, "y": labels}), model)
    assert model.answers == {"red": "c", "blue": "b"}
    assert (result.alarms, result.probabilities) == ([9], None)
    again = driftlab.evaluate(pd.DataFrame({"colour": ["blue", "red"], "y": ["b", "c"]}), model)
    assert again.predictions == ["b", "c"]
