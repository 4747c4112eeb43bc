import doctest
import importlib

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import driftlab
from driftlab import ScikitClassifier
from driftlab.adapters.choice import make_learner
from driftlab.learners.registry import LEARNERS
from driftlab.streams import generators
from support import PROJECT, numeric_stream, predictions_of, write_csv

STREAM = generators.mixed(1200, 1, nominal=0)

# The checks fit on 30 to 300 rows, which is less than these learners wait for by default.
QUICK = {
    "awe": {"chunk_size": 10},
    "iblstreams": {"initial_cases": 50},
    "pasc": {"batch_size": 10},
    "ca": {"horizon": 25},
    "windowing": {"horizon": 25},
    "ensemble": {"horizon": 25},
}


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(name):
    results = check_estimator(ScikitClassifier(name, QUICK.get(name)), on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert not failed


def test_partial_fit_pipelines_and_clones_agree_with_the_learner():
    x, y = STREAM.features, STREAM.labels
    model = ScikitClassifier("hat", {"grace_period": 50})
    found = [
        model.test_then_train(x[n : n + 2], y[n : n + 2], [0, 1, 2]) for n in range(0, 1200, 2)
    ]
    np.testing.assert_array_equal(np.ravel(found), predictions_of("hat", STREAM, grace_period=50))
    np.testing.assert_array_equal(clone(model).fit(x, y).predict(x), model.predict(x))
    assert (
        make_pipeline(StandardScaler(), ScikitClassifier("knn")).fit(x, y).score(x[200:], y[200:])
        == 1
    )
    with pytest.raises(ValueError, match="not among"):
        model.partial_fit(x[:1], [7])
    with pytest.raises(ValueError, match="did you mean 'window'"):
        ScikitClassifier("knn", {"windw": 1}).fit(x, y)


@pytest.mark.parametrize("name", LEARNERS)
def test_rivers_checks(name):
    checks = pytest.importorskip("river.checks")
    model = driftlab.RiverClassifier(name, QUICK.get(name), capacity=8)
    failed = {}
    for check in checks.yield_checks(model):
        try:
            check(model.clone())
        except Exception as error:
            failed[check.__name__] = repr(error)
    assert not failed


@pytest.mark.parametrize("delay", [0, 3])
def test_rivers_own_evaluation_agrees_with_ours(tmp_path, delay):
    pytest.importorskip("river")
    from river import evaluate, metrics

    rows = [
        (dict(enumerate(row)), f"c{label}")
        for row, label in zip(STREAM.features.tolist(), STREAM.labels, strict=True)
    ]
    theirs = evaluate.progressive_val_score(
        rows, driftlab.RiverClassifier(), metrics.Accuracy(), delay=delay + 1
    )
    ours = driftlab.evaluate(write_csv(STREAM, tmp_path / "s.csv"), warmup=delay + 1, delay=delay)
    assert theirs.get() == pytest.approx(ours.scores["accuracy"], abs=1e-12)


def test_a_river_classifier_runs_as_river_would_run_it(tmp_path):
    forest = pytest.importorskip("river.forest")
    path, model, expected = (
        write_csv(STREAM, tmp_path / "s.csv"),
        forest.ARFClassifier(2, seed=1),
        [],
    )
    names = list(dict.fromkeys(STREAM.labels))
    for row, label in zip(STREAM.features.tolist(), STREAM.labels, strict=True):
        x = dict(zip("123", row, strict=True))
        expected.append(f"c{names[model.predict_one(x)]}" if expected else None)
        model.learn_one(x, names.index(label))
    found = driftlab.evaluate(path, "river.forest.ARFClassifier", {"n_models": "2"})
    assert found.predictions == expected


def test_rivers_trees_are_told_the_nominal_features():
    pytest.importorskip("river")
    stream = generators.mixed(300, 1, concepts=1)
    for path in ("river.forest.ARFClassifier", "river.naive_bayes.GaussianNB"):
        learner = make_learner(path, stream.schema, {})
        assert (learner.run(stream.features, stream.labels) == stream.labels).mean() > 0.5
        assert getattr(learner._model, "nominal_attributes", ["n0", "n1"]) == ["n0", "n1"]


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


@pytest.mark.parametrize("name", ["hat", "knn", "iblstreams"])
def test_the_spelling_of_labels_changes_nothing(tmp_path, name):
    paths = (
        write_csv(STREAM, tmp_path / names[0], names) for names in ("210", "123", ["z", "b", "m"])
    )
    assert len({driftlab.evaluate(path, name).scores["accuracy"] for path in paths}) == 1


@pytest.mark.parametrize("source", ["api", "adapters.scikit", "adapters.river", "docs/python.md"])
def test_the_documented_examples(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if source.endswith(("river", "md")):
        pytest.importorskip("river")
    if source.endswith("md"):
        result = doctest.testfile(str(PROJECT / source), module_relative=False)
    else:
        result = doctest.testmod(importlib.import_module(f"driftlab.{source}"))
    assert result.attempted
    assert not result.failed
