import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import driftlab
from driftlab import ScikitClassifier
from driftlab.adapters import saving
from saved_samples import CASES, SAVED_AT, X, Y, river_rows, trained
from support import SAMPLES

RESUME = """
import pathlib, numpy as np, driftlab
rest = np.load("rest.npz")
for path in pathlib.Path().glob("*.saved"):
    model = driftlab.ScikitClassifier.load(path)
    np.save(path.stem, model.test_then_train(rest["rows"], rest["labels"]))
"""


def test_a_new_process_goes_on_as_an_unbroken_run(tmp_path):
    np.savez(tmp_path / "rest.npz", rows=X[SAVED_AT:], labels=Y[SAVED_AT:])
    for case in CASES:
        trained(case).save(tmp_path / f"{case}.saved")
    subprocess.run([sys.executable, "-c", RESUME], cwd=tmp_path, check=True)
    for case, (name, parameters) in CASES.items():
        unbroken = ScikitClassifier(name, parameters, {2: 4}).fit(X[:SAVED_AT], Y[:SAVED_AT])
        expected = unbroken.test_then_train(X[SAVED_AT:], Y[SAVED_AT:])
        np.testing.assert_array_equal(np.load(tmp_path / f"{case}.npy"), expected, case)


@pytest.mark.parametrize("folder", sorted(SAMPLES.glob("learners-format-*")), ids=lambda f: f.name)
def test_the_files_of_every_format_still_resume(folder):
    with np.load(folder / "expected.npz") as expected:
        for case in set(expected) - {"rows", "labels", "river"}:
            model = ScikitClassifier.load(folder / f"{case}.npz")
            found = model.test_then_train(expected["rows"], expected["labels"])
            np.testing.assert_array_equal(found, expected[case], case)
        pytest.importorskip("river")
        model = driftlab.RiverClassifier.load(folder / "river.npz")
        assert list(map(model.predict_one, river_rows(expected["rows"]))) == list(expected["river"])


def test_column_names_and_text_labels_survive(tmp_path):
    frame = pd.DataFrame(X, columns=["p", "q", "r"])
    ScikitClassifier("majority").fit(frame, pd.Series(Y, dtype=object)).save(tmp_path / "m")
    model = ScikitClassifier.load(tmp_path / "m")
    assert list(model.feature_names_in_) == ["p", "q", "r"]
    assert model.predict(frame[:1])[0] == pd.Series(Y).mode()[0]


def test_damaged_newer_and_unstorable_learners_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "model"
    trained("knn").save(path)
    whole = path.read_bytes()
    with pytest.raises(ValueError, match="without pickle"):
        ScikitClassifier("ca", {"base": "sklearn.svm.SVC"}).fit(X, Y).save(path)
    assert path.read_bytes() == whole

    flipped = bytes(byte ^ (200 < at < 230) for at, byte in enumerate(whole))
    for content in (
        b"",
        b"text",
        whole[:-30],
        flipped,
        (SAMPLES / "run-format-1.npz").read_bytes(),
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="damaged, or is not a saved learner"):
            ScikitClassifier.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(saving, "FORMAT_VERSION", 99)
        trained("knn").save(path)
    with pytest.raises(ValueError, match="newer driftlab"):
        ScikitClassifier.load(path)
