"""Random tables come back as they were written, from Arrow and line by line alike."""

import numpy as np
import pytest

import dialects
from driftlab._utils.errors import UserError
from driftlab.streams.readers import arrow_csv, body


@pytest.fixture(params=["by line", "by Arrow"])
def way(request, monkeypatch):
    """Small chunks, and a check that Arrow took some."""
    taken, parse = [], arrow_csv.ArrowParser.parse

    def watched(*arguments):
        cells = parse(*arguments)
        taken.append(cells is not None)
        return cells

    if request.param == "by Arrow":
        monkeypatch.setattr(arrow_csv.ArrowParser, "parse", watched)
        monkeypatch.setattr(body, "SMALL_CHARACTERS", 0)
        monkeypatch.setattr(body, "CHUNK_CHARACTERS", 500)
        monkeypatch.setattr(body, "CHARACTERS_FOR_A_COLUMN", 0)
    yield
    assert any(taken) == (request.param == "by Arrow")


@pytest.mark.slow
@pytest.mark.parametrize("write", [dialects.delimited, dialects.arff])
def test_text_formats(read, way, write):
    for seed in range(150):
        frame = dialects.random_table(seed)
        assert read(write(frame, seed)) == dialects.expected(frame, write is dialects.arff), seed


@pytest.mark.parametrize(
    "write", [dialects.parquet, dialects.feather, dialects.json_lines, dialects.xlsx]
)
def test_other_formats(read, write):
    for seed in range(30):
        frame = dialects.random_table(seed)
        assert read(write(frame, seed)) == dialects.expected(frame), seed


def test_libsvm_as_scikit_learn_writes_it(read):
    for seed in range(50):
        random = np.random.default_rng(seed)
        features = random.normal(0, 9, (40, 7)).round(5) * (random.random((40, 7)) < 0.3)
        features[0], labels = 1, random.integers(-1, 3, 40)
        content = dialects.libsvm(features, labels, seed)
        assert read(content) == (features.tolist(), list(map(str, labels))), seed


GOOD = "1,2,x\n3,4,y\n" * 600


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,2o,x", "line 1203, column 'b': '2o'"),
        ("0x10,2,x", "line 1203, column 'a'"),
        ("1,1e200,x", "line 1203, column 'b'.*too large"),
        ("1,2", "line 1203 has 2 cells"),
        ("1,2,x,y", "line 1203 has 4 cells"),
        ('1,2,"x', "line 1203: a quotation mark"),
        ('1,2,"x\n1,2,y"', "line 1203: a stray"),
    ],
)
def test_a_late_fault_has_its_line(read, way, line, cause):
    with pytest.raises(UserError, match=cause):
        read(f"a,b,class\n\n{GOOD}{line}\n{GOOD}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "rows", "labels"),
    [
        (",,", [], []),
        (" ", [], []),
        ('5, 6, "x"', [[5, 6]], ["x"]),
        ("+5,−6.5, x ", [[5, -6.5]], ["x"]),
        ("5000000000,,", [[5e9, 4]], [None]),
        ('5,6,"x\nz"', [[5, 6]], ["x\nz"]),
    ],
)
def test_a_late_oddity_is_read_at_any_place_in_its_chunk(read, way, line, rows, labels):
    for pairs in range(600, 645, 1):
        before = "1,2,x\n3,4,y\n" * pairs
        found = read(f"{before}{line}\n1,2,x\n")
        assert [part[2 * pairs : -1] for part in found] == [rows, labels]
