import pickle
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from driftlab._utils.errors import UserError
from driftlab.detectors.sign_test import accuracy_and_threshold, concept_changed, sign_test
from driftlab.learners.automata import local_rules as rules
from driftlab.learners.automata.lattice import new_lattice, selected, timetags, weights
from driftlab.learners.batch.base_learner import BaseLearner
from driftlab.learners.batch.scikit import resolve
from driftlab.learners.retraining import strategy
from driftlab.replication.convergence import convergence_time
from driftlab.replication.experiments.readings import Reading, shrunken_window_size
from driftlab.streams.generators import drifting, noisy
from driftlab.streams.schema import Feature, Schema
from support import evaluate_learner, make, numeric_stream, predictions_of
from twins import automata as twins

GRID = Schema((Feature("a", tuple("0123456")), Feature("b", tuple("0123456"))), ("-", "+"))


def lattice_with(*cells, lifetime=20, **shape):
    """Each cell is (a, b, class). They arrive in this order, and the radius is 1."""
    lattice, table = new_lattice(GRID, lifetime, 10, 1, **shape), np.array(cells)
    rules.place(lattice, table[:, :2].astype(float), table[:, 2].astype(np.int32), 0)
    return lattice


def selected_rows(lattice, seen):
    return list(lattice.arrivals[selected(lattice, seen)])


def test_cells_fade_and_are_selected_above_half_their_weight():
    lattice = lattice_with((0, 0, 1), (0, 2, 1), (0, 4, 1), (0, 6, 1), (2, 0, 1), lifetime=4)
    # The fifth row took the slot of the first, whose time had run out.
    assert list(timetags(lattice, 5)) == list(weights(lattice, 5)) == [4, 1, 2, 3]
    assert selected_rows(lattice, 5) == [3, 4]


def test_a_new_row_overwrites_its_cell():
    lattice = lattice_with((3, 3, 0), (5, 5, 0), (3, 3, 1))
    assert list(timetags(lattice, 3)[:3]) == [0, 19, 20]
    assert selected_rows(lattice, 3) == [1, 2]


@pytest.mark.parametrize(
    ("others", "suppressed"),
    [
        ([], False),
        ([(2, 2, 0)], True),  # a corner is a neighbour (Eq. 3)
        ([(3, 5, 0), (1, 3, 0)], False),  # two cells away is not
        ([(2, 2, 0), (4, 4, 1)], False),  # a tie is not "most"
        ([(2, 2, 0), (2, 4, 0), (4, 4, 1)], True),
        ([(1, 1, 1), (2, 2, 0)], True),  # (2, 2) is suppressed itself, and still counts
    ],
)
def test_the_noise_rule(others, suppressed):
    lattice, last = lattice_with(*others, (3, 3, 1)), len(others)
    assert weights(lattice, last + 1)[last] == (10 if suppressed else 20)
    assert timetags(lattice, last + 1)[last] == 20
    assert (last in selected_rows(lattice, last + 1)) != suppressed


VON_NEUMANN, OWN_CELL = {"neighbourhood": "von-neumann"}, {"neighbourhood": "cell", "history": True}


@pytest.mark.parametrize(
    ("shape", "others", "chosen"),
    [
        (VON_NEUMANN, [(2, 2, 0)], [0, 1]),  # a corner is two steps away
        (VON_NEUMANN, [(2, 3, 0)], [0]),
        (VON_NEUMANN, [(3, 3, 0), (3, 3, 0)], [2]),  # without a history the cell is overwritten
        ({"history": True}, [(3, 3, 0), (3, 3, 0), (2, 2, 1)], [0, 1]),  # each repeat has a vote
        (OWN_CELL, [(2, 3, 0), (3, 2, 0)], [0, 1, 2]),
        (OWN_CELL, [(3, 3, 0)], [0]),
        (OWN_CELL, [(3, 3, 0), (3, 3, 1)], [0, 2]),  # row 1 was outvoted, and still makes a tie
    ],
)
def test_the_other_neighbourhoods(shape, others, chosen):
    assert selected_rows(lattice_with(*others, (3, 3, 1), **shape), len(others) + 1) == chosen


@pytest.mark.parametrize("neighbourhood", ["moore", "von-neumann"])
@pytest.mark.parametrize(("values", "far"), [(200, (128, 128)), (300, (256, 0)), (300, (257, 1))])
def test_a_distance_beyond_a_byte_does_not_wrap_round(neighbourhood, values, far):
    feature = Feature("a", tuple(map(str, range(values))))
    for other, chosen in ((far, [0, 1]), ((1, 0), [0])):
        lattice = new_lattice(Schema((feature, feature), ("-", "+")), 20, 10, 1, neighbourhood)
        rules.place(lattice, np.array([other, (0, 0)], float), np.array([0, 1], np.int32), 0)
        assert selected_rows(lattice, 2) == chosen


