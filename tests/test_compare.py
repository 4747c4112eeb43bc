import numpy as np
import pandas as pd
import pytest

import driftlab as api
from driftlab.evaluation.comparison import Entry, Ranking
from driftlab.evaluation.prequential import Outcome
from driftlab.streams import generators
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
        write_csv(generators.sudden(8000, seed), tmp_path / name)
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
    write_csv(generators.sudden(1000, 0), tmp_path / "s.csv")
    done = driftlab(*command.split(), "s.csv", "--learner", "mine:Failing")
    assert done.returncode == 1
    assert "Failing failed after learning 99 rows: KeyError" in done.stderr
    assert not (tmp_path / "out").exists()


def test_intervals_hold_their_level_when_errors_come_in_runs():
    stream, covered = numeric_stream(np.zeros((30_000, 1)), np.zeros(30_000, int), 2), 0
    random = np.random.default_rng(0)
    for _ in range(100):
        # Two equally good learners, each right or wrong for 100 rows at a time.
        first, second = (
            Entry.of("s", "m", stream, Outcome(wrong.repeat(100), 0, {}), 0, 0)
            for wrong in random.integers(2, size=(2, 300), dtype=np.int32)
        )
        difference, margin = first.against(second)
        covered += abs(difference) <= margin
    assert 88 <= covered < 100


def test_friedman_and_nemenyi_by_hand():
    ranking = Ranking.of(np.array([[0.9, 0.8, 0.7]] * 3 + [[0.8, 0.9, 0.7]]))
    assert list(ranking.mean_ranks) == [1.25, 1.75, 3]
    assert ranking.p_value == pytest.approx(np.exp(-6.5 / 2))  # chi-squared of 6.5, 2 degrees
    assert ranking.critical_difference == pytest.approx(2.343 * np.sqrt(12 / 24), abs=1e-3)


def test_alarms_are_placed_at_the_files_rows():
    stream = numeric_stream(np.zeros((10, 1)), [0, -1, -1, 0, 0, 0, 0, 0, 0, 0])
    tables = {"chunks": {"row": np.array([2, 4]), "alarm": np.array([False, True])}}
    assert list(Entry.of("s", "m", stream, Outcome(stream.labels, 0, tables), 0, 1).alarms) == [7]
