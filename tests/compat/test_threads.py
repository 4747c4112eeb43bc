"""Several threads use one model. The reference is the same calls, one after another."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import driftlab
from driftlab.streams.generators import drifting

STREAM = drifting.mixed(6000, 1, nominal=0)
X, Y = STREAM.features, STREAM.labels
ROWS = [dict(enumerate(row)) for row in X.tolist()]
HALVES = slice(0, 3000), slice(3000, 6000)


@pytest.fixture(autouse=True)
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def together(function, arguments):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, arguments))


def river(name):
    pytest.importorskip("river")
    return driftlab.RiverClassifier(name)


def teach(model, part):
    if isinstance(model, driftlab.ScikitClassifier):
        for start in range(part.start, part.stop, 100):
            model.partial_fit(X[start : start + 100], Y[start : start + 100])
    else:
        for row, label in zip(ROWS[part], Y[part].tolist(), strict=True):
            model.learn_one(row, label)


@pytest.mark.parametrize("name", ["knn", "hat", "syncstream"])
def test_predictions_are_the_serial_ones(name):
    block, single = driftlab.ScikitClassifier(name), river(name)
    for model in (block, single):
        teach(model, HALVES[0])
    for method, queries in (
        (block.predict, np.split(X, 8) * 4),
        (block.predict_proba, np.split(X, 8) * 4),
        (single.predict_one, ROWS),
        (single.predict_proba_one, ROWS[:1000]),
    ):
        np.testing.assert_equal(together(method, queries), list(map(method, queries)))


@pytest.mark.parametrize("entry", ["partial_fit", "evaluate", "evaluate, River"])
def test_two_tables_are_learned_one_after_the_other(entry):
    def answers(parts, run):
        model = river("hat") if "River" in entry else driftlab.ScikitClassifier("hat")
        if entry == "partial_fit":
            list(run(lambda part: model.partial_fit(X[part], Y[part]), parts))
        else:
            list(run(lambda part: driftlab.evaluate((X[part], Y[part]), model), parts))
        return driftlab.evaluate((X[::9], Y[::9]), model).probabilities.to_numpy().tolist()

    assert answers(HALVES, together) in [answers(HALVES, map), answers(HALVES[::-1], map)]


def test_no_row_is_lost():
    model = river("majority")
    together(lambda part: teach(model, part), HALVES)
    assert model.predict_proba_one(ROWS[0]) == pytest.approx(dict(enumerate(np.bincount(Y) / 6000)))


@pytest.mark.parametrize("make", [driftlab.ScikitClassifier, river])
def test_what_is_saved_or_copied_during_learning_is_whole(make, tmp_path):
    model = make("syncstream")
    teach(model, slice(0, 100))
    with ThreadPoolExecutor(2) as pool:
        teachers = [pool.submit(teach, model, part) for part in HALVES]
        for _ in range(5):
            for each in (model, pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
                each.save(tmp_path / "m")
                model.load(tmp_path / "m")
    assert [teacher.result() for teacher in teachers] == [None, None]
