"""Small saved learners, one of each kind of state. Those in samples/ were written by `write`.

A sample is never rewritten. A new format adds a folder: PYTHONPATH=tests python -m saved_samples
"""

import numpy as np

from driftlab import ScikitClassifier, evaluate
from driftlab.detectors.registry import DETECTORS
from driftlab.learners.registry import LEARNERS
from driftlab.model.saving import FORMAT_VERSION
from driftlab.streams.generators import drifting
from support import SAMPLES, orders

SMALL = {
    "syncstream": {"max_prototypes": 60, "chunk_size": 200, "concept_interval": 400},
    "hat": {"grace_period": 50},
    "ozabag-adwin": {"members": 3},
    "awe": {"chunk_size": 300, "stored": 3},
    "arf": {"members": 2, "threads": 2},
    "srp": {"members": 2},
    "leveraging-bag": {"members": 2},
    "sam-knn": {"capacity": 200},
    "iblstreams": {"initial_cases": 60, "capacity": 100},
    "knn": {"window": 50},
    "ca": {"lifetime": 200},
    "windowing": {"window": 150, "base": "svm"},
    "ensemble": {"chunk_size": 100, "members": 2, "base": "anfis"},
    "retrain": {"every": 250, "window": 400, "base": "dt"},
}
CASES = {name: (name, SMALL.get(name)) for name in LEARNERS}
CASES["syncstream-stat"] = (
    "syncstream",
    SMALL["syncstream"] | {"preset": "printed", "detector": "stat"},
)
CASES["reset-knn"] = ("reset", {"base": "knn", "base.window": 50, "detector": "sign-test"})
CASES |= {
    f"reset-{name}": ("reset", {"detector": name})
    for name in DETECTORS
    if name not in ("ddm", "sign-test")
}
CASES["sam-knn-scaled"] = ("sam-knn", SMALL["sam-knn"] | {"scaling": "robust"})

STREAM = drifting.mixed(1400, 7, numeric=2, nominal=1)
X, Y = STREAM.features, np.array(STREAM.schema.classes)[STREAM.labels]
SAVED_AT = 1100


def trained(case):
    return ScikitClassifier(*CASES[case], nominal={2: 4}).fit(X[:SAVED_AT], Y[:SAVED_AT])


def river_rows(rows):
    return [{"a": a, "b": b, "kind": f"v{kind:.0f}"} for a, b, kind in rows.tolist()]


def in_service(row_id):
    """The labels of its last 30 rows are yet to come, and others are not yet due."""
    frame, terms = orders(150).round({"size": 3}), {"time": "at", "label_time": "known"}
    terms |= {"id": row_id} if row_id else {"drop": "order"}
    model = evaluate(frame[:120], "windowing,horizon=20", **terms).model
    served = evaluate(frame[120:].drop(columns=["known", "late"]), model)
    return model, served.predictions, frame[120:]


def write(folder):
    from driftlab import RiverClassifier

    expected = {"rows": X[SAVED_AT:], "labels": Y[SAVED_AT:]}
    for case in CASES:
        model = trained(case)
        model.save(folder / f"{case}.npz")
        expected[case] = model.test_then_train(X[SAVED_AT:], Y[SAVED_AT:])
    # A model that remembers a delay, and whose last rows still wait for their labels.
    model = evaluate((X[:SAVED_AT], Y[:SAVED_AT]), "knn", SMALL["knn"], delay=20).model
    model.save(folder / "delayed.npz")
    expected["delayed"] = model.test_then_train(X[SAVED_AT:], Y[SAVED_AT:])
    model = RiverClassifier("naive-bayes", capacity=5)
    for row, label in zip(river_rows(X[:SAVED_AT]), Y.tolist(), strict=False):
        model.learn_one(row, label)
    model.save(folder / "river.npz")
    expected["river"] = [model.predict_one(row) for row in river_rows(X[SAVED_AT:])]
    for row_id in ("order", None):
        model, expected["served"], labels = in_service(row_id)
        model.save(folder / f"waiting-by-{row_id or 'cells'}.npz")
    labels.to_csv(folder / "labels.csv", index=False)
    np.savez_compressed(folder / "expected.npz", **expected)


if __name__ == "__main__":
    target = SAMPLES / f"learners-format-{FORMAT_VERSION}"
    target.mkdir()
    write(target)
