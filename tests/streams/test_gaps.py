"""What becomes of a gap, in one table and across several."""

import numpy as np
import pandas as pd
import pytest

import driftlab as api
from driftlab.model import archive, relearning

RANDOM = np.random.default_rng(0)
SIZES, WORDS = RANDOM.random(300), RANDOM.choice(["red", "blue", "grey"], 300)
LABELS = np.where((SIZES > 0.5) ^ (WORDS == "red"), "up", "down")


def column(read, cells, **options):
    return [row[0] for row in read("a,y\n" + "".join(f"{c},x\n" for c in cells), **options)[0]]


@pytest.mark.parametrize("gaps", [1, 30_000, 400_000])
def test_a_gap_before_the_first_number_takes_that_number(read, gaps):
    assert column(read, [""] * gaps + [1016, "NA", 1020]) == [1016] * (gaps + 2) + [1020]
    assert read.stream.schema.features[0].bounds == (1016, 1020)


@pytest.mark.parametrize("gaps", [1, 30_000])
def test_among_words_a_gap_is_a_value_and_na_is_another(read, gaps):
    found = column(read, ["NA"] * gaps + ["", "EU", "?", "NA", "null"])
    assert found == [0] * gaps + [1, 2, 1, 0, 3]
    assert read.kinds["a"] == ("NA", "", "EU", "null")
    assert "a gap is a value of its own: 2" in read.notices
    assert column(read, ["EU", "", "NA", "?"], missing="NA") == [0, 1, 1, 2]


def test_a_column_that_starts_empty_and_then_has_dates_is_left_out(read):
    read("a,t,y\n" + "1,,x\n" * 30_000 + "2,2024-01-01,y\n")
    assert list(read.kinds) == ["a"]


def test_a_late_dash_among_numbers_is_a_gap(read):
    assert column(read, [1.5] * 2000 + ["-"])[-1] == 1.5


def test_a_gap_comes_after_the_declared_values(read):
    header = "@relation r\n@attribute a {u,v}\n@attribute y {x}\n@data\n"
    assert read(header + "?,x\nv,x\n{}\n<null>,x\n")[0] == [[2], [1], [0], [2]]
    assert read.kinds["a"] == ("u", "v", "")


def test_the_label_na_is_a_class_among_codes(read):
    assert read("a,y\n1,EU\n2,NA\n3,\n4,AS\n")[1] == ["EU", "NA", None, "AS"]
    for one, other in ("01", ("yes", "no"), ("UP", "DOWN")):
        assert read(f"a,y\n1,{one}\n2,NA\n3,{other}\n")[1] == [one, None, other]
        assert "the label 'NA' is taken for a gap" in read.notices
        assert read(None, missing="?")[1] == [one, "NA", other]


def test_which_labels_are_one_class(read):
    labels = ["1", "1.0", "+1", "süß", "su\u0308ß", str(2**60), str(2**60 + 1)]
    read("a,y\n" + "".join(f"0,{label}\n" for label in labels))
    assert read.stream.labels.tolist() == [0, 0, 0, 1, 1, 2, 3]


@pytest.mark.parametrize("name", ["naive-bayes", "knn", "hat"])
@pytest.mark.parametrize("options", [{}, {"delay": 7, "label_rate": 0.6}], ids=str)
def test_days_without_a_value_and_days_with_one_are_one_run(name, options, tmp_path):
    row, late = np.arange(300), pd.Series(1000 + SIZES)
    frame = pd.DataFrame({"a": SIZES, "n": late.mask(row < 110), "w": WORDS, "y": LABELS})
    frame.loc[:159, "w"] = None
    model, found = name, []
    for at in range(0, 300, 50):
        frame[at : at + 50].to_csv(tmp_path / "day.csv", index=False)
        result = api.evaluate(tmp_path / "day.csv", model, **options)
        result.model.save(tmp_path / "m")
        model, found = api.ScikitClassifier.load(tmp_path / "m"), found + result.predictions
    assert found == api.evaluate(frame, name, **options).predictions
    assert model._model.kept is None


def test_a_feature_without_a_value_has_no_say_in_a_prediction():
    X = pd.DataFrame({"a": SIZES, "b": np.nan})
    model = api.ScikitClassifier("naive-bayes").fit(X, SIZES > 0.5)
    for later in (1000, "red"):
        assert model.predict(X.assign(b=later)).tolist() == model.predict(X).tolist()


def test_a_first_value_that_comes_too_late_does_no_harm(monkeypatch):
    monkeypatch.setattr(relearning, "MAX_KEPT_CELLS", 100)
    X, y = pd.DataFrame({"a": SIZES, "b": np.nan}), SIZES > 0.5
    with pytest.warns(UserWarning, match="'b' has had nothing but gaps"):
        model = api.ScikitClassifier("naive-bayes").fit(X, y)
    for later in (1000, "red"):
        assert np.mean(model.test_then_train(X.assign(b=later), y) == y) > 0.95


def test_nor_does_it_in_a_dict(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("driftlab.compat.river"), "MAX_KEPT_CELLS", 30)
    model = api.RiverClassifier("naive-bayes")
    with pytest.warns(UserWarning, match="'b' has had nothing but gaps"):
        for _ in range(20):
            model.learn_one({"b": None, "alarm": "none"}, "ok")
    for _ in range(5):
        model.learn_one({"b": 1000, "alarm": "E1"}, "fault")
    answers = [model.predict_one({"b": "red", "alarm": word}) for word in ("none", "E1")]
    assert answers == ["ok", "fault"]


def as_format_3(model, path):
    """Save the model without the fields that format 4 added, and load it."""
    model.save(path)
    file = archive.Archive(path.read_bytes())
    content = file.content()
    content["extras"].get("layout", content["extras"]).pop("old_rules")
    path.write_bytes(archive.pack(file.header | {"format": 3}, content))
    model.load(path).save(path)  # which must not forget its rules
    return model.load(path)


def test_an_old_learner_keeps_its_rules(tmp_path):
    model = api.ScikitClassifier("knn").fit(pd.DataFrame({"w": ["u", "v"]}), ["a", "b"])
    model = as_format_3(model, tmp_path / "m")
    assert model.predict(pd.DataFrame({"w": [None, "u", "NA"]})).tolist() == ["b", "a", "a"]
    model.partial_fit(pd.DataFrame({"w": ["u"] * 3}), ["1", "1.0", "NA"])
    assert model.classes_.tolist() == ["1", "1.0", "a", "b"]


def test_an_old_river_classifier_keeps_its_rules(tmp_path):
    pytest.importorskip("river")
    model = api.RiverClassifier("knn")
    for word, label in ("ua", "vb"):
        model.learn_one({"w": word}, label)
    model = as_format_3(model, tmp_path / "m")
    assert [model.predict_one({"w": word}) for word in (None, "u")] == ["b", "a"]
    model.learn_one({"w": "NA"}, "a")
    assert [model.predict_one({"w": word}) for word in ("NA", "v")] == ["a", "b"]
    for label in ("1", "1.0", "NA"):
        model.learn_one({"w": "u"}, label)
    assert list(model.predict_proba_one({"w": "u"})) == ["a", "b", "1", "1.0", "NA"]
