"""The detectors that watch numbers, against MOA and River."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from river import drift, forest, naive_bayes, tree

import driftlab
from driftlab.detectors.base import ALARM
from driftlab.detectors.registry import DETECTORS
from driftlab.state import SavedState
from driftlab.streams.generators import drifting
from moa import recordings
from support import make

ERRORS = recordings.detector_inputs(takes_shares=False)
ON_NUMBERS = [name for name, kind in DETECTORS.items() if kind.watches != "rows"]


def signals_of(detector, values):
    found = []
    while len(found) < len(values):
        found += detector.watch(values[len(found) :, None], np.zeros(0, np.int32)).tolist()
    return found


def alarms_of(detector, values):
    return [n for n, x in enumerate(values, 1) if (detector.update(x), detector.drift_detected)[1]]


@pytest.mark.parametrize("case", recordings.DETECTORS)
def test_every_signal_is_moas(recorded, case):
    name, _, parameters = recordings.DETECTORS[case]
    values = recordings.detector_inputs(DETECTORS[name].watches != "errors")
    found = signals_of(DETECTORS[name](1, **parameters), values)
    np.testing.assert_array_equal(found, recorded[f"signals/{case}"])
    assert ALARM in found


@pytest.mark.parametrize(("size", "delta"), [(100, 1e-6), (25, 1e-7), (7, 0.2)])
def test_fhddm_agrees_with_river(size, delta):
    ours = alarms_of(driftlab.Detector("fhddm", window_size=size, delta=delta), ERRORS)
    assert ours == alarms_of(drift.binary.FHDDM(size, delta), 1 - ERRORS) != []


@pytest.mark.filterwarnings("ignore:ks_2samp")
@pytest.mark.parametrize(
    "parameters",
    [
        {"seed": 1},
        {"seed": 7, "window_size": 400, "stat_size": 20, "alpha": 0.02},
        {"seed": 3, "window_size": 40, "stat_size": 5, "alpha": 0.01},
    ],
    ids=str,
)
def test_kswin_agrees_with_river(parameters):
    values = np.random.default_rng(0).normal(np.repeat([0, 1, 1, -1, 0], 300)).round(1)
    ours = alarms_of(driftlab.Detector("kswin", **parameters), values)
    assert ours == alarms_of(drift.KSWIN(**parameters), values) != []


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_blocks_and_saved_states_change_no_signal(name):
    kind, schema, found = DETECTORS[name], drifting.PLANE, []
    detector, cuts = kind(1), np.random.default_rng(0).integers(len(ERRORS), size=60)
    for start, stop in pairwise(sorted([0, *cuts, len(ERRORS)])):
        found += signals_of(detector, ERRORS[start:stop])
        state, detector = detector.state(), kind(1)
        detector.restore(SavedState(state, schema))
    assert found == signals_of(kind(1), ERRORS)


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_the_public_detector_gives_the_same_signals(name):
    values, detector, found = ERRORS[:3000], driftlab.Detector(name), []
    for n, value in enumerate(values):
        detector.update((bool(value), int(value), value, [value])[n % 4])
        found.append(2 * detector.drift_detected + detector.warning_detected)
        detector = pickle.loads(pickle.dumps(detector)) if n % 700 == 0 else detector
    assert found == signals_of(DETECTORS[name](1), values)
    assert detector.clone().update(values) == (ALARM in found)
    assert 0.25 < detector.measure < 0.65  # the rate has been 0.4 for 1,500 inputs


def test_the_sign_test_raises_the_automatons_alarms():
    stream = drifting.sudden(12_000, seed=1, noise=0.05)
    output = make("ca", stream).test_then_train(stream.features, stream.labels)
    errors = (output.predictions != stream.labels)[100:]  # it predicts from its first fit on
    found = alarms_of(driftlab.Detector("sign-test"), errors.tolist())
    assert found == (np.flatnonzero(output.alarms) - 99).tolist() != []


def river_score(model, rows=3000):
    stream, right = drifting.sudden(rows, seed=1), 0
    for (a, b), label in zip(stream.features.tolist(), stream.labels.tolist(), strict=True):
        right += model.predict_one({"a": a, "b": b}) == label
        model.learn_one({"a": a, "b": b}, label)
    return right / rows


@pytest.mark.parametrize(
    "model",
    [
        lambda new: drift.DriftRetrainingClassifier(naive_bayes.GaussianNB(), new("ddm")),
        lambda new: forest.ARFClassifier(
            2, drift_detector=new("hddm-a"), warning_detector=new("hddm-w"), seed=1
        ),
        lambda new: tree.HoeffdingAdaptiveTreeClassifier(drift_detector=new("adwin"), seed=1),
    ],
    ids=["retraining", "forest", "adaptive tree"],
)
def test_a_detector_works_inside_rivers_models(model):
    assert river_score(model(driftlab.Detector).clone()) > river_score(naive_bayes.GaussianNB())


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("ddm", 1.5, "from 0 to 1, not 1.5"), ("hddm-w", -1, "not -1"), ("eddm", 0.3, "0 or 1")],
)
def test_a_value_that_is_no_error_is_refused(name, value, cause):
    with pytest.raises(ValueError, match=cause):
        driftlab.Detector(name).update([0, value])
