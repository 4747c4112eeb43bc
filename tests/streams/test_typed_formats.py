"""The formats in which a file says what its columns are."""

import io
import re
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from benchmarks import peer
from dialects import feather, workbook
from driftlab._utils.errors import UserError


def arff(label_type, *rows):
    return f"@relation r\n@attribute a real\n@attribute y {label_type}\n@data\n" + "\n".join(rows)


def arrow(**columns):
    buffer = io.BytesIO()
    parquet.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


def test_random_files_that_weka_writes_are_read_as_weka_reads_them(java, read, tmp_path):
    for seed, columns in enumerate(peer.arff_files(tmp_path, 300)):
        rows, _ = read((tmp_path / f"{seed}.arff").read_bytes())
        *features, ((_, *classes), labels) = columns
        kinds, filled = {}, []
        for (name, *values), cells in features:
            column = pd.Series(cells, dtype=float)
            if values and column.hasnans:
                values = list(dict.fromkeys([*values, ""]))
                column = column.fillna(values.index(""))
            kinds[name] = tuple(values) or None
            filled.append(column.ffill())
        assert (read.kinds, read.stream.schema.classes) == (kinds, tuple(classes)), seed
        assert rows == np.transpose(filled).tolist(), seed
        assert read.stream.labels.tolist() == np.nan_to_num(labels, nan=-1).tolist(), seed


def test_quotes_keep_escapes_padding_and_a_question_mark(read):
    content = arff(
        r"{'a\tb',atb,x,'x ','?'}", r"1,'a\tb'", "2,atb", "3,x", "4,'x '", "5,'?'", "6,?"
    )
    assert read(content)[1] == ["a\tb", "atb", "x", "x ", "?", None]


def test_weights_are_named(read):
    assert read(arff("{x,y}", "1,x", "2,y,{3}"))[1] == ["x", "y"]
    assert "weights from line 6" in read.notices


def test_a_numeric_label_has_one_class_for_each_number(read):
    assert read(arff("numeric", "{1 1.0}", "{0 2}", "1,0.0", "1,1"))[1] == ["1.0", "0", "0", "1.0"]


def test_options_overrule_what_is_declared(read):
    content = arff("{x,y,none}", "1,x", "2,none", "1.0,y")
    assert read(content, nominal="a", missing="none") == ([[0], [1], [0]], ["x", None, "y"])
    assert read.stream.schema.classes == ("x", "y")


def test_na_is_a_word_in_parquet(read):
    rows, labels = read(arrow(a=["NA", None, "", " NA "], y=["EU", "NA", None, "null"]))
    assert (rows, labels) == ([[0], [1], [1], [0]], ["EU", "NA", None, "null"])


def test_the_declared_type_rules(read):
    read(arrow(late=[None] * 1500 + ["u", "v"], zip=["01", "1"] * 751, y=["x"] * 1502))
    assert read.kinds == {"late": ("", "u", "v"), "zip": ("01", "1")}
    assert read(arrow(a=["1.5", "2"], y=["x", "y"]))[0] == [[1.5], [2]]
    assert "declared as text" in read.notices


def test_a_column_left_out_is_named_with_its_reason(read):
    frame = pd.DataFrame({"k": [5.5, 3], "v": [[1.0], [2.0]], "a": [1, 2], "y": ["x", "y"]})
    assert read(frame.set_index("k").to_parquet()) == ([[1], [2]], ["x", "y"])
    assert "'k' is the index that pandas saved" in read.notices
    assert "'v' has the type list" in read.notices
    assert read(None, numeric="k")[0] == [[5.5, 1], [3, 2]]
    counted = frame.set_axis(pd.RangeIndex(1, 5, 2, name="n")).drop(columns=["k", "v"])
    read(counted.to_parquet())
    assert "'n' holds row numbers" in read.notices
    assert read(None, numeric="n")[0] == [[1, 1], [3, 2]]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_duration_is_a_number_of_seconds(read, unit):
    waits = [timedelta(minutes=2), None, timedelta(days=2, seconds=1)]
    frame = pd.DataFrame({"wait": pd.Series(waits).dt.as_unit(unit), "y": list("xyx")})
    sheet = workbook([["wait", "y"], *zip(waits, "xyx", strict=True)])
    for content in (frame.to_parquet(), feather(frame, 1), sheet):
        assert read(content)[0] == [[120], [120], [172_801]]


@pytest.mark.parametrize("rows", [50, 10_001])
def test_the_option_that_a_notice_names_works(read, rows):
    numbers = np.random.default_rng(0).random(rows)
    texts, times = [f"s{n}" for n in range(rows)], pd.date_range("2024", periods=rows, freq="h")
    frame = pd.DataFrame({"n": range(rows), "t": times, "v": [[1]] * rows, "s": texts})
    frame = frame.assign(a=numbers, y=numbers > 0.5)
    indexed = (frame.set_index(name).to_parquet() for name in "nts")
    for content in (frame.drop(columns="v").to_csv(), frame.to_parquet(), *indexed):
        read(content)
        assert list(read.kinds) == ["a"]
        advice = re.findall(r"column '(\w+)'.*; --(\w+) would keep it", read.notices)
        assert sorted(advice) == [("n", "numeric"), ("s", "nominal")][: 1 + (rows == 50)]
        read(None, **{option: name for name, option in advice})
        assert len(read.kinds) == 1 + len(advice)


def test_json_lines_whose_types_and_keys_show_late(read):
    early = '{"a": 1, "b": null, "y": true}\n' * 60_000
    rows, labels = read(early + '{"y": false, "b": "red", "a": 2.5, "c": 7}\n')
    assert (rows[0], rows[-1], labels[-2:]) == ([1, 0, 7], [2.5, 1, 7], ["True", "False"])


def test_the_last_key_is_the_label_however_seldom_it_repeats(read):
    lines = (f'{{"a": 1, "b": 2, "y": "c{n}"}}\n' for n in range(30))
    assert read("".join(lines))[1] == [f"c{n}" for n in range(30)]


def test_a_sheet_has_truth_values_and_names_itself(read):
    content = workbook([["see the next sheet"]], [["a", "y"], [True, 1], [False, 0.0], [True, "1"]])
    assert read(content) == ([[0], [1], [0]], ["1", "0", "1"])
    assert "only the largest is read: 'Sheet2'" in read.notices


def test_a_folder_is_read_in_the_order_of_its_names(read):
    frame = pd.DataFrame({"a": range(12), "day": range(12), "y": ["x", "y"] * 6})
    frame.to_parquet(read.path, partition_cols=["day"], index=False)
    (read.path / "_SUCCESS").touch()
    assert read(None) == ([[n] for n in range(12)], frame.y.tolist())
    assert "'day' only names the folders" in read.notices
    assert read(None, "day", drop="y")[1] == list(map(str, range(12)))
    frame.to_parquet(read.path / "z.parquet")
    with pytest.raises(UserError, match=r"z\.parquet has other columns"):
        read(None)
    (read.path / "z.parquet").write_text("notes")
    with pytest.raises(UserError, match=r"z\.parquet is not Parquet"):
        read(None)
