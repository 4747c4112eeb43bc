import hashlib
import io
import zipfile
from pathlib import Path

import numba
import numpy as np
import pandas as pd

from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.protocol import Protocol
from driftlab.jit.linking import KernelCompiler
from driftlab.learners.registry import learner_class
from driftlab.model.model import Model
from driftlab.model.spec import LearnerSpec
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream

PROJECT = Path(__file__).resolve().parents[1]
SHARED = PROJECT.parent / "shared"
SAMPLES = PROJECT / "tests" / "samples"


def numeric_stream(features, labels, classes=None):
    features, labels = np.asarray(features, float), np.asarray(labels)
    described = tuple(Feature(f"x{j}") for j in range(features.shape[1]))
    names = tuple(map(str, range(classes or labels.max() + 1)))
    return Stream.of(Schema(described, names), features, labels)


def make(name, stream, **parameters):
    return learner_class(name)(stream.schema, **parameters)


def evaluate_learner(learner, stream, **protocol):
    """A learner that the test has made itself, in the one loop."""
    width = stream.features.shape[1]
    fitted = FittedSchema(learner.schema, (), ColumnLayout.plain(width), np.zeros(width))
    model = Model(LearnerSpec("given"), learner=learner, fitted=fitted)
    return evaluate(model, stream, Protocol(events=True, **protocol))


def predictions_of(name, stream, **parameters):
    return make(name, stream, **parameters).run(stream.features, stream.labels)


def readings(rows=1500):
    """A made-up table with a date, numbers, words, truth values and gaps."""
    random = np.random.default_rng(0)
    heat, load = random.normal(300, 20, rows).round(2), random.random(rows).round(4)
    site = random.choice(["north", "south", "east"], rows)
    wear = (heat - 300) / 20 + (site == "south") + load + random.normal(0, 0.3, rows)
    columns = {"heat": heat, "load": load, "site": site, "night": random.random(rows) < 0.3}
    state = np.array(["ok", "worn", "broken"])[np.digitize(wear, [0.7, 1.7])]
    frame = pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=rows, freq="h"), **columns, "state": state}
    )
    for name in ("load", "site", "state"):
        frame.loc[random.integers(1, rows, 30), name] = None
    return frame


def sensor_like(rows=700):
    """Made-up rows in the format of the Sensor file, whose labels have gaps and reach 58."""
    random = np.random.default_rng(0)
    labels = random.choice([1, 2, 7, 58], rows)
    values = random.normal(labels[:, None], 1, (rows, 5))
    lines = (",".join([*(f"{v:.4f}" for v in values[i]), str(labels[i])]) for i in range(rows))
    return ("\n".join(lines) + "\n").encode()


def git_blob_sha1(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_csv(stream, path, names=None):
    names = names or stream.schema.classes
    rows = zip(stream.features.tolist(), stream.labels, strict=True)
    path.write_text("".join(f"{','.join(map(str, row))},{names[label]}\n" for row, label in rows))
    return path


def small(name):
    """Parameters that make the large ensembles quick, and that fill SAM-kNN's memory."""
    sizes = {"arf": {"members": 3}, "srp": {"members": 3}, "sam-knn": {"capacity": 300}}
    sizes["retrain"] = {"base": "dt", "every": 25, "window": 300}
    return sizes.get(name, {})


def compiled(function):
    """A test's own kernel, through which it can call helpers."""
    return numba.njit(function, pipeline_class=KernelCompiler)


def orders(rows, seed=0):
    """Times with ties, and labels that are known out of order."""
    random = np.random.default_rng(seed)
    size, shop = random.random(rows), np.resize(["north", "south", "west"], rows)
    minutes, waits = 5 * random.integers(0, 3, rows).cumsum(), 5 * random.integers(0, 30, rows)
    at = pd.Timestamp("2024-03-01") + pd.to_timedelta(minutes, "min")
    is_late = size + 0.2 * (shop == "west") + random.normal(0, 0.1, rows) > 0.75
    columns = {"order": [f"A{n}" for n in range(rows)], "at": at, "size": size, "shop": shop}
    known = at + pd.to_timedelta(waits, "min")
    return pd.DataFrame(columns | {"known": known, "late": np.where(is_late, "yes", "no")})
