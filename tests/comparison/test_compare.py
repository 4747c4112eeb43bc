import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import driftlab as api
from driftlab.comparison.methods import methods_of
from driftlab.comparison.report.tables import BLOCKS
from driftlab.evaluation.metrics import accuracy_curve, score
from driftlab.evaluation.ranking import Ranking, holm, pairwise_tests
from driftlab.evaluation.statistics import margin_of
from driftlab.learners.no_change import NoChange
from driftlab.streams.generators import drifting
from support import evaluate_learner, numeric_stream, write_csv

FAILING = """
class Failing:
    rows = 0
    def predict_one(self, x): return "A"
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
    assert {path.name for path in tmp_path.iterdir()} == {*names, "out"}


def test_a_learner_that_fails_in_evaluate_leaves_no_result(driftlab, tmp_path):
    (tmp_path / "mine.py").write_text(FAILING)
    write_csv(drifting.sudden(1000, 0), tmp_path / "s.csv")
    done = driftlab("evaluate", "s.csv", "--predictions", "out", "--learner", "mine:Failing")
    assert done.returncode == 1
    assert "Failing failed after learning 99 rows: KeyError" in done.stderr
    assert not (tmp_path / "out").exists()


def test_intervals_hold_their_level_when_errors_come_in_runs():
    class Scripted(NoChange):
        def _run(self, block):
            block.predictions[:] = block.queries[:, 0]

    def entry(wrong):
        stream = numeric_stream(wrong.repeat(100)[:, None], np.zeros(30_000, int), 2)
        result = evaluate_learner(Scripted(stream.schema), stream)
        return score(result)["accuracy"], accuracy_curve(result, BLOCKS)["accuracy"]

    random, covered = np.random.default_rng(0), 0
    for _ in range(100):
        # Two equally good learners, each right or wrong for 100 rows at a time.
        first, second = map(entry, random.integers(2, size=(2, 300), dtype=np.int32))
        covered += abs(first[0] - second[0]) <= margin_of(first[1] - second[1])
    assert 88 <= covered < 100


def test_friedman_and_nemenyi_by_hand():
    ranking = Ranking.of(np.array([[0.9, 0.8, 0.7]] * 3 + [[0.8, 0.9, 0.7]]))
    assert list(ranking.mean_ranks) == [1.25, 1.75, 3]
    assert ranking.p_value == pytest.approx((1 + 13 / 3) ** -3)  # F of 13, with 2 and 6 degrees
    assert ranking.critical_difference == pytest.approx(2.343 * np.sqrt(12 / 24), abs=1e-3)


def test_alarms_are_placed_at_the_files_rows():
    class ThirdLabel(NoChange):
        def _run(self, block):
            super()._run(block)
            block.alarms[:] = block.labels == 2

    stream = numeric_stream(np.zeros((10, 1)), [0, -1, -1, 0, 0, 2, 0, 0, 0, 0])
    assert list(evaluate_learner(ThirdLabel(stream.schema), stream, delay=1).alarms) == [7]


def test_a_label_rate_reaches_every_learner_and_the_caption(driftlab, tmp_path):
    path = write_csv(drifting.mixed(800, 1, nominal=0), tmp_path / "s.csv")
    driftlab(*["compare", "s.csv", "--learner", "knn", "--label-rate", "0.25", "--out", "out"])
    table = pd.read_csv(tmp_path / "out" / "table.csv", index_col="learner")
    for name in ("knn", "no-change"):
        scores = api.evaluate(path, name, label_rate=0.25).scores
        for metric in ("accuracy", "kappa_m", "g_mean"):
            assert table[metric][name] == pytest.approx(scores[metric], abs=1e-5)
    assert "25% of them learned" in (tmp_path / "out" / "table.md").read_text()


def test_wilcoxon_is_scipys_and_holm_is_as_by_hand():
    random = np.random.default_rng(0)
    for streams, values in ((5, 1000), (20, 10**9), (9, 4), (7, 3)):  # the last two have ties
        scores = random.integers(values, size=(streams, 3)) / values
        for pair in pairwise_tests(scores):
            differences = (scores[:, pair.first] - scores[:, pair.second]).round(12)
            expected = stats.wilcoxon(differences, zero_method="zsplit").pvalue
            assert pair.p_value == pytest.approx(expected)
            assert (pair.wins, pair.losses) == ((differences > 0).sum(), (differences < 0).sum())
    assert pairwise_tests(np.ones((4, 2)))[0].p_value == 1
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_seeds_reach_recipes_and_learners_and_count_once_in_the_ranks():
    frame = pd.DataFrame(drifting.sudden(400, 0).features).assign(y=lambda f: f[0] > f[1])
    streams = {"a": "sea,rows=400,seed=5", "b": "sea,rows=400,seed=9", "mine": frame}
    result = api.compare(streams, ["ozabag-adwin,seed=3", "knn"], seeds=3, metric="kappa")
    scores = result.scores.set_index(["stream", "learner", "seed"]).sort_index().kappa
    for seed in (1, 3):
        bag = "ozabag-adwin", {"seed": 2 + seed}
        for title, stream in (("a", f"sea,rows=400,seed={4 + seed}"), ("mine", frame)):
            alone = api.evaluate(stream, *bag).scores["kappa"]
            assert scores[title, "ozabag-adwin,seed=3", seed] == alone
    assert scores["mine", "knn"].nunique() == 1
    assert result.table.knn["a"] == pytest.approx(scores["a", "knn"].mean())
    assert set(result.pairs[["wins", "ties", "losses"]].sum(axis=1)) == {2}
    assert f"± {scores['a', 'knn'].std():.3f}" in result._repr_markdown_()


def test_the_best_is_bold_for_a_metric_of_which_less_is_better(tmp_path):
    streams = ["sea,rows=400,label=S", "led,rows=400,label=L"]
    result = api.compare(streams, ["knn,k=[1,9],label=NN", "majority"], metric="log_loss")
    assert list(result.table.columns) == ["NN, k=1", "NN, k=9", "majority", "no-change"]
    expected = api.evaluate("sea,rows=400", "knn", {"k": 9}).scores["log_loss"]
    assert result.table["NN, k=9"]["S"] == pytest.approx(expected)
    assert result.ranks.learner.iloc[-1] == "NN, k=1"
    result.save(tmp_path)
    text = (tmp_path / "paper.md").read_text()
    assert all(f"**{best:.4f}**" in text for best in result.table.min(axis=1))
    assert "for want of a score on every stream: no-change" in text
    assert (tmp_path / "sweeps.png").exists()
    lines = result.plot("sweeps").axes[0].lines
    assert list(lines[0].get_ydata()) == list(result.table.loc["S"][:2])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_latex_compiles(tmp_path):
    streams = {"50% & $x_1^2$": "sea,rows=300", r"[a]\b#{": "led,rows=300"}
    api.compare(streams, {"*~<k>": "knn,k=[1,3]"}, seeds=2, metric="kappa_t").save(tmp_path)
    inputs = "".join(rf"\input{{{path.stem}}}\par" for path in tmp_path.glob("*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "main.tex").write_text(start + inputs + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, input=b"")
    assert inputs.count("input") == 4


def test_the_true_changes_are_drawn():
    figure = api.compare("sea,rows=900,changes=[300,600]", "majority").plot()
    upright = [line.get_xdata()[0] for line in figure.axes[0].lines if len(line.get_xdata()) == 2]
    assert upright == [300, 600]


def test_each_stream_may_have_its_own_target(tmp_path):
    frame = pd.DataFrame({"a": list("xy" * 30), "b": list("xxy" * 20), "c": list("xyyyy" * 12)})
    frame.to_csv(tmp_path / "s.csv", index=False)
    words = [f"{tmp_path}/s.csv,target=b,label=B", f"{tmp_path}/s.csv"]
    from_files = api.compare(words, "majority", target="c", header=True).table.majority
    frames = api.compare({"B": frame, "C": frame}, "majority", target={"B": "b"}).table.majority
    expected = [api.evaluate(frame, "majority", target=t).scores["accuracy"] for t in "bc"]
    assert list(from_files) == list(frames) == expected


def test_objects_are_copied_and_nested_parameters_make_the_same_model():
    pytest.importorskip("river")
    from river import ensemble, tree

    inner = tree.HoeffdingTreeClassifier(grace_period=20, delta=0.1)
    model = ensemble.BaggingClassifier(inner, n_models=2, seed=1)
    bag, path = "river.ensemble.BaggingClassifier,n_models=2", "river.tree.HoeffdingTreeClassifier"
    learners = {
        "object": model,
        "call": f"{bag},model={path}(grace_period=20, delta=0.1)",
        "dots": f"{bag},model={path},model.delta=0.1,model.grace_period=[20,5000]",
    }
    scores = api.compare("sea,rows=600", learners).table.iloc[0]
    assert scores["object"] == scores["call"] == scores["dots, model.grace_period=20"]
    assert scores["object"] != scores["dots, model.grace_period=5000"]
    assert not model[0].n_nodes


def test_a_list_stays_a_list_where_the_class_may_want_one():
    path = "sklearn.neural_network.MLPClassifier"
    methods = methods_of(f"{path},hidden_layer_sizes=[3,2],alpha=[0.1,1]")
    made = [method.spec.build(drifting.sudden(10, 0)).estimator for method in methods]
    assert [(m.hidden_layer_sizes, m.alpha) for m in made] == [([3, 2], 0.1), ([3, 2], 1)]


@pytest.mark.parametrize(
    ("streams", "learners", "options", "message"),
    [
        ([], "knn", {}, "at least one stream"),
        ("sea", "knn,k=[1,x]", {}, "k=x"),
        ("sea", ["knn,label=a", "hat,label=a"], {}, "two learners are called 'a'"),
        (["sea,label=a", "led,label=a"], "knn", {}, "two streams are called 'a'"),
        ("sea", "knn", {"metric": "kapa"}, "did you mean 'kappa'"),
        ("sea", "knn", {"seeds": 0}, "seeds"),
        ("sea", "knn", {"target": {"see": "x"}}, "did you mean 'sea'"),
        ("sea", "sklearn.multiclass.OneVsRestClassifier,estimator.alpha=1", {}, "needs the class"),
    ],
)
def test_mistakes_are_named(streams, learners, options, message):
    with pytest.raises(ValueError, match=message):
        api.compare(streams, learners, **options)
