import numpy as np
import pandas as pd
import pytest
import yaml

from driftlab.evaluation.result import Result
from driftlab.learners.mixture.window import CAPACITY
from driftlab.replication.steps.digests import load_digests
from driftlab.streams.generators import drifting
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream
from project import TOY
from support import PROJECT, evaluate_learner, make, numeric_stream, predictions_of
from twins import mixture as twin


def accuracy(stream, first, **parameters):
    return (predictions_of("mixture", stream, **parameters) == stream.labels)[first:].mean()


@pytest.mark.parametrize(("rows", "delay"), [(700, 0), (500, 30)])
def test_agrees_with_its_slow_twin(rows, delay):
    stream = drifting.mixed(rows, seed=4)
    learner = make("mixture", stream, label_history=True)
    found = evaluate_learner(learner, stream, delay=delay, probabilities=True).probabilities
    # The distances are summed in float32.
    np.testing.assert_allclose(
        found[delay + 1 :], twin.probabilities(stream, delay)[delay + 1 :], atol=1e-4
    )


def test_the_nearest_rows_are_found_after_the_window_has_wrapped():
    stream = drifting.mixed(CAPACITY + 203, seed=1)
    learner, slow = make("mixture", stream), twin.Mixture(stream.schema.value_counts, 3)
    learner.run(stream.features, stream.labels)
    slow.rows, slow.labels = stream.features[::-1][:CAPACITY], stream.labels[::-1][:CAPACITY]
    since = len(stream) % 128
    slow.rescale(slow.rows[since:][:1000], slow.labels[since:][:1000])
    for row in drifting.mixed(30, seed=2).features:
        learner.predict(row[None])
        np.testing.assert_allclose(
            learner._experts.evidence[:12], slow.evidence(row)[:12], atol=1e-4
        )


def test_late_labels_teach_the_mixer_to_doubt_the_latest_rows():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=200).repeat(20)  # a label 100 rows old says nothing
    stream = numeric_stream(labels[:, None] + random.normal(0, 0.6, (4000, 1)), labels)
    late = evaluate_learner(make("mixture", stream), stream, delay=100).predictions
    unaware = make("mixture", stream)
    unaware.run(stream.features[:2000], labels[:2000])
    fooled = []
    for row in range(2100, 4000):
        fooled.append(unaware.predict(stream.features[row][None])[0])
        unaware.run(stream.features[row - 100][None], [labels[row - 100]])
    assert (late == labels)[2100:].mean() > 0.77  # the best possible is 0.80
    assert np.mean(fooled == labels[2100:]) < 0.7


def test_a_delay_longer_than_its_queue():
    stream = drifting.mixed(6000, seed=3, concepts=1, noise=0)
    learner = make("mixture", stream)
    found = evaluate_learner(learner, stream, delay=1500).predictions
    assert (found == stream.labels)[4000:].mean() > accuracy(stream, 4000) - 0.02


def test_units_an_outlier_and_a_code_of_noise_cost_little():
    stream, random = drifting.mixed(2000, seed=6, nominal=0, concepts=1), np.random.default_rng(0)
    plain, features = accuracy(stream, 1000), stream.features * [1e-30, 1, 1e40] + [0, 1e9, 0]
    features[[5, 1200], 1] = -1e99
    codes = Feature("code", tuple(map(str, range(400))))
    schema = Schema((*stream.schema.features, codes), stream.schema.classes)
    wild = Stream.of(
        schema, np.column_stack([features, random.integers(400, size=2000)]), stream.labels
    )
    assert accuracy(wild, 1000) > plain - 0.02 > 0.7


def test_only_label_history_learns_a_cycle_that_the_features_do_not_show():
    cycle = np.tile([0, 1, 0, 2, 2], 240)
    stream = numeric_stream(np.random.default_rng(0).random((1200, 2)), cycle)
    alone = {"neighbours": False, "forest": False, "linear": False}
    assert accuracy(stream, 600, label_history=True, **alone) == 1
    assert accuracy(stream, 600, **alone) < 0.7


def test_revisited_scores_the_first_rows_and_sets_a_telling_order_apart(project):
    cycle = pd.DataFrame({"x": np.random.default_rng(0).random(900), "y": list("abc" * 300)})
    cycle.to_csv(project.folder / "cycle.csv", index=False)
    full = yaml.safe_load((PROJECT / "workflow/config/full.yaml").read_text())["revisited"]
    small = {"real_streams": ["toy", "cycle"], "generators": ["sea"], "rows": 600, "delay": 9}
    small |= {"papers": [], "peers": ["sam-knn"], "ablated": ["forest"]}
    small |= {"timed_streams": ["synthetic-timed"], "timed_delays": []}
    smoke = yaml.safe_load((PROJECT / "workflow/config/smoke.yaml").read_text())["generated"]
    project.configure(revisited=full | small, files={"cycle": {"path": "cycle.csv"}})
    project.configure(generated=smoke | {"toy": TOY})
    project.run("revisited")

    table = pd.read_csv(project.results / "tables" / "revisited.csv")
    assert table.query("group == 'Labels given away'").stream.unique().tolist() == ["cycle"]
    own = table.query("stream == 'toy' and method == 'mixture'").set_index("labels")
    toy = drifting.mixed(1500, 0)
    first = Stream.of(toy.schema, toy.features[:600], toy.labels[:600])
    late = evaluate_learner(make("mixture", first), first, delay=9).predictions
    assert own.accuracy["prompt"] == pytest.approx(accuracy(first, 0))
    assert own.accuracy["late"] == pytest.approx((late == first.labels).mean())
    assert own.accuracy["few"] < own.accuracy["prompt"]
    assert 0 < own.log_loss["prompt"] < 1
    digests = load_digests(project.results / "hashes" / "revisited.csv")
    assert {d.rows for d in digests if d.stream != "synthetic-timed"} == {600}

    timed = table.query("group == 'Timed'").set_index("method")
    assert timed.log_loss["mixture"] < timed.log_loss["the classes' shares"]
    run = Result.load(project.results / "runs" / "synthetic-timed" / "mixture.timed-own.npz")
    found = run.predictions[run.labels == np.bincount(run.labels).argmin()]
    assert timed.positive_recall["mixture"] == pytest.approx((found == run.positive).mean())
    assert {*table.base.dropna()} == {d.base for d in digests if d.rounds} == {"boosting"}
