from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import driftlab
from driftlab._utils.errors import DriftlabWarning
from driftlab.model import pending
from support import SAMPLES, orders

pytestmark = pytest.mark.filterwarnings("ignore::driftlab._utils.errors.DriftlabWarning")

FRAME = orders(600).drop(columns="known")
HISTORY, TODAY, TOMORROW = FRAME[:400], FRAME[400:500], FRAME[500:]


def trained(learner="majority", **terms):
    return driftlab.evaluate(HISTORY, learner, **{"time": "at", "id": "order"} | terms).model


def without_labels(frame):
    return frame.drop(columns="late")


def learned(model):
    return model._model.learner.state()["counts"].sum()


@pytest.mark.parametrize("learner", ["hat", "mixture", "windowing,horizon=20"])
@pytest.mark.parametrize("row_id", ["order", None])
def test_the_served_prediction_is_scored_and_the_row_is_learned_once(learner, row_id, tmp_path):
    model = trained(learner, id=row_id, drop=[] if row_id else "order")
    served = driftlab.evaluate(without_labels(TODAY), model, probabilities=False)
    given = model.predict_proba(without_labels(TODAY))[:, 1]
    assert (served.scores["scored"], served.scores["waiting"]) == (0, 100)
    model.save(tmp_path / "model.npz")
    model, labels = model.load(tmp_path / "model.npz"), TODAY[::-1]
    scored = driftlab.evaluate(labels[["order", "late"]] if row_id else labels, model)
    assert scored.predictions == served.predictions[::-1]
    assert scored.scores["auc"] == pytest.approx(metrics.roc_auc_score(TODAY["late"], given))
    assert scored.scores["no_change_accuracy"] == np.mean(TODAY["late"] == HISTORY["late"][399])
    assert scored.scores["waiting"] == 0

    # The same history as a replay: today's labels come overnight, the last of them first.
    known, morning = FRAME["at"].copy(), TODAY["at"].max()
    known[TODAY.index] = morning + pd.to_timedelta(np.arange(100, 0, -1), "s")
    later = FRAME.assign(at=FRAME["at"].mask(FRAME.index >= 500, FRAME["at"] + pd.Timedelta("1h")))
    later["known"] = known.mask(FRAME.index >= 500, later["at"])
    replay = driftlab.evaluate(later, learner, time="at", label_time="known", drop="order")
    going_on = driftlab.evaluate(later[500:].drop(columns="known"), model)
    np.testing.assert_array_equal(going_on.probabilities, replay.probabilities[500:])


@pytest.mark.parametrize("seed", range(4))
def test_rows_and_labels_in_one_table_may_be_cut_anywhere(seed):
    random, rest = np.random.default_rng(seed), FRAME[400:]
    places = np.append(np.arange(200), np.arange(200) + random.integers(1, 40, 200))
    table = pd.concat([without_labels(rest), rest[["order", "late"]]])
    table = table.iloc[places.argsort(kind="stable")]
    terms = {"delay": [0, 7, "1h", 0][seed], "label_rate": 0.6 if seed == 3 else 1}
    whole, model = (
        driftlab.evaluate(table, trained("mixture", **terms)),
        trained("mixture", **terms),
    )
    cuts = [0, *np.unique(random.integers(1, 400, 15)), 400]
    parts = [driftlab.evaluate(table[a:b], model) for a, b in pairwise(cuts)]
    np.testing.assert_array_equal(pd.concat(p.probabilities for p in parts), whole.probabilities)
    assert (whole.scores["scored"], whole.scores["waiting"]) == (200, 0)
    assert model._model.fitted.schema.features[1].values == ("north", "south", "west")


def test_unknown_and_repeated_ids_are_counted_and_named():
    model = trained()
    first = driftlab.evaluate(without_labels(TODAY), model)
    again = driftlab.evaluate(without_labels(TODAY), model)
    assert (again.predictions, again.scores["waiting"]) == (first.predictions, 100)
    labels = pd.concat([TODAY[:60], TODAY[:2], HISTORY[:1], TOMORROW[:1]])[["order", "late"]]
    with pytest.warns(DriftlabWarning) as notices:
        scores = driftlab.evaluate(labels, model).scores
    counts = [scores[name] for name in ("scored", "waiting", "repeated_ids", "unknown_ids")]
    assert (counts, learned(model)) == ([60, 40, 3, 1], 460)
    told = " ".join(str(each.message) for each in notices)
    assert "(1): 'A500'" in told
    assert "(3): 'A400', 'A401', 'A0'" in told
    assert driftlab.evaluate(FRAME, model).scores["scored"] == 140
    assert learned(model) == 600


def test_the_oldest_waiting_rows_are_given_up(monkeypatch):
    monkeypatch.setattr(pending, "MAX_WAITING", 30)
    model = trained()
    scores = driftlab.evaluate(without_labels(TODAY), model).scores
    assert (scores["waiting"], scores["given_up"]) == (30, 70)
    result = driftlab.evaluate(TODAY[["order", "late"]], model)
    assert [each is not None for each in result.predictions] == [False] * 70 + [True] * 30


