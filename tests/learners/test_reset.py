import numpy as np
import pandas as pd
import pytest
from river.drift import KSWIN

import driftlab
from benchmarks import peer
from driftlab.model import archive
from driftlab.streams.generators import drifting
from moa import recordings
from support import PROJECT, evaluate_learner, make, orders, predictions_of
from twins import reset as twin

STREAM = drifting.mixed(2500, seed=2, concepts=5)
PUBLISHED = pd.read_csv(PROJECT / "data/published/fhddm_table6.csv", comment="#")


@pytest.mark.parametrize("name", peer.DETECTORS)
def test_agrees_with_moas_recorded_output(recorded, name):
    found = predictions_of("reset", recordings.generated("noisy"), detector=name)
    np.testing.assert_array_equal(found, recorded[f"reset/{name}"])


@pytest.mark.usefixtures("java")
@pytest.mark.parametrize("source", ["electricity", "generated"])
def test_every_detector_gives_moas_prediction_on_every_row(real_stream, tmp_path, source):
    is_real = source == "electricity"
    stream = real_stream(source) if is_real else drifting.mixed(9000, seed=8, concepts=6, noise=0.2)
    arff = peer.write_arff(stream, tmp_path / "s.arff")
    cases = [*(("naive-bayes", name) for name in peer.DETECTORS), ("hoeffding-tree", "rddm")]
    moas = peer.learn_each(arff, [f"reset,base={base},detector={name}" for base, name in cases])
    for (base, name), expected in zip(cases, moas, strict=True):
        found = predictions_of("reset", stream, base=base, detector=name)
        np.testing.assert_array_equal(found, expected, f"{base} with {name}")


@pytest.mark.parametrize(
    "row", [*PUBLISHED.itertuples()], ids=lambda row: f"{row.base}-{row.detector}"
)
def test_the_published_rows_on_electricity_are_reproduced(real_stream, row):
    as_then = {"fhddm": "(window_size=25, delta=1e-7)", "adwin": "(clock=1, rises_only=false)"}
    stream, detector = real_stream("electricity"), row.detector + as_then.get(row.detector, "")
    result = evaluate_learner(make("reset", stream, base=row.base, detector=detector), stream)
    misprint = (row.base, row.detector) == ("hoeffding-tree", "ddm")  # see the file
    assert len(result.alarms) == row.alarms
    accuracy = 100 * np.mean(result.predictions == stream.labels)
    assert accuracy == pytest.approx(row.accuracy + misprint, abs=0.005)


@pytest.mark.parametrize("delay", [0, 150])
@pytest.mark.parametrize(
    ("base", "detector"),
    [
        ("naive-bayes", "ddm"),
        ("hoeffding-tree", "ewma"),
        ("knn", "eddm"),
        ("hat", "stepd"),
        ("naive-bayes", "sign-test"),
        ("majority", "stat"),
    ],
)
def test_both_loops_agree_with_a_slow_twin(base, detector, delay):
    stream = drifting.sudden(2500, 1, noise=0.1) if detector == "stat" else STREAM
    learner = make("reset", stream, base=base, detector=detector)
    result = evaluate_learner(learner, stream, delay=delay)
    predictions, alarms = twin.run(lambda: make(base, stream), detector, stream, delay)
    np.testing.assert_array_equal(result.predictions, predictions)
    assert result.alarms.tolist() == alarms != []


def test_the_compiled_loop_is_the_general_one_also_where_products_underflow():
    stream = drifting.mixed(900, seed=1, numeric=900, nominal=0, concepts=3, noise=0.2)
    ours, theirs = (
        evaluate_learner(make("reset", stream, detector=given), stream, probabilities=True)
        for given in ("stepd", driftlab.Detector("stepd"))
    )
    np.testing.assert_array_equal(ours.probabilities, theirs.probabilities)
    assert ours.alarms.tolist() == theirs.alarms.tolist() != []


class Never:
    drift_detected = False

    def update(self, error):
        pass


