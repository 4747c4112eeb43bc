import math

import numpy as np
import pytest
from sklearn import metrics

from driftlab._utils.errors import UserError
from driftlab.evaluation import result as runs
from driftlab.evaluation.metrics import count, score, score_counts
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.replication.reporting.results import published
from driftlab.replication.steps import score as score_step
from driftlab.streams.generators import drifting
from support import SAMPLES, evaluate_learner, make, numeric_stream, predictions_of


def result_of(labels, predictions, **protocol):
    return Result(Protocol(**protocol), list("abcdef"), 0.0, labels, predictions)


@pytest.mark.parametrize("seed", range(10))
def test_scores_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    labels = random.choice([0, 1, 2, 5], 300).astype(np.int32)
    predictions = np.where(random.random(300) < 0.6, labels, random.integers(-1, 4, 300))
    found = score(result_of(labels, predictions))
    classes = sorted({*labels, *predictions} - {-1})
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        labels, predictions, labels=classes, average="macro", zero_division=0
    )
    accuracy, repeats = metrics.accuracy_score(labels, predictions), sum(np.diff(labels) == 0) / 300
    expected = {
        "scored": 300,
        "accuracy": accuracy,
        "precision": precision,
        "recall": recall,
        "f1": 2 / (1 / precision + 1 / recall),
        "kappa": metrics.cohen_kappa_score(labels, predictions),
        "kappa_t": (accuracy - repeats) / (1 - repeats),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_the_papers_f1_is_the_harmonic_mean_of_its_precision_and_recall():
    table = published("syncstream_table1")
    apart = (2 / (1 / table.precision + 1 / table.recall) - table.f1).abs() > 0.00015
    assert table[apart].note.str.contains("misprint").tolist() == [True]


def test_unlabelled_rows_are_not_scored_and_undefined_scores_are_nan():
    labels = np.array([0, -1, 0], np.int32)
    found = score(result_of(labels, np.zeros(3, np.int32), warmup=1))
    assert (found["scored"], found["accuracy"]) == (1, 1)
    assert math.isnan(found["kappa"])
    assert math.isnan(found["kappa_t"])


@pytest.mark.parametrize("delay", [0, 1, 2, 49, 50, 1000])
def test_the_reference_of_kappa_t_is_no_change_with_the_same_delay(delay):
    labels = np.random.default_rng(delay).integers(-1, 2, 50)
    stream = numeric_stream(np.zeros((50, 1)), labels)
    known = [[label for label in labels[: max(row - delay, 0)] if label >= 0] for row in range(50)]
    expected = [past[-1] if past else -1 for past in known]
    outcome = evaluate_learner(make("no-change", stream), stream, delay=delay)
    assert list(outcome.predictions) == expected
    assert score(outcome)["no_change_accuracy"] == score(outcome)["accuracy"]


@pytest.mark.parametrize("label_rate", [1, 0.5])
@pytest.mark.parametrize(("warmup", "delay"), [(0, 0), (3, 1), (20, 9), (7, 60)])
def test_the_baselines_of_kappa_are_the_learners_in_any_blocks(
    monkeypatch, warmup, delay, label_rate
):
    labels, predictions = np.random.default_rng(delay).integers(-1, 3, (2, 50), np.int32)
    labels[12:30] = -1
    protocol = {"warmup": warmup, "delay": delay, "label_rate": label_rate}
    result, stream = (
        result_of(labels, predictions, **protocol),
        numeric_stream(np.zeros((50, 1)), labels),
    )
    at_once = score(result)
    monkeypatch.setattr("driftlab.evaluation.metrics._BLOCK_ROWS", 7)
    assert score(result) == at_once
    assert score_counts(count(result, [warmup, 25, 33, 50]).sum(axis=0)).items() <= at_once.items()
    for name, metric in (("majority", "kappa_m"), ("no-change", "kappa_t")):
        answers = evaluate_learner(make(name, stream), stream, **protocol).predictions
        baseline = np.mean((answers == labels)[warmup:][labels[warmup:] >= 0])
        assert at_once[metric] == pytest.approx((at_once["accuracy"] - baseline) / (1 - baseline))


def test_a_stored_run_has_the_scores_of_its_protocol(tmp_path):
    stream = drifting.sudden(500, seed=0)
    protocol = {"warmup": 20, "delay": 3, "label_rate": 0.5, "probabilities": True}
    result = evaluate_learner(make("majority", stream), stream, **protocol)
    result.save(tmp_path / "run.npz")
    assert score(Result.load(tmp_path / "run.npz")) == score(result)


def test_majority_by_hand():
    stream = numeric_stream(np.zeros((7, 1)), [1, 0, 0, 1, 2, 1, 0])
    assert list(predictions_of("majority", stream)) == [-1, 1, 1, 0, 0, 0, 1]


def test_snapshots_show_the_rows_asked_for_and_change_no_prediction():
    stream = drifting.sudden(3000, seed=0)
    outcome = evaluate_learner(make("syncstream", stream), stream, snapshots=[7, 2500, 9999])
    held = outcome.tables["prototypes"]
    assert set(held["row"]) == {7, 2500}
    np.testing.assert_array_equal(held["values"][held["row"] == 7], stream.features[:7])
    np.testing.assert_array_equal(outcome.predictions, predictions_of("syncstream", stream))


def test_a_run_of_format_1_opens_whole(tmp_path):
    Result.load(SAMPLES / "run-format-1.npz").save(tmp_path / "again.npz")
    for path in (SAMPLES / "run-format-1.npz", tmp_path / "again.npz"):
        run = Result.load(path)
        assert (run.stream, run.learner, run.classes) == ("synthetic", "syncstream", ["A", "B"])
        assert (run.parameters["chunk_size"], run.protocol.delay, run.was_run) == (200, 0, True)
        assert len(run.labels) == len(run.predictions) == 1200
        assert run.tables.keys() == {"chunks", "concepts", "prototypes", "held_concepts"}
        assert list(run.tables["chunks"]["row"]) == list(range(200, 1201, 200))
        assert run.tables["prototypes"]["values"].shape[1] == 2


def test_damaged_newer_and_stale_runs_are_refused(tmp_path, monkeypatch):
    sample = SAMPLES / "run-format-1.npz"
    (tmp_path / "cut.npz").write_bytes(sample.read_bytes()[:2000])
    with pytest.raises(UserError, match="damaged"):
        Result.load(tmp_path / "cut.npz")
    with pytest.raises(UserError, match="other code"):
        score_step.main([sample], tmp_path / "metrics.csv", tmp_path / "hashes.csv", ["another"])
    assert not (tmp_path / "metrics.csv").exists()
    with monkeypatch.context() as patch:
        patch.setattr(runs, "FORMAT_VERSION", 99)
        Result.load(sample).save(tmp_path / "newer.npz")
    with pytest.raises(UserError, match="newer driftlab"):
        Result.load(tmp_path / "newer.npz")