def test_a_label_that_is_handed_in_early_waits_for_its_time():
    frame = orders(600)
    model = driftlab.evaluate(
        frame[:400], "majority", time="at", label_time="known", id="order"
    ).model
    driftlab.evaluate(frame[400:500].drop(columns=["known", "late"]), model)
    driftlab.evaluate(frame[400:500][["order", "known", "late"]], model)
    assert learned(model) == (frame["known"][:500] <= frame["at"][499]).sum() < 500


def test_a_label_may_be_a_new_class():
    model = trained("mixture")
    driftlab.evaluate(without_labels(TODAY), model)
    result = driftlab.evaluate(TODAY[["order"]].assign(late="lost"), model)
    assert (result.scores["scored"], result.probabilities["lost"].max()) == (100, 0)
    assert "lost" in model.predict(without_labels(TOMORROW))


def test_rows_whose_cells_recur_are_not_taken_for_each_other():
    frame = FRAME[["shop", "late"]].assign(late=FRAME["late"].where(FRAME.index % 3 == 0))
    first = driftlab.evaluate(frame[:300], "naive-bayes")
    second = driftlab.evaluate(frame[300:], first.model)
    assert second.probabilities.to_numpy().tolist() == (
        driftlab.evaluate(frame, "naive-bayes").probabilities[300:].to_numpy().tolist()
    )


def test_a_row_with_a_gap_is_found_by_its_cells():
    model = trained(id=None, drop="order")
    today = TODAY.assign(size=TODAY["size"].mask(TODAY.index % 7 == 0))
    driftlab.evaluate(without_labels(today), model)
    assert driftlab.evaluate(today[::-1], model).scores["waiting"] == 0


@pytest.mark.parametrize(
    ("table", "terms", "cause"),
    [
        (TODAY.assign(order="B" + TODAY["order"]), {}, "the model's last row has .* must not fall"),
        (TOMORROW.drop(columns="at"), {}, "needs the column 'at'"),
        (TOMORROW.drop(columns="order"), {}, "needs the column 'order'"),
        (TOMORROW.drop(columns="size"), {}, "needs the column 'size'"),
        (TOMORROW.assign(order=TOMORROW["order"].shift()), {}, "row 1, .*: the id is missing"),
        (TOMORROW.assign(at=TOMORROW["at"].shift(-1)), {}, "row 100 has no time"),
        (TOMORROW.assign(at=TOMORROW["at"].dt.tz_localize("UTC")), {}, "with a zone"),
        (
            TODAY[["order", "late"]].assign(known=HISTORY["at"][0]),
            {"label_time": "known"},
            "row 1 has the label time .* before its row's time",
        ),
    ],
)
def test_a_bad_table_changes_nothing(table, terms, cause):
    model = trained()
    driftlab.evaluate(without_labels(TODAY), model)
    before = model._model.pending.state(), model._model.fitted.layout, learned(model)
    with pytest.raises(ValueError, match=cause):
        driftlab.evaluate(table, model, **terms)
    after = model._model.pending.state(), model._model.fitted.layout, learned(model)
    np.testing.assert_equal(after, before)


def test_the_same_cells_at_another_time_are_another_row():
    model = trained(id=None, drop="order")
    driftlab.evaluate(without_labels(TODAY), model)
    next_week = TODAY.assign(at=TODAY["at"] + pd.Timedelta(days=7))
    assert driftlab.evaluate(next_week, model).scores["waiting"] == 100


@pytest.mark.parametrize("key", ["order", "cells"])
def test_the_rows_that_wait_in_a_stored_model_are_found(key):
    folder = SAMPLES / "learners-format-4"
    model = driftlab.ScikitClassifier.load(folder / f"waiting-by-{key}.npz")
    result = driftlab.evaluate(folder / "labels.csv", model)
    with np.load(folder / "expected.npz") as expected:
        assert result.predictions == expected["served"].tolist()
    assert (result.scores["scored"], result.scores["waiting"]) == (30, 0)


def test_truth_values_are_the_labels_0_and_1():
    frame = FRAME.assign(late=FRAME["late"] == "yes")
    model = driftlab.evaluate(frame[:400].astype({"late": int}), "hat", id="order").model
    driftlab.evaluate(without_labels(TODAY), model)
    result = driftlab.evaluate(frame[400:500][["order", "late"]], model)
    assert result.confusion.sum(axis=1).to_dict() == frame["late"][400:500].value_counts().to_dict()
    assert list(map(repr, model.classes_.tolist())) == ["0", "1"]


def test_a_timed_table_may_come_again_with_some_of_its_labels():
    model = trained(id=None, drop="order")
    served = driftlab.evaluate(without_labels(TODAY), model)
    again = driftlab.evaluate(TODAY.assign(late=TODAY["late"][:30]), model)
    assert (again.predictions, again.scores["waiting"]) == (served.predictions, 70)
