"""Table 1's methods against the programs that the paper ran, by the hashes of their predictions."""

from hashlib import sha256

import pytest

from driftlab.evaluation.metrics import score
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.replication.experiments.config import default_config
from driftlab.replication.reporting.results import published
from support import make, predictions_of

ORIGINALS = published("original_predictions").itertuples(index=False, name=None)


@pytest.mark.parametrize(("name", "method", "rows", "expected"), list(ORIGINALS))
def test_every_row_is_predicted_as_by_the_original(real_stream, name, method, rows, expected):
    stream, entry = real_stream(name), default_config()["methods"][method]
    learner = make(entry["learner"], stream, **entry["parameters"])
    found = learner.run(stream.features[:rows], stream.labels[:rows])
    assert sha256(found.astype("<i4").tobytes()).hexdigest() == expected


@pytest.mark.parametrize("name", ["spam", "covtype"])
def test_the_preset_authors_gives_table_1_to_the_last_digit(real_stream, name):
    stream = real_stream(name)
    labels, found = (
        stream.labels[100:],
        predictions_of("syncstream", stream, preset="authors")[100:],
    )
    scores = score(Result(Protocol(), stream.schema.classes, 0.0, labels, found))
    paper = published("syncstream_table1").set_index(["stream", "method"])
    for metric in ("accuracy", "precision", "recall", "f1"):
        assert round(scores[metric], 4) == paper[metric][name, "syncstream-pca"]
