"""Tables that can be misread. Each is read rightly or named, and an option settles it."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from driftlab import ScikitClassifier, evaluate
from driftlab._utils.errors import DriftlabWarning, UserError

RANDOM = np.random.default_rng(0)
NUMBERS = RANDOM.normal(1, 1, 60).round(3).tolist()
LABELS = RANDOM.choice(["yes", "no"], 60).tolist()
SHUFFLED = RANDOM.permutation(60).tolist()


def table(cells, header="a,b,label", separator=","):
    """Numbers, then these cells, then the labels."""
    rows = [[str(NUMBERS[i % 60]), str(cell), LABELS[i % 60]] for i, cell in enumerate(cells)]
    return "".join(separator.join(row) + "\n" for row in [header.split(",")] * bool(header) + rows)


def second(rows):
    return [row[1] for row in rows[0]]


@pytest.mark.parametrize("header", ["a,b,label", ""])
@pytest.mark.parametrize("cell", ['"p (q; {})"', "p|{}", "p;{}", '"p|q;{}"'])
def test_another_separator_inside_cells(read, header, cell):
    rows, labels = read(table([cell.format(i % 3) for i in range(60)], header))
    assert rows == [[number, i % 3] for i, number in enumerate(NUMBERS)]
    assert labels == LABELS


def test_two_separators_that_both_fit_are_named(read):
    content = "red,green;x\nred,blue;y\n" * 5
    read(content)
    assert "--separator" in read.notices
    assert read(content, separator=",")[1][:2] == ["green;x", "blue;y"]
    assert not read.notices


def test_a_true_cell_of_several_lines_is_one_row_and_is_named(read):
    assert len(read(table(["p", '"q, r\ns, t"', "p"]))[1]) == 3
    assert "line 3 has a quoted cell" in read.notices


@pytest.mark.parametrize("form", ["{} kg", "{}ms", "${}", "{} %", "{} m2"])
def test_numbers_with_one_unit(read, form):
    content = table(map(form.format, SHUFFLED))
    assert second(read(content)) == SHUFFLED
    assert "--nominal" in read.notices
    read(content, nominal="b")
    assert (len(read.kinds["b"]), read.notices) == (60, "")


def test_a_second_unit_is_never_read_as_the_first(read):
    with pytest.raises(UserError, match="line 42, column 'b': '3 lb'"):
        read(table([*(f"{n} kg" for n in range(40)), "3 lb"]))
    read(table([f"{n % 20} {'kg' if n % 2 else 'lb'}" for n in range(60)]))
    assert "looks like a measurement" in read.notices


def test_a_few_sizes_stay_nominal_until_told(read):
    content = table(["36 months", "60 months"] * 5)
    assert second(read(content))[:2] == [0, 1]
    assert second(read(content, numeric="b"))[:2] == [36, 60]


@pytest.mark.parametrize("gap", ["None", "-", ".", "unknown"])
@pytest.mark.parametrize("every", [1.5, 20])
def test_other_words_for_a_gap(read, gap, every):
    cells = [n if i % every < 1 or not i else gap for i, n in enumerate(NUMBERS)]
    filled = pd.Series([np.nan if cell == gap else cell for cell in cells]).ffill().tolist()
    assert second(read(table(cells))) == filled
    assert f"{gap!r} for a gap" in read.notices
    assert second(read(table(cells), missing=gap)) == filled
    assert "for a gap" not in read.notices


def test_an_unknown_word_among_many_numbers_is_named(read):
    content = table([n if i % 4 == 0 else "low" for i, n in enumerate(NUMBERS)])
    read(content)
    assert "--missing" in read.notices
    read(content, missing="low")
    assert read.kinds["b"] is None


def test_a_number_for_a_gap_matches_any_spelling_and_keeps_the_usual_gaps(read):
    rows, labels = read(table([5, -99, "-99.0", "NA", 6]) + "1,7,?\n1,8,-99\n", missing=-99)
    assert [row[1] for row in rows] == [5, 5, 5, 5, 6, 7, 8]
    assert labels[-2:] == [None, None]


@pytest.mark.parametrize("header", ["2019,2020,result", "400.5,410.5,kind"])
def test_a_header_of_numbers(read, header):
    assert read(table(NUMBERS[::-1], header))[1] == LABELS
    assert "--no-header" in read.notices
    assert len(read(None, header=False)[1]) == 61


def test_a_first_row_that_might_be_a_header_is_named(read):
    content = table(NUMBERS[::-1], "1,2,result")
    assert len(read(content)[1]) == 61
    assert "line 1 is taken for a row" in read.notices
    assert (read(content, header=True)[1], read.notices) == (LABELS, "")


def test_a_row_of_units_is_left_out(read):
    header, rows = table(NUMBERS[::-1]).split("\n", 1)
    for units in ("kg,m/s,", "[kg],[m],[-]", ",$,"):
        assert read(f"{header}\n{units}\n{rows}")[1] == LABELS
        assert "line 2 is taken for the columns' units" in read.notices
    with pytest.raises(UserError, match="line 2, column 'a'"):
        read(f"{header}\nkg,,yes\n{rows}")


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "\xa0,", "'."])
def test_thousands_beside_a_plain_decimal_mark(read, marks):
    numbers = [461, 2093, 1_200_300, -4321.5] * 15
    content = table([f"{n:,}" for n in numbers], separator=";").replace(",", "_")
    content = content.translate({ord("_"): marks[0], ord("."): marks[1]})
    assert second(read(content)) == numbers
    assert "thousands" not in read.notices


def test_a_code_that_seldom_repeats_can_be_kept(read):
    read(table(f"s{n % 50}" for n in range(60)))
    assert "50 different texts in 60 rows" in read.notices
    read(None, nominal=["b"])
    assert len(read.kinds["b"]) == 50


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_may_separate_thousands_is_named(read, mark):
    content = f"a;label\n461;x\n2{mark}093;y\n"
    assert read(content)[0] == [[461], [2.093]]
    assert "thousands" in read.notices
    read(content, numeric="a")
    assert not read.notices
    read(content + f"0{mark}5;x\n")
    assert not read.notices


def test_encodings(read):
    assert read("1,高\n2,盾\n3,低\n".encode("shift-jis"), encoding="shift-jis")[1] == [*"高盾低"]
    assert read("\ufeff1,x\n2,y\n", encoding="utf-8")[0] == [[1], [2]]
    for encoding in ("utf-8", "cp1252"):
        assert read(("1,x\n" * 100_000 + "2,süß\n").encode(encoding))[1][-1] == "süß"


def test_the_label_is_the_last_column_that_is_not_dropped(read):
    assert read("a,kind,note\n1,x,p\n2,y,p\n", drop="note") == ([[1], [2]], ["x", "y"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drop": "bb"}, "did you mean 'b'"),
        ({"drop": "b", "nominal": "b"}, "only one of"),
        ({"drop": "label", "target": "label"}, "cannot be dropped"),
        ({"separator": "::"}, "one character"),
        ({"separator": ";"}, "--separator"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"encoding": "hex"}, "unknown encoding"),
        ({"numeric": "b"}, "line 2, column 'b'"),
    ],
)
def test_a_wrong_option_is_refused(read, options, cause):
    with pytest.raises(UserError, match=cause):
        read(table("pqp"), **options)


def test_libsvm_labels_are_numbers_and_a_row_may_be_empty(read):
    assert read("+1 2:1\n-1\n1.0 0:4 3:2\n") == (
        [[0, 0, 1, 0], [0, 0, 0, 0], [4, 0, 0, 2]],
        ["+1", "-1", "+1"],
    )


def test_options_and_warnings_in_python():
    frame = pd.DataFrame({"id": range(60), "a": NUMBERS, "code": [7, 9, -1] * 20, "y": LABELS})
    with pytest.warns(DriftlabWarning) as met:
        evaluate(frame, "majority")
    assert "column 'id' is an id" in str(met[0].message)
    assert met[0].filename == __file__
    model = evaluate(frame, "majority", drop="id", nominal=["code"], missing=-1).model
    assert [f.values for f in model._model.learner.schema.features] == [None, ("7", "9", "")]


def test_a_saved_learner_keeps_its_gaps_and_its_dropped_columns(driftlab, tmp_path):
    (tmp_path / "day.csv").write_text("id,a,y\n1,5,x\n2,-99,y\n")
    options = ("--missing=-99", "--drop", "id", "--save", "model.npz")
    assert not driftlab("evaluate", "day.csv", "--learner", "majority", *options).returncode
    told = driftlab("evaluate", "day.csv", "--resume", "model.npz", "--save", "model.npz").stderr
    assert "new to the model" not in told
    assert ScikitClassifier.load(tmp_path / "model.npz")._model.fitted.latest.tolist() == [5]


def test_a_shorter_libsvm_file_goes_on_with_the_model(tmp_path):
    (tmp_path / "1").write_text("+1 1:1 5:1\n-1 2:1\n")
    (tmp_path / "2").write_text("1 1:1\n-1 2:1\n")
    model = evaluate(tmp_path / "1", "knn").model
    assert evaluate(tmp_path / "2", model).scores["accuracy"] == 1


def test_inspect(driftlab, tmp_path):
    content = "when;size;site;y\n2024-01-01;1,5;süd;x\n2024-01-02;;ost;y\n2024-01-03;3;ost;x\n"
    (tmp_path / "t.csv").write_bytes(content.encode("cp1252"))
    found = json.loads(driftlab("inspect", "t.csv", "--json").stdout)
    assert [found[key] for key in ("separator", "encoding", "header", "rows")] == [
        *(";", "windows-1252", True, 3)
    ]
    assert found["columns"] == [
        {"name": "when", "kind": "left out", "reason": "holds dates or times"},
        {"name": "size", "kind": "numeric", "range": [1.5, 3], "missing": 1},
        {"name": "site", "kind": "nominal", "values": ["süd", "ost"], "missing": 0},
        {"name": "y", "kind": "label", "values": ["x", "y"]},
    ]
    shown = driftlab("inspect", "t.csv", "--drop", "site").stdout
    assert "separator  semicolon" in shown and "'site'  left out  is dropped" in shown
    done = driftlab("evaluate", "t.csv", "--learner", "majority", "--json")
    assert json.loads(done.stdout)["nominal"] == ["site"]
    assert "taken as nominal" in done.stderr and "'site' (2)" in done.stderr


def test_standard_input_and_output(tmp_path):
    command = [sys.executable, "-m", "driftlab", "evaluate", "-", "--learner", "no-change"]
    done = subprocess.run(
        [*command, "--predictions", "-", "--json"],
        input="1,x\n2,y\n3,x\n",
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert done.stdout == "\nx\ny\n"
    assert json.loads(done.stderr.splitlines()[-1])["rows"] == 3
    assert not list(tmp_path.iterdir())
