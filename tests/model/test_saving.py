import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import driftlab
from driftlab import ScikitClassifier
from driftlab.model import archive, saving
from saved_samples import CASES, SAVED_AT, X, Y, river_rows, trained
from support import SAMPLES, SHARED

RESUME = """
import pathlib, numpy as np, driftlab
rest = np.load("rest.npz")
for path in pathlib.Path().glob("*.saved"):
    model = driftlab.ScikitClassifier.load(path)
    np.save(path.stem, model.test_then_train(rest["rows"], rest["labels"]))
"""


@pytest.mark.slow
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
        for case in set(expected) - {"rows", "labels", "river", "served"}:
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


FOLDERS = sorted(SAMPLES.glob("learners-format-*"))
STORED = [
    pytest.param(folder, case, id=f"{case}-{folder.name}")
    for folder in (FOLDERS[0], FOLDERS[-1])  # those between are read as the latest is
    for case in CASES
    if (folder / f"{case}.npz").exists()
]


@pytest.mark.parametrize("case", [c for c in CASES if (FOLDERS[0] / f"{c}.npz").exists()])
def test_format_1_becomes_todays_format_whole(case, tmp_path):
    ScikitClassifier.load(FOLDERS[0] / f"{case}.npz").save(tmp_path / "m")
    model = ScikitClassifier.load(tmp_path / "m")
    assert model.get_params() == trained(case).get_params()
    with np.load(FOLDERS[0] / "expected.npz") as expected:
        found = model.test_then_train(expected["rows"], expected["labels"])
        np.testing.assert_array_equal(found, expected[case])


def test_format_1_saved_before_iblstreams_has_fixed_its_metric():
    """The sample has learned the first 30 rows."""
    model = ScikitClassifier.load(FOLDERS[0] / "iblstreams-early.npz")
    fresh = ScikitClassifier(**model.get_params()).partial_fit(X[:30], Y[:30], np.unique(Y))
    for each in (model, fresh):
        each.partial_fit(X[30:100], Y[30:100])
    np.testing.assert_equal(model._model.learner.state(), fresh._model.learner.state())


def goes_on_or_is_refused(path):
    try:
        model = ScikitClassifier.load(path)
    except ValueError as error:
        assert "damaged" in str(error)
        return None
    return model.test_then_train(X[SAVED_AT:], Y[SAVED_AT:]).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "case"), STORED)
def test_no_flipped_bit_goes_unnoticed(folder, case, tmp_path):
    """Format 1 has no checksum of its own, so there a bit of a date or the like may flip freely."""
    whole, random = (folder / f"{case}.npz").read_bytes(), np.random.default_rng(0)
    allowed = [None, goes_on_or_is_refused(folder / f"{case}.npz")][: 1 + (folder == FOLDERS[0])]
    for bit in random.integers(8 * len(whole), size=60):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        (tmp_path / "m").write_bytes(damaged)
        assert goes_on_or_is_refused(tmp_path / "m") in allowed


def edited_copies(path, copy, edit):
    """For each array that `edit` changes, a file with sound checksums. Yields the array's name."""
    with np.load(path) as file:
        arrays = dict(file)
    for name, array in arrays.items():
        if array.ndim and array.size and (edited := edit(array.copy())) is not None:
            np.savez(buffer := io.BytesIO(), **arrays | {name: edited})
            body = buffer.getvalue()[:-2] + (64).to_bytes(2, "little")  # the comment's length
            copy.write_bytes(body + archive._checksum(body))
            yield name


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "case"), STORED)
def test_an_array_cut_short_is_refused_or_is_one_of_any_length(folder, case, tmp_path):
    path, copy = folder / f"{case}.npz", tmp_path / "m"
    expected = goes_on_or_is_refused(path)
    if next(edited_copies(path, copy, np.copy), None):  # so the rewriting itself does no harm
        assert goes_on_or_is_refused(copy) == expected
    for name in edited_copies(path, copy, lambda array: array[:-1]):
        found = goes_on_or_is_refused(copy)
        any_length = name.endswith(("outcomes", "training"))
        assert found is None or any_length or (folder == FOLDERS[0] and case in WITH_LISTS), name


# Format 1 numbers its arrays, so those of any length cannot be told by their names.
WITH_LISTS = {"ca", "windowing", "ensemble"}


@pytest.mark.slow
@pytest.mark.parametrize("case", [c for c in CASES if (FOLDERS[-1] / f"{c}.npz").exists()])
def test_a_wild_index_is_refused_or_does_no_harm(case, tmp_path):
    random, copy = np.random.default_rng(0), tmp_path / "m"

    def edit(array):
        if array.dtype.kind == "i":
            array.flat[random.integers(array.size)] = random.choice([-9, -1, 0, 3, 77, 10**9])
            return array

    for _ in range(4):
        for _ in edited_copies(FOLDERS[-1] / f"{case}.npz", copy, edit):
            assert set(goes_on_or_is_refused(copy) or ()) <= set(Y)


@pytest.mark.skipif(not (SHARED / "inputs").is_dir(), reason="../shared is not here")
def test_the_damaged_files_that_once_hung_and_crashed():
    assert ScikitClassifier.load(SHARED / "inputs" / "intact.npz").classes_.size
    for name in ("flip_hangs.npz", "edited_short.npz"):
        with pytest.raises(ValueError, match="damaged"):
            ScikitClassifier.load(SHARED / "inputs" / name)