@pytest.mark.parametrize("base", ["mixture", "windowing", "retrain(base=dt,every=6h)"])
def test_without_an_alarm_it_is_its_base_under_late_labels(base):
    terms = {"time": "at", "label_time": "known", "drop": "order"}
    alone = driftlab.evaluate(orders(900), base.replace("(", ",").rstrip(")"), **terms)
    within = driftlab.evaluate(orders(900), f"reset,base={base}", {"detector": Never()}, **terms)
    assert within.predictions == alone.predictions
    pd.testing.assert_frame_equal(within.probabilities, alone.probabilities)
    eager = "ddm(warning_level=0.1,drift_level=0.5)"
    assert driftlab.evaluate(orders(900), f"reset,base={base},detector={eager}", **terms).alarms


@pytest.mark.parametrize("learner", ["reset,detector=ewma", "reset,base=mixture,detector=ewma"])
def test_a_saved_learner_goes_on_with_its_late_labels(tmp_path, learner):
    X, y = STREAM.features, STREAM.labels
    whole = driftlab.evaluate((X, y), learner, delay=90)
    driftlab.evaluate((X[:1060], y[:1060]), learner, delay=90).model.save(tmp_path / "m.npz")
    rest = driftlab.evaluate(
        (X[1060:], y[1060:]), driftlab.ScikitClassifier.load(tmp_path / "m.npz")
    )
    assert rest.predictions == whole.predictions[1060:]
    assert [1060 + row for row in rest.alarms] == [row for row in whole.alarms if row > 1060] != []


@pytest.mark.filterwarnings("ignore:ks_2samp")
def test_a_users_detector_is_named_in_any_form_and_gets_a_seed():
    def alarms(learner, **parameters):
        return driftlab.evaluate("sine,rows=700,changes=400", learner, parameters).alarms

    assert (
        alarms("reset,detector=river.drift.KSWIN(alpha=0.05)")
        == alarms("reset,detector=river.drift.KSWIN,detector.alpha=0.05")
        == alarms("reset", detector=KSWIN(alpha=0.05, seed=1))
        == alarms("reset,detector=kswin(alpha=0.05)")
        == alarms("reset,detector.alpha=0.05", detector="kswin")
        != []
    )


class Forgetful:
    def update(self, error):
        pass


class Asking(Never):
    def warning_detected(self):
        return False


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"detector": "dmm"}, "did you mean 'ddm'"),
        ({"detector.level": 2}, "unknown parameter 'level'"),
        ({"detector": "kswin(window_size=40)"}, "at least twice"),
        ({"base": "hoeffding-tree", "base.grace_period": 0}, "grace_period=0"),
        ({"base": "river.tree.HoeffdingTreeClassifier"}, "one of driftlab's other learners"),
        ({"detector": "argparse.Namespace"}, "no method update"),
        ({"detector": Forgetful()}, "Forgetful failed.*drift_detected"),
        ({"detector": Asking()}, "not a method"),
        ({"detector": Never}, "finished object"),
    ],
)
def test_a_mistake_is_explained(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        driftlab.evaluate("sine,rows=100", "reset", parameters)


def test_a_saved_file_names_nothing_to_import(tmp_path, monkeypatch):
    path = tmp_path / "m.npz"
    theirs = driftlab.evaluate("sine,rows=100", "reset,detector=river.drift.ADWIN").model
    with pytest.raises(ValueError, match="driftlab's own"):
        theirs.save(path)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "planted.py").write_text("open('imported', 'w')")
    driftlab.evaluate("sine,rows=100", "reset").model.save(path)
    file = archive.Archive(path.read_bytes())
    header = {key: file.header[key] for key in ("format", "kind", "learner", "schema")}
    for forged in ({"detector": "planted.X"}, {"base": "ca(base=planted.X)"}):
        content = file.content()
        content["parameters"] = forged
        path.write_bytes(archive.pack(header, content))
        with pytest.raises(ValueError, match="damaged"):
            driftlab.ScikitClassifier.load(path)
    assert not (tmp_path / "imported").exists()
