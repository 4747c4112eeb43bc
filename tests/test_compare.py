import numpy as np
import pandas as pd
import pytest

import driftlab as api
from driftlab.evaluation.comparison import Entry, Ranking
from driftlab.evaluation.trial import Conditions, Trial
from driftlab.learners.no_change import NoChange
from driftlab.streams.generators import drifting
from support import numeric_stream, write_csv

FAILING = """
class Failing:
    rows = 0
    def predict_one(self, x): return 0
    def learn_one(self, x, y):
        self.rows += 1
        if self.rows == 100: raise KeyError("no good")
"""


def test_compare_writes_tables_figures_and_a_page(driftlab, tmp_path):
    names = ["=1+1.csv", "<b>$x_$50%&.csv"]
    for seed, name in enumerate(names):
        write_csv(drifting.sudden(8000, seed), tmp_path / name)
    options = "--learner syncstream knn,k=3,window=50 --learner majority --delay 2 --out out"
    done = driftlab("compare", *names, *options.split())
    assert "[8/8]" in done.stderr
    out = tmp_path / "out"
    table = pd.read_csv(out / "table.csv").set_index(["stream", "learner"])
    knn, previous = (table.loc["'=1+1.csv", name] for name in ("knn,k=3,window=50", "no-change"))
    alone = api.evaluate(tmp_path / names[0], "knn", {"k": 3, "window": 50}, delay=2).scores
    assert knn.accuracy == pytest.approx(alone["accuracy"])
    assert knn.against_no_change == pytest.approx(knn.accuracy - previous.accuracy)
    assert pd.read_csv(out / "ranks.csv").mean_rank.sum() == 10
    page = (out / "index.html").read_text()
    assert "&lt;b&gt;$x_$50%&amp;.csv" in page
    assert page.count('src="data:image/png') == page.count("src=") == 2
    assert r"\$x\_\$50\%\&" in (out / "table.tex").read_text()


@pytest.mark.parametrize("command", ["evaluate --predictions out", "compare --out out"])
def test_a_learner_that_fails_leaves_no_result(driftlab, tmp_path, command):
    (tmp_path / "mine.py").write_text(FAILING)
    write_csv(drifting.sudden(1000, 0), tmp_path / "s.csv")
    done = driftlab(*command.split(), "s.csv", "--learner", "mine:Failing")
    assert done.returncode == 1
    assert "Failing failed after learning 99 rows: KeyError" in done.stderr
    assert not (tmp_path / "out").exists()


def test_intervals_hold_their_level_when_errors_come_in_runs():
    class Scripted(NoChange):
        def _run(self, block):
            block.predictions[:] = block.queries[:, 0]

    def entry(wrong):
        stream = numeric_stream(wrong.repeat(100)[:, None], np.zeros(30_000, int), 2)
        return Entry.of("s", "m", Trial.run(Scripted(stream.schema), stream, Conditions()))

    random, covered = np.random.default_rng(0), 0
    for _ in range(100):
        # Two equally good learners, each right or wrong for 100 rows at a time.
        first, second = map(entry, random.integers(2, size=(2, 300), dtype=np.int32))
        difference, margin = first.against(second)
        covered += abs(difference) <= margin
    assert 88 <= covered < 100


def test_friedman_and_nemenyi_by_hand():
    ranking = Ranking.of(np.array([[0.9, 0.8, 0.7]] * 3 + [[0.8, 0.9, 0.7]]))
    assert list(ranking.mean_ranks) == [1.25, 1.75, 3]
    assert ranking.p_value == pytest.approx(np.exp(-6.5 / 2))  # chi-squared of 6.5, 2 degrees
    assert ranking.critical_difference == pytest.approx(2.343 * np.sqrt(12 / 24), abs=1e-3)


def test_alarms_are_placed_at_the_files_rows():
    class ThirdLabel(NoChange):
        def _run(self, block):
            super()._run(block)
            block.alarms[:] = block.labels == 2

    stream = numeric_stream(np.zeros((10, 1)), [0, -1, -1, 0, 0, 2, 0, 0, 0, 0])
    trial = Trial.run(ThirdLabel(stream.schema), stream, Conditions(delay=1))
    assert list(Entry.of("s", "m", trial).alarms) == [7]


def test_a_label_rate_reaches_every_learner_and_the_caption(driftlab, tmp_path):
    path = write_csv(drifting.mixed(800, 1, nominal=0), tmp_path / "s.csv")
    driftlab(*["compare", "s.csv", "--learner", "knn", "--label-rate", "0.25", "--out", "out"])
    table = pd.read_csv(tmp_path / "out" / "table.csv", index_col="learner")
    for name in ("knn", "no-change"):
        scores = api.evaluate(path, name, label_rate=0.25).scores
        for metric in ("accuracy", "kappa_m", "g_mean"):
            assert table[metric][name] == pytest.approx(scores[metric], abs=1e-5)
    assert "25% of them learned" in (tmp_path / "out" / "table.md").read_text()
