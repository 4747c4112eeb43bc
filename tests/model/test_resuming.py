"""Saving after one table and resuming on the next. The reference is one unbroken run."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import driftlab as api
from driftlab.learners.registry import LEARNERS
from driftlab.model import archive
from support import SAMPLES, readings, small

FRAME = readings()
FRAME.loc[900, "load"] = None  # day two opens with a gap
FIRST, SECOND = FRAME[:900], FRAME[900:]


def resumed(first, tmp_path, name="hat", **options):
    api.evaluate(first, name, small(name), **options).model.save(tmp_path / "m")
    return api.ScikitClassifier.load(tmp_path / "m")


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("options", [{}, {"delay": 7, "label_rate": 0.6}], ids=str)
def test_two_days_are_one_run(name, options, tmp_path):
    whole = api.evaluate(FRAME, name, small(name), **options)
    second = api.evaluate(SECOND.iloc[:, ::-1], resumed(FIRST, tmp_path, name, **options))
    assert second.predictions == whole.predictions[900:]
    assert [900 + row for row in second.alarms] == [row for row in whole.alarms if row > 900]
    if whole.probabilities is not None:
        np.testing.assert_array_equal(second.probabilities, whole.probabilities[900:])


def test_days_shorter_than_the_delay():
    model = api.evaluate(FRAME[:300], "knn", delay=50).model
    days = [api.evaluate(FRAME[at : at + 20], model) for at in range(300, 500, 20)]
    expected = api.evaluate(FRAME[:500], "knn", delay=50).predictions[300:]
    assert [label for day in days for label in day.predictions] == expected


def test_the_command_line_learns_a_new_class_and_value_from_shuffled_columns(driftlab, tmp_path):
    second = SECOND.copy()
    second.loc[second["heat"] < 280, ["site", "state"]] = "west", "cold"
    pd.concat([FIRST, second]).to_csv(tmp_path / "all.csv", index=False)
    FIRST.to_csv(tmp_path / "one.csv", index=False)
    second.assign(extra=1).iloc[:, ::-1].to_csv(tmp_path / "two.csv", sep=";")
    driftlab(*["evaluate", "all.csv", "--learner", "hat", "--predictions", "all.txt"])
    driftlab(*["evaluate", "one.csv", "--learner", "hat", "--save", "m"])
    outputs = "--predictions two.txt --probabilities two.odds --json"
    done = driftlab(*f"evaluate two.csv --resume m --save m {outputs}".split())
    found = (tmp_path / "two.txt").read_text().splitlines()
    assert found == (tmp_path / "all.txt").read_text().splitlines()[900:]
    assert "new to the model in column 'state': cold" in done.stderr
    assert "'extra' is new to the model" in done.stderr
    assert pd.read_csv(tmp_path / "two.odds").idxmax(axis=1).tolist() == found
    scores = json.loads(done.stdout)
    assert scores["class_recall"][scores["classes"].index("cold")] > 0.7
    assert (np.sum(scores["confusion"]), scores["auc"] > 0.8) == (scores["scored"], True)

    second.drop(columns="state").to_csv(tmp_path / "three.csv", index=False)
    done = driftlab(*["evaluate", "three.csv", "--resume", "m", "--predictions", "three.txt"])
    assert "600 rows predicted, and none scored" in done.stdout
    expected = api.ScikitClassifier.load(tmp_path / "m").predict(second.drop(columns="state"))
    assert (tmp_path / "three.txt").read_text().splitlines() == list(expected)
    for options, cause in [("--learner knn", "is hat, not knn"), ("--set grace_period=9", "=200")]:
        assert cause in driftlab(*f"evaluate two.csv --resume m {options}".split()).stderr


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("rows", [1, 200])
def test_short_files_with_or_without_header_and_label(header, labelled, rows, tmp_path):
    frame = FRAME.dropna()[["state", "heat", "site", "load"]]
    frame[:900].to_csv(tmp_path / "one.csv", index=False, header=header)
    later = frame[900 : 900 + rows]
    later.iloc[:, 0 if labelled else 1 :].to_csv(tmp_path / "two.csv", index=False, header=header)
    model = resumed(tmp_path / "one.csv", tmp_path, target="state" if header else 1)
    whole = pd.concat([frame[:900], later if labelled else later.assign(state=None)])
    expected = api.evaluate(whole, "hat", target="state").predictions[900:]
    assert api.evaluate(tmp_path / "two.csv", model).predictions == expected


def test_one_feature_without_labels(tmp_path):
    (tmp_path / "two.csv").write_text("x\n9\n1\n")
    model = resumed(pd.DataFrame({"x": [0, 10], "y": ["low", "high"]}), tmp_path, "knn")
    assert api.evaluate(tmp_path / "two.csv", model).predictions == ["high", "low"]


def test_an_arff_file_that_declares_its_values_in_another_order(tmp_path):
    model = resumed(pd.DataFrame({"c": ["u", "v"], "y": ["a", "b"]}), tmp_path, "knn")
    header = "@relation r\n@attribute y {b,a}\n@attribute c {v,w,u}\n@data\n"
    (tmp_path / "two.arff").write_text(header + "{}\n{0 a,1 u}\n")
    assert api.evaluate(tmp_path / "two.arff", model).scores["accuracy"] == 1


def test_labels_are_matched_however_a_number_is_written(tmp_path):
    model = api.ScikitClassifier("knn").fit([[0], [5], [9]], [0, 1, 2])
    (tmp_path / "two.csv").write_text("x,y\n9,2.0\n5,1.0\n7,\n")
    assert api.evaluate(tmp_path / "two.csv", model).scores["accuracy"] == 1
    assert api.evaluate(([[0], [20], [21]], [1, 3, 3]), model).predictions == [0, 2, 3]
    assert model.classes_.tolist() == [0, 1, 2, 3]


def test_a_model_of_format_1_resumes_on_a_file(tmp_path):
    with np.load(SAMPLES / "learners-format-1" / "expected.npz") as expected:
        pd.DataFrame(expected["rows"]).assign(y=expected["labels"]).to_csv(
            tmp_path / "s.csv", index=False
        )
        model = api.ScikitClassifier.load(SAMPLES / "learners-format-1" / "hat.npz")
        assert api.evaluate(tmp_path / "s.csv", model).predictions == list(expected["hat"])


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (SECOND.rename(columns={"heat": "heats"}), "needs the column 'heat'"),
        (SECOND.assign(heat="hot"), "'hot' is not a number"),
        ((SECOND[["heat"]].to_numpy(), SECOND["state"]), "has 1 features, not 4"),
    ],
)
def test_a_table_that_does_not_fit_is_named_and_leaves_the_model_as_it_was(second, cause):
    model = api.evaluate(FIRST, "hat").model
    with pytest.raises(ValueError, match=cause):
        api.evaluate(second, model)
    assert api.evaluate(SECOND, model).predictions == api.evaluate(FRAME, "hat").predictions[900:]


def test_a_protocol_that_is_given_is_used_named_and_remembered(tmp_path):
    model = resumed(FIRST, tmp_path, "no-change", delay=30)
    with pytest.warns(UserWarning, match="delay was 30, and is now 2"):
        api.evaluate(SECOND[:300], model, delay=2)
    third = api.evaluate(SECOND[300:], pickle.loads(pickle.dumps(model)))
    assert third.predictions == list(FRAME["state"].ffill().shift(3)[1200:])


def test_partial_fit_learns_at_once_and_test_then_train_keeps_the_protocol(tmp_path):
    X, y = SECOND.drop(columns="state"), SECOND["state"]
    model = resumed(FIRST, tmp_path, "no-change", delay=30)
    late = list(FRAME["state"].ffill().shift(31))
    assert list(model.test_then_train(X[:300], y[:300])) == late[900:1200]
    assert list(model.partial_fit(X[300:301], ["new"]).predict(X[:1])) == ["new"]
    assert api.evaluate(SECOND[301:], model).predictions == ["new"] * 31 + late[1232:]


def test_a_file_without_a_protocol_goes_on_without_a_delay_and_says_so(tmp_path):
    expected = api.evaluate(SECOND, resumed(FIRST, tmp_path, "knn", delay=30), delay=0).predictions
    file = archive.Archive((tmp_path / "m").read_bytes())
    content = {name: part for name, part in file.content().items() if name != "history"}
    (tmp_path / "m").write_bytes(archive.pack(file.header, content))
    with pytest.warns(UserWarning, match="give a delay of 30"):
        result = api.evaluate(SECOND, api.ScikitClassifier.load(tmp_path / "m"))
    assert result.predictions == expected


def test_any_earlier_table_is_known_in_any_form_and_whatever_fills_its_gaps(tmp_path):
    days = [FRAME[at : at + 300].reset_index(drop=True) for at in range(0, 1200, 300)]
    days[0].loc[:9, "heat"] = days[1].loc[:199, "heat"] = days[2]["load"] = np.nan
    model = api.ScikitClassifier("knn").fit(days[0].drop(columns="state"), days[0]["state"])
    for day in days[1:]:
        api.evaluate(day, model)
    model.save(tmp_path / "m")
    model = model.load(tmp_path / "m")
    for day in days:
        day.iloc[:, ::-1].to_csv(tmp_path / "renamed.csv.gz", sep=";", index=False)
        for again in (day, tmp_path / "renamed.csv.gz"):
            with pytest.warns(UserWarning, match="learned again"):
                api.evaluate(again, copy.deepcopy(model))


@pytest.mark.filterwarnings("error:.*learned again")
def test_tables_that_are_only_alike_are_learned():
    x, y = np.arange(40)[:, None] % 7, np.arange(40) % 2
    model = api.evaluate((x, y), "knn").model
    edited = np.where(np.arange(40)[:, None] == 20, 9, x)
    idle, short = (0 * x, 0 * y), (x[:3], y[:3])
    for table in ((x + 1, y), (x, 1 - y), (edited, y), idle, idle, short, short):
        assert api.evaluate(table, model).scores["scored"] == len(table[1])
    for _ in range(3):  # epochs
        model.partial_fit(x, y)