@pytest.mark.parametrize(
    ("parameters", "fits", "sizes"),
    [
        ({"threshold": 0.5}, [10, 26, 36, 46], [10, 21, 25, 28]),
        ({"threshold": 0.95}, [10, 21, 31, 41], [10, 17, 22, 26]),
        ({"threshold": 0.5, "gap": 18}, [10, 28, 46], [10, 23, 33]),
        ({"threshold": 0.5, "shrinks": False}, [10, 26, 36, 46], [10, 26, 36, 46]),
    ],
)
def test_a_fixed_threshold_a_gap_and_a_plain_window_by_hand(parameters, fits, sizes):
    """The model always says 0, and is wrong from row 21 on: 6 of the last 10 times by row 26."""
    stream = numeric_stream(np.zeros((50, 1)), np.arange(50) >= 20)
    base = DummyClassifier(strategy="constant", constant=0)
    outcome = evaluate_learner(
        make("windowing", stream, base=base, horizon=10, **parameters), stream
    )
    assert list(outcome.tables["fits"]["row"]) == fits
    assert list(outcome.tables["fits"]["size"]) == sizes


@pytest.mark.parametrize("window", [50, 110, 400])
def test_the_controls_know_the_size_of_the_shrunken_window_and_one_is_fitted_once(window):
    stream = noisy.hyperplane(6000, 1, dimensions=4, drifting=4, speed=4, drift="reflecting")
    reading = Reading("hyperplane", 6000, {"windowing": window}, clean_threshold=0.9, refit_gap=500)
    shrinking, once = (
        evaluate_learner(make(name, stream, **parameters), stream).tables["fits"]
        for name, parameters in (reading.method(s, "dt", 0) for s in ("windowing", "once"))
    )
    assert shrinking["size"].max() == shrunken_window_size(window)
    assert reading.method("short", "dt", 0)[1]["lifetime"] == 2 * shrunken_window_size(window)
    assert (list(once["row"]), list(once["size"])) == ([500], [500])


def test_the_change_rule():
    old = [(4, 4, 1), (2, 2, 0), (2, 3, 0), (0, 6, 0)]
    lattice = lattice_with(*old, (3, 3, 1), (2, 4, 0))
    assert selected_rows(lattice, 6) == [0, 1, 2, 3, 5]
    rules.apply_change_rule(lattice, np.array([4]))
    # Row 4 is back, and its older neighbours of the other class are gone. The neighbour of its
    # own class, the far cell and the newer neighbour stay.
    assert selected_rows(lattice, 6) == [0, 3, 4, 5]


def test_the_sign_test():
    assert sign_test(6, 0) == pytest.approx(2 / 64)
    for plus, minus in [(1, 1), (9, 2), (14, 30)]:
        assert sign_test(plus, minus) == pytest.approx(binomtest(plus, plus + minus).pvalue)

    def outcomes(*stretches):
        return np.array([c == "1" for c in "".join(stretches)])

    assert concept_changed(outcomes("1" * 10, "1111000000"), 10, 0.8)  # p = 0.031
    assert not concept_changed(outcomes("1" * 10, "1111100000"), 10, 0.8)  # p = 0.063
    assert not concept_changed(outcomes("0000000011", "1" * 10), 10, 0.1)  # fewer errors
    assert concept_changed(outcomes("1" * 10, "0" * 20), 10, 0.8)  # it looks back for a stable one


def test_the_threshold_and_the_convergence_time_by_hand():
    right = np.array([c == "1" for c in "1111111100111111110"])
    recent, threshold = accuracy_and_threshold(right, 4, 1.0, 2)
    assert np.isnan(recent[:3]).all()
    assert (recent[9], threshold[9]) == (0.5, pytest.approx(0.8 - 0.2))
    # Below in rows 10 to 12. With no tolerance also in rows 9, 13 and, unfinished, 19.
    labels, predictions = np.ones(len(right), np.int32), right.astype(np.int32)
    assert convergence_time(labels, predictions, 4, 1.0, 2) == 3
    assert convergence_time(labels, predictions, 4, 0.0, 2) == (5 + 1) / 2
    assert convergence_time(labels, predictions, 4, 1.0, 2, fixed=0.6) == 3
    assert convergence_time(labels, predictions, 4, 1.0, 2, fixed=0.8) == (5 + 1) / 2


@pytest.mark.parametrize(("dimensions", "radius"), [(4, 1), (5, 2), (10, 3)])
def test_the_radius_for_a_thousand_cells(dimensions, radius):
    schema = Schema((Feature("x"),) * dimensions, ("-", "+"))
    shares = new_lattice(schema, 1000, 10, 0).neighbour_probabilities
    assert np.flatnonzero(1000 * shares >= rules.TARGET_NEIGHBOURS)[0] == radius
    assert shares[1] == pytest.approx(0.28**dimensions)


