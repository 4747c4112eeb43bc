"""A saved `retrain` is refitted, and its file chooses no code."""

import sys
from datetime import timedelta

import numpy as np
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import ExtraTreeClassifier

import driftlab
from driftlab import ScikitClassifier
from driftlab.cli.evaluate import _choose_model
from driftlab.model import archive
from support import readings

FRAME = readings(500).dropna()
X, Y = FRAME[["heat", "load", "site"]], FRAME["state"]
NESTED = make_pipeline(
    make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude=np.number)),
        (StandardScaler(), ("heat",)),
    ),
    VotingClassifier(
        [("a", LogisticRegression(class_weight={0: 2})), ("b", ExtraTreeClassifier())],
        voting="soft",
    ),
)
MINE = "from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n"


def saved(path, base):
    model = ScikitClassifier("retrain", {"base": base, "every": 100, "window": 150})
    model.fit(X[:250], Y[:250]).save(path)
    return model


def assert_go_on_alike(first, second):
    for _ in range(2):
        np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))
        for each in (first, second):
            each.partial_fit(X[250:], Y[250:])


@pytest.mark.parametrize(
    "base",
    [
        "boosting(max_iter=4)",
        "sklearn.pipeline.make_pipeline(sklearn.naive_bayes.GaussianNB())",
        NESTED,
    ],
    ids=["boosting", "text", "object"],
)
def test_scikit_learns_own_are_rebuilt(base, tmp_path):
    model = saved(tmp_path / "m", base)
    ScikitClassifier.load(tmp_path / "m", base=base).save(tmp_path / "again")
    assert_go_on_alike(model, ScikitClassifier.load(tmp_path / "again"))
    with pytest.raises(ValueError, match="cannot be changed"):
        ScikitClassifier.load(tmp_path / "m", base="boosting")


@pytest.mark.parametrize(
    "base",
    [
        make_pipeline(FunctionTransformer(np.abs), GaussianNB()),
        make_pipeline(StandardScaler().set_output(transform="pandas"), GaussianNB()),
    ],
)
def test_a_base_that_is_not_plain_is_named_again(base, tmp_path):
    model = saved(tmp_path / "m", base)
    with pytest.raises(ValueError, match="name it again"):
        ScikitClassifier.load(tmp_path / "m")
    assert_go_on_alike(model, ScikitClassifier.load(tmp_path / "m", base=base))
    with pytest.warns(UserWarning, match="predicts otherwise"):
        ScikitClassifier.load(tmp_path / "m", base="dt")


def test_the_command_line_names_a_base_again(tmp_path, monkeypatch):
    (tmp_path / "my_base.py").write_text(MINE)
    monkeypatch.syspath_prepend(tmp_path)
    model = saved(tmp_path / "m", "my_base.Mine(var_smoothing=0.5)")
    del sys.modules["my_base"]
    with pytest.raises(ValueError, match=r"my_base.Mine.*--set base="):
        _choose_model(None, {}, tmp_path / "m")
    assert "my_base" not in sys.modules
    loaded = _choose_model(
        "retrain,base=my_base.Mine", {"base.var_smoothing": ".5"}, tmp_path / "m"
    )
    assert_go_on_alike(model, ScikitClassifier._around(loaded))


@pytest.mark.parametrize(
    "text",
    [
        "unasked.Mine",
        "sklearn.ensemble.BaggingClassifier(estimator=unasked.Mine())",
        "sklearn.pipeline.Pipeline(steps=[('a', unasked.Mine())])",
        "sklearn.pipeline.make_pipeline(sklearn.naive_bayes.GaussianNB())",
        "sklearn.pipeline.Pipeline(steps=[('a', boosting())], memory='cache')",
        "sklearn.naive_bayes.GaussianNB(priors=sklearn.naive_bayes.np.ones(3))",
    ],
)
def test_an_edited_file_chooses_no_code(text, tmp_path, monkeypatch):
    (tmp_path / "unasked.py").write_text(MINE)
    monkeypatch.syspath_prepend(tmp_path)
    saved(path := tmp_path / "m", "dt")
    file = archive.Archive(path.read_bytes())
    content = file.content()
    content["extras"]["parameters"]["base"] = text
    path.write_bytes(archive.pack(file.header, content))
    assert ScikitClassifier.load(path).parameters["base"] == "dt"
    content["parameters"]["base"] = text
    path.write_bytes(archive.pack(file.header, content))
    with pytest.raises(ValueError, match="name it again"):
        ScikitClassifier.load(path)
    assert "unasked" not in sys.modules


def test_rivers_wrapper_saves_an_object_and_refuses_a_duration(tmp_path):
    pytest.importorskip("river")
    model = driftlab.RiverClassifier("retrain,every=20", {"base": GaussianNB()})
    rows = X[:50].to_dict("records")
    for row, label in zip(rows, Y, strict=False):
        model.learn_one(row, label)
    model.save(tmp_path / "m")
    loaded = driftlab.RiverClassifier.load(tmp_path / "m")
    assert [*map(loaded.predict_proba_one, rows)] == [*map(model.predict_proba_one, rows)]
    assert loaded.parameters == {"every": "20", "base": "sklearn.naive_bayes.GaussianNB()"}
    with pytest.raises(ValueError, match="no times"):
        driftlab.RiverClassifier("retrain", {"every": timedelta(7)}).learn_one(rows[0], "ok")
