"""One input has one answer, whichever way it comes in. The reference is `evaluate` on pandas."""

import json
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from typer.testing import CliRunner

import driftlab as api
from driftlab.cli.main import app

ROWS, LEARNER = 300, "naive-bayes"


def inputs():
    """Made-up tables. In each, the label follows from the column `b`."""
    random = np.random.default_rng(0)
    a, b, code = (
        random.random(ROWS).round(3),
        random.random(ROWS).round(2),
        random.integers(6, size=ROWS),
    )
    words = np.array(["red", "green", "blue", "grey", "pink", "teal"], object)[code]
    numbers = pd.DataFrame({"a": a, "b": b, "y": np.where(b > 0.5, "up", "down")})
    worded = numbers.assign(b=words, y=np.where(code % 2, "up", "down"))
    some = np.arange(ROWS) % 17 == 0  # the first row too
    row, is_odd = np.arange(ROWS), code % 2 == 1
    waits = pd.to_timedelta((b * 100).round(), unit="s")
    return {
        "numbers": numbers,
        "words": worded,
        "truth values": worded.assign(b=code % 2 == 1),
        "category": worded.assign(b=pd.Categorical(code * 7)),
        "dates": numbers.assign(a=pd.date_range("2024-01-01", periods=ROWS, freq="h")),
        "decimals": numbers.assign(b=[Decimal(str(value)) for value in b]),
        "no label": numbers.assign(y=numbers.y.mask(some)),
        "no numeric label": numbers.assign(y=pd.Series(1.0 * (b > 0.5)).mask(some)),
        "first gap": worded.assign(b=worded.b.mask(some)),
        "long first gap": worded.assign(b=worded.b.mask(np.arange(ROWS) < 40)),
        "first gap among numbers": numbers.assign(a=(numbers.a + 1000).mask(some)),
        "numbers after the first batch": numbers.assign(a=(numbers.a + 1000).mask(row < 70)),
        "words after the first batch": numbers.assign(a=worded.b.mask(row < 70)),
        "a gap that means something": worded.assign(b=worded.b.mask(is_odd)),
        "NA beside gaps": worded.assign(b=np.where(is_odd, "NA", worded.b.mask(code == 2))),
        "NA as a class": numbers.assign(y=np.where(b > 0.5, "NA", "null")),
        "padded words": worded.assign(b=np.where(row % 3, words, " " + words + " ")),
        "durations": numbers.assign(b=pd.Series(waits).mask(some)),
        "counter": numbers.assign(a=row + 1),
        "clock": numbers.assign(a=1_700_000_000 + 60 * (row // 2)),
        "pd.NA": worded.assign(a=worded.a.mask(some), b=worded.b.mask(some)).convert_dtypes(),
    }


def in_python(container):
    return lambda frame, folder: api.evaluate(container(frame), LEARNER).scores["accuracy"]


def in_scikit_learn(container, size=ROWS):
    def entry(frame, folder):
        model, X, y = api.ScikitClassifier(LEARNER), frame[["a", "b"]], frame.y
        spans = (slice(at, at + size) for at in range(0, ROWS, size))
        answers = [a for s in spans for a in model.test_then_train(container(X[s]), y[s])]
        return accuracy(answers, y)

    return entry


def in_river(frame, folder):
    """The model is saved and loaded on the way, while a column may still have had no value."""
    pytest.importorskip("river")
    model, answers = api.RiverClassifier(LEARNER), []
    for at, x in enumerate(as_dicts(frame)):
        y = x.pop("y")
        answers.append(model.predict_one(x))
        model.learn_one(x, y)
        if at == 20:
            model.save(folder / "model.npz")
            model = model.load(folder / "model.npz")
    # Untrained, it has no answer, where the bare learner names the first class as MOA does.
    return accuracy([frame.y.dropna().iloc[0] if a is None else a for a in answers], frame.y)


def in_a_command(frame, folder, write=pd.DataFrame.to_parquet):
    write(frame, folder / "s")
    nominal = ["--nominal", "b"] * (frame.b.dtype == "category")  # Parquet stores plain integers
    arguments = ["evaluate", str(folder / "s"), "--learner", LEARNER, "--json", *nominal]
    return json.loads(CliRunner().invoke(app, arguments).stdout)["accuracy"]


def in_river_by_evaluate(frame, folder):
    pytest.importorskip("river")
    answers = api.evaluate(frame, api.RiverClassifier(LEARNER)).predictions
    return accuracy([frame.y.dropna().iloc[0] if a is None else a for a in answers], frame.y)


def as_dicts(frame):
    """A dict has no declared types, so a category comes as text."""
    frame = frame.astype({"b": str}) if frame.b.dtype == "category" else frame
    return [dict(zip(frame, row, strict=True)) for row in frame.astype(object).to_numpy()]


def as_polars(frame):
    frame = (
        frame.assign(b=frame.b.cat.rename_categories(str)) if frame.b.dtype == "category" else frame
    )
    return pytest.importorskip("polars").from_pandas(frame)


def accuracy(answers, y):
    return np.mean([a == b for a, b in zip(answers, y, strict=True) if pd.notna(b)])


ENTRIES = {
    "evaluate, (X, y)": in_python(lambda frame: (frame[["a", "b"]], frame.y)),
    "evaluate, Arrow": in_python(pa.Table.from_pandas),
    "evaluate, polars": in_python(as_polars),
    "evaluate, dict of columns": in_python(lambda frame: dict(frame.items())),
    "evaluate, untyped dicts": in_python(as_dicts),
    "evaluate, untyped array": in_python(lambda frame: frame.to_numpy()),
    "compare": lambda frame, folder: api.compare([frame], LEARNER).table.iloc[0, 0],
    "ScikitClassifier, pandas": in_scikit_learn(lambda X: X),
    "ScikitClassifier, in batches": in_scikit_learn(lambda X: X, 50),
    "ScikitClassifier, polars": in_scikit_learn(as_polars),
    "ScikitClassifier, untyped array": in_scikit_learn(lambda X: X.to_numpy()),
    "RiverClassifier": in_river,
    "evaluate, RiverClassifier": in_river_by_evaluate,
    "command line": in_a_command,
    "command line, Feather": partial(in_a_command, write=pd.DataFrame.to_feather),
}
# An array has no categories, and stays as it is given. One dict cannot show that a key counts.
EXCEPTIONS = {("category", entry) for entry in ENTRIES if "untyped" in entry}
EXCEPTIONS |= {
    (kind, entry)
    for kind in ("counter", "clock")
    for entry in ENTRIES
    if "array" in entry or entry == "RiverClassifier"
}
CASES = [(k, e) for k in inputs() for e in ENTRIES if (k, e) not in EXCEPTIONS]


@pytest.mark.parametrize(("kind", "entry"), CASES)
def test_every_entry_gives_one_answer(kind, entry, tmp_path):
    frame = inputs()[kind]
    expected = api.evaluate(frame, LEARNER).scores["accuracy"]
    assert expected > 0.85
    # Row by row, the one row that has a feature's first word is predicted without that word.
    rows_apart = kind == "long first gap" and "River" in entry
    assert abs(ENTRIES[entry](frame, tmp_path) - expected) <= 1.5 * rows_apart / ROWS


def test_labels_that_are_the_same_number_are_one_class(tmp_path):
    pytest.importorskip("river")
    frame = inputs()["numbers"]
    frame["y"] = [f"{b > 0.5:.{at % 3}f}" for at, b in enumerate(frame.b)]
    frame.to_csv(tmp_path / "s.csv", index=False)
    expected = api.evaluate(frame.astype({"y": float}), LEARNER).predictions
    scikit, river, answers = api.ScikitClassifier(LEARNER), api.RiverClassifier(LEARNER), []
    for x in as_dicts(frame):
        y = x.pop("y")
        answers.append(river.predict_one(x))
        river.learn_one(x, y)
    batches = (frame[at : at + 50] for at in range(0, ROWS, 50))
    for found in (
        api.evaluate(frame, LEARNER).predictions,
        api.evaluate(tmp_path / "s.csv", LEARNER).predictions,
        [label for f in batches for label in scikit.test_then_train(f[["a", "b"]], f.y)],
        answers,
    ):
        assert list(map(float, found[1:])) == expected[1:]
        assert len(set(found[1:])) == 2


def test_truth_values_and_their_numbers_stand_for_each_other():
    truths = np.random.default_rng(0).random((50, 2)) > 0.5
    for first, later in ((truths, 1 * truths), (1.0 * truths, truths)):
        assert api.ScikitClassifier("knn").fit(first, truths[:, 0]).score(later, truths[:, 0]) == 1


@pytest.mark.parametrize("words", [("0.5", "1.5"), ("NA", "?"), ((0, 1), (1, 0))])
def test_in_sparse_rows_anything_but_a_number_is_a_word(words):
    pytest.importorskip("river")
    model = api.RiverClassifier("knn", sparse_features=2)
    for word, label in zip(words, "ab", strict=True):
        model.learn_one({"x": word}, label)
    assert [model.predict_one({"x": word}) for word in words] == ["a", "b"]
    assert len(model._encoder.places) == 2


def test_every_entry_takes_one_syntax():
    frame = inputs()["numbers"]
    X, y, expected = frame[["a", "b"]], frame.y, api.evaluate(frame, "knn", {"k": 7})
    assert api.evaluate(frame, "knn").predictions != expected.predictions
    assert api.evaluate(frame, "knn,k=7,label=Mine").predictions == expected.predictions
    assert (
        api.ScikitClassifier("knn,k=7").test_then_train(X, y)[1:].tolist()
        == expected.predictions[1:]
    )
    done = CliRunner().invoke(app, ["evaluate", "sea,rows=50", "--learner", "knn,k=7", "--json"])
    assert json.loads(done.stdout)["parameters"]["k"] == 7
    pytest.importorskip("river")
    assert api.evaluate(frame, api.RiverClassifier("knn,k=7")).predictions == expected.predictions


def weak_base():
    return LogisticRegression(C=0.01)


def test_a_base_takes_that_syntax_too():
    frame, path = inputs()["numbers"], "sklearn.linear_model.LogisticRegression"
    expected = api.evaluate(frame, "windowing", {"base": weak_base()})
    for base in (f"{path}(C=0.01)", f"{path},base.C=0.01", "test_entries:weak_base"):
        assert api.evaluate(frame, f"windowing,base={base}").predictions == expected.predictions
    weak, strong, _ = api.compare([frame], f"windowing,base={path}(C=[0.01,100])").table.iloc[0]
    assert weak == expected.scores["accuracy"] < strong
    with pytest.raises(ValueError, match="unknown parameter 'penalti'"):
        api.evaluate(frame, f"windowing,base={path},base.penalti=1")


@pytest.mark.parametrize("where", ["on import", "when made", "on a row"])
def test_a_model_that_exits_is_an_error(driftlab, tmp_path, where):
    (tmp_path / "mine.py").write_text(f"""import sys
def leave(now): return now == {where!r} and sys.exit(0)
leave("on import")
class Model:
    def __init__(self): leave("when made")
    def predict_one(self, x): pass
    def learn_one(self, x, y): leave("on a row")
""")
    done = driftlab("evaluate", "sea,rows=50", "--learner", "mine:Model")
    assert (done.returncode, "SystemExit" in done.stderr) == (1, True)


def test_a_file_comes_before_a_data_set_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs()["numbers"].to_csv("spam", index=False)
    assert api.evaluate("spam", LEARNER).scores["rows"] == ROWS