PAPER = {"scaling": "recent", "max_neighbours": 0}
STREAMS = {
    "binned": noisy.hyperplane(1500, 1, dimensions=3, drifting=3, speed=2, noise=0.1),
    "continuous": drifting.mixed(1500, 2, numeric=3, nominal=1, concepts=4, noise=0.1),
}


@pytest.mark.parametrize("stream_name", STREAMS)
@pytest.mark.parametrize(
    ("name", "twin", "parameters"),
    [
        ("ca", twins.Automaton, {"lifetime": 240}),
        ("ca", twins.Automaton, {"lifetime": 240} | PAPER),
        ("ca", twins.Automaton, {"lifetime": 101, "radius": 2, "bins": 5, "base": "svm"} | PAPER),
        (
            "ca",
            twins.Automaton,
            {"lifetime": 120, "threshold": 0.7, "gap": 70} | PAPER | VON_NEUMANN,
        ),
        ("ca", twins.Automaton, {"lifetime": 120, "bins": 3} | PAPER | OWN_CELL),
        ("ca", twins.Automaton, {"lifetime": 120, "bins": 4, "history": True}),
        ("ca", twins.Automaton, {"lifetime": 240, "noise_rule": False}),
        ("ca", twins.Automaton, {"lifetime": 240, "change_rule": False} | PAPER),
        ("windowing", twins.Windowing, {"window": 200, "shrinks": False, "threshold": 0.75}),
        (
            "ensemble",
            twins.Ensemble,
            {"chunk_size": 60, "threshold": 0.7, "gap": 90, "base": "svm"},
        ),
        ("windowing", twins.Windowing, {"window": 300, "base": "anfis"}),
        ("ensemble", twins.Ensemble, {"chunk_size": 120, "members": 3, "base": "svm"}),
        ("ensemble", twins.Ensemble, {"chunk_size": 150, "refit": "chunk", "base": "anfis"}),
    ],
)
def test_agrees_with_its_slow_twin(stream_name, name, twin, parameters):
    stream = STREAMS[stream_name]
    learner = make(name, stream, horizon=40, **parameters)
    outcome = evaluate_learner(learner, stream)
    slow = twin(stream, learner.settings, BaseLearner(learner.settings.base, stream.schema, 1).fit)
    np.testing.assert_array_equal(outcome.predictions, slow.predictions)
    assert list(outcome.tables["fits"]["row"]) == slow.fits
    if name == "ca":
        assert len(outcome.alarms) == slow.changes
        assert slow.changes or stream_name == "binned"


@pytest.mark.parametrize("name", ["ca", "windowing", "ensemble"])
def test_the_block_size_changes_no_prediction(name, monkeypatch):
    expected = predictions_of(name, STREAMS["binned"], base="svm")
    monkeypatch.setattr(strategy, "BLOCK_ROWS", 7)
    np.testing.assert_array_equal(predictions_of(name, STREAMS["binned"], base="svm"), expected)


def test_without_its_rules_the_automaton_is_a_plain_window_of_half_its_lifetime():
    stream, off = STREAMS["continuous"], {"noise_rule": False, "change_rule": False}
    window = predictions_of("windowing", stream, window=150, shrinks=False)
    automaton = partial(predictions_of, "ca", stream, lifetime=300, history=True)
    np.testing.assert_array_equal(automaton(**off), window)
    for rule in off:
        assert (automaton(**off | {rule: True}) != window).any()


def test_fifty_dimensions_need_only_the_active_cells():
    stream = noisy.hyperplane(6000, 1, dimensions=50, drifting=2, speed=0.1)
    learner = make("ca", stream, base="svm")
    assert (learner.run(stream.features, stream.labels) == stream.labels)[3000:].mean() > 0.6
    assert len(pickle.dumps(learner)) < 2 * 2000 * 50 * 8


@pytest.mark.parametrize("name", ["ca", "windowing", "ensemble"])
@pytest.mark.parametrize(
    "base", [GaussianNB(), "sklearn.svm.SVC", "sklearn.tree:ExtraTreeClassifier"], ids=str
)
def test_any_scikit_learn_classifier_is_a_base(name, base):
    stream = drifting.mixed(1200, 1, concepts=1)
    outcome = evaluate_learner(make(name, stream, base=base), stream, snapshots=[100])
    used, alone = outcome.tables["training"]["used_row"], resolve(base)
    if "random_state" in alone.get_params():
        alone.set_params(random_state=1)
    alone.fit(stream.features[used], stream.labels[used])
    # No refit can come within a horizon of the first.
    np.testing.assert_array_equal(
        outcome.predictions[100:200], alone.predict(stream.features[100:200])
    )


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ("svn", "did you mean 'svm'"),
        ("sklearn.svm.Nope", "Nope"),
        ("sklearn.svm.SVR", "not a class"),
    ],
)
def test_a_wrong_base_is_named(base, cause):
    with pytest.raises(UserError, match=cause):
        make("ca", STREAMS["binned"], base=base)
