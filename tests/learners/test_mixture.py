from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import log_loss

from driftlab.evaluation.result import Result
from driftlab.learners.base import Context
from driftlab.learners.mixture import boosting
from driftlab.learners.mixture.window import CAPACITY
from driftlab.model.mixture_queue import old_notes
from driftlab.replication.steps.digests import load_digests
from driftlab.state import SavedState
from driftlab.streams.generators import drifting
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream
from project import TOY
from support import PROJECT, evaluate_learner, make, numeric_stream, predictions_of
from twins import mixture as twin


def accuracy(stream, first, **parameters):
    return (predictions_of("mixture", stream, **parameters) == stream.labels)[first:].mean()


@pytest.mark.parametrize(
    ("rows", "shortest", "longest", "long_memory"),
    [(700, 0, 0, True), (500, 0, 60, True), (300, 30, 30, False)],
)
def test_agrees_with_its_slow_twin(rows, shortest, longest, long_memory):
    delays, times = np.random.default_rng(0).integers(shortest, longest + 1, rows), np.arange(rows)
    stamps = {"time": times + 0.0, "label_time": times + delays + 0.5}
    stream = replace(drifting.mixed(rows, seed=4), stamps=stamps if longest else {})
    learner = make("mixture", stream, label_history=True, long_memory=long_memory)
    found = evaluate_learner(learner, stream, probabilities=True).probabilities
    expected = twin.probabilities(stream, delays, long_memory)
    # The distances are summed in float32.
    np.testing.assert_allclose(found[longest + 1 :], expected[longest + 1 :], atol=1e-4)


@pytest.mark.parametrize(
    ("rows", "shape"), [(7000, {"classes": 9, "values": 30}), (400, {"numeric": 25})]
)
def test_the_long_memory_agrees_with_its_twin_once_rows_and_trees_are_replaced(
    rows, shape, monkeypatch
):
    monkeypatch.setattr(boosting, "MAX_ROWS", 4000)
    stream = drifting.mixed(rows, seed=2, noise=0.3, **shape)
    learner, half = make("mixture", stream, neighbours=False, forest=False), rows * 2 // 3
    learner.run(stream.features[:half], stream.labels[:half])
    learner = learner.widened(stream.schema)
    learner.run(stream.features[half:], stream.labels[half:])
    slow = twin.LongMemory(stream.schema.value_counts, len(stream.schema.classes), 4000)
    for row, label in zip(stream.features, stream.labels, strict=True):
        slow.learn(row, label)
    for row in stream.features[::100]:
        learner.predict(row[None])
        np.testing.assert_allclose(learner._experts.boosted.probabilities, slow.probabilities(row))


def test_a_context_with_prompt_labels_changes_nothing():
    stream = drifting.mixed(600, seed=4)
    plain, noting = (make("mixture", stream, linear=False) for _ in range(2))
    slots, times = np.arange(600) % 7, np.full(600, np.nan)
    context = Context(np.zeros((7, noting.note_size, 3)), slots, slots, times, times)
    rows = stream.features, stream.labels
    np.testing.assert_array_equal(
        noting.test_then_train(*rows, stream.features, True, context).probabilities,
        plain.test_then_train(*rows, probabilities=True).probabilities,
    )


def test_an_old_queue_becomes_the_notes_of_the_rows_that_it_held():
    random = np.random.default_rng(0)
    rows, evidence = random.random((5, 30)), random.random((3, 20, 2))
    keys = np.zeros(3)
    for j, column in enumerate(rows[[1, 2, 4]].T):
        keys += column / (j + np.pi)
    notes = old_notes({"mixer": {"keys": keys, "evidence": evidence}}, rows, 2)
    np.testing.assert_array_equal(notes[[1, 2, 4]], evidence)
    assert not notes[[0, 3]].any()


@pytest.mark.parametrize(
    ("name", "value"), [("features", 5), ("labels", 3), ("rows", 4), ("curvatures", -1)]
)
def test_a_damaged_long_memory_is_refused(name, value):
    stream = drifting.mixed(200, seed=4)
    learner = make("mixture", stream)
    learner.run(stream.features, stream.labels)
    state = learner.state()
    state["boosting"][name].flat[-1] = value
    with pytest.raises(ValueError, match=name):
        make("mixture", stream).restore(SavedState(state, stream.schema))


def test_with_late_labels_passing_spells_do_not_make_it_worse_than_a_constant():
    random = np.random.default_rng(0)
    features, spells = random.normal(size=(15_000, 3)), random.normal(size=100).repeat(150)
    labels = features[:, 0] / 2 + spells + random.logistic(size=15_000) > 1
    stream = numeric_stream(features, labels)
    long, short = (
        log_loss(
            labels[5000:],
            evaluate_learner(learner, stream, delay=500, probabilities=True).probabilities[5000:],
        )
        for learner in (make("mixture", stream), make("mixture", stream, long_memory=False))
    )
    assert long < log_loss(labels[5000:], np.full(10_000, labels[5000:].mean())) < short


def test_the_nearest_rows_are_found_after_the_window_has_wrapped():
    stream = drifting.mixed(CAPACITY + 203, seed=1)
    learner, slow = make("mixture", stream), twin.Mixture(stream.schema.value_counts, 3)
    learner.run(stream.features, stream.labels)
    slow.rows, slow.labels = stream.features[::-1][:CAPACITY], stream.labels[::-1][:CAPACITY]
    since = len(stream) % 128
    slow.rescale(slow.rows[since:][:1000], slow.labels[since:][:1000])
    for row in drifting.mixed(30, seed=2).features:
        learner.predict(row[None])
        np.testing.assert_allclose(learner._experts.note[:12], slow.evidence(row)[:12], atol=1e-4)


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


def test_a_long_delay_costs_little_without_drift():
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
    alone = {"neighbours": False, "forest": False, "linear": False, "long_memory": False}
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
