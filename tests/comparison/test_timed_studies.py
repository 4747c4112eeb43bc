"""Times, late labels and the scores of a rare class in `compare` and `inspect`."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from sklearn.metrics import brier_score_loss, f1_score

import driftlab as api
from driftlab._utils.errors import UserError
from driftlab.comparison.report import tables
from driftlab.comparison.study import Study

TIMES = {"time": "at", "label_time": "known"}
REFITS = "retrain,base=sklearn.naive_bayes.GaussianNB,first=1d"

pytestmark = pytest.mark.filterwarnings("ignore::driftlab._utils.errors.DriftlabWarning")


def orders(seed=0, rows=400):
    random = np.random.default_rng(seed)
    at = pd.date_range("2024-03-01", periods=rows, freq="h")
    known, x = at + pd.to_timedelta(random.integers(0, 30, rows), "h"), random.random(rows)
    y = np.where(x + 0.3 * random.random(rows) > 0.9, "late", "fine")
    return pd.DataFrame({"at": at, "known": known, "x": x, "y": y})


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        (TIMES, "labels at their own times."),
        ({"time": "at", "drop": "known", "delay": pd.Timedelta(hours=48)}, "labels 2d late."),
        ({"time": "at", "drop": "known", "delay": 7}, "labels 7 rows late."),
    ],
)
def test_a_study_has_the_schedule_and_the_dates_of_evaluate(terms, words):
    study = api.compare(frame := orders(), "naive-bayes", metric="log_loss", **terms)
    alone = api.evaluate(frame, "naive-bayes", **terms).scores
    table = tables.for_a_paper(study)
    assert table.stored.loc[0, "naive-bayes"] == alone["log_loss"]
    assert table.stored.loc[0, "prior_log_loss"] == alone["prior_log_loss"]
    assert study.scores.kappa_t[0] == alone["kappa_t"]
    assert words in table.caption
    assert study.curves.time.tolist() == frame["at"][study.curves.row - 1].tolist()


def test_curves_and_alarms_are_drawn_at_their_dates():
    frame = orders(rows=2000).assign(y=lambda f: (f.x > 0.5) ^ (f.index > 1000))
    curve, _, marks = api.compare(frame, "hat", **TIMES).plot().axes[0].lines
    alarms = api.evaluate(frame, "hat", **TIMES).alarm_times
    assert marks.get_xydata()[:, 0].tolist() == date2num(alarms).tolist() != []
    assert curve.get_xydata()[-1, 0] == date2num(frame["at"].max())


def test_the_scores_of_one_class_name_it_and_rank_the_right_way():
    streams, learners = [orders(0), orders(1)], ["majority", "naive-bayes"]
    alone = api.evaluate(streams[0], "naive-bayes", **TIMES)
    is_late = streams[0].y == "late"
    brier = api.compare(streams, learners, metric="brier", **TIMES)
    assert brier.table.iloc[0, 1] == pytest.approx(
        brier_score_loss(is_late, alone.probabilities["late"])
    )
    f1 = api.compare(streams, learners, metric="positive_f1", positive="fine", **TIMES)
    said = np.array(alone.predictions) == "fine"
    assert f1.table.iloc[0, 1] == pytest.approx(f1_score(~is_late, said))
    for study, name in ((brier, "late"), (f1, "fine")):
        assert study.ranks.learner[0] == "naive-bayes"
        assert f"The positive class is '{name}'." in repr(study)
        assert f"'{name}'" in tables.all_metrics(study).caption


def test_a_sweep_is_drawn_in_order_of_duration():
    study = api.compare(orders(), f"{REFITS},every=[never,7d,36h,2d]", metric="log_loss", **TIMES)
    (panel,) = study.plot("sweeps").axes
    assert [tick.get_text() for tick in panel.get_xticklabels()] == ["36h", "2d", "7d", "never"]
    assert panel.lines[0].get_ydata().tolist() == study.table.iloc[0, [2, 3, 1, 0]].tolist()


@pytest.mark.parametrize(
    ("learner", "terms", "cause"),
    [
        ("majority", {"delay": "1d"}, "led,rows=50: a duration needs the rows' times"),
        (REFITS, {}, "a duration needs the rows' times"),
        ("majority", {"delay": 3, "label_time": "known"}, "not both"),
        ("majority", {"id": "order"}, "compare takes no id"),
        ("majority", {"metric": "brier"}, "this stream has 10; name it with --positive"),
        ("majority", {"positive": "late"}, "unknown positive class 'late'"),
    ],
)
def test_a_mistake_is_refused_before_any_run(learner, terms, cause, monkeypatch):
    monkeypatch.setattr(Study, "run", lambda *_: pytest.fail("a run was started"))
    with pytest.raises(UserError, match=cause):
        api.compare("led,rows=50", learner, **terms)


def test_a_stored_run_follows_the_label_times(driftlab, tmp_path):
    def check(frame, **terms):
        frame.to_csv(tmp_path / "s.csv", index=False)
        words = [f"--{key.replace('_', '-')}={value}" for key, value in terms.items()]
        options = ["--learner", "majority", "--metric", "average_precision", "--out", "out"]
        done = driftlab("compare", "s.csv", *options, *words)
        assert "runs to do: 1 " in done.stderr
        alone = api.evaluate(tmp_path / "s.csv", "majority", **terms).scores["average_precision"]
        assert pd.read_csv(tmp_path / "out" / "paper.csv").majority[0] == pytest.approx(alone)

    check(orders(), **TIMES)
    check(orders().assign(known=orders(1).known), **TIMES)


def test_inspect_shows_the_times_and_the_ids(driftlab, tmp_path):
    frame = orders(rows=30).rename_axis("order")
    frame.assign(known=frame["at"].where(frame.index < 3)).to_csv(tmp_path / "s.csv")
    options = ["--time", "at", "--label-time", "known", "--id", "order", "--json"]
    order, at, known, *_ = json.loads(driftlab("inspect", "s.csv", *options).stdout)["columns"]
    assert (order["kind"], order["distinct"]) == ("id", 30)
    assert (at["kind"], at["span"]) == ("time", ["2024-03-01T00:00:00", "2024-03-02T05:00:00"])
    assert (known["kind"], known["missing"]) == ("label time", 27)
