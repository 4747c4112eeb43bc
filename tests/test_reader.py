import bz2
import gzip
import lzma

import numpy as np
import pytest

from driftlab.errors import UserError
from driftlab.streams.reader import read_file

H = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute class {x,y}\n@data\n"
CLEAN = "a,b,class\n1.5,2,x\n3,-4.25,y\n5,6,x\n"


@pytest.fixture
def read(tmp_path):
    def read_content(content, target=None):
        path = tmp_path / "stream"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        stream = read_file(path, tmp_path / "prepared", target)
        names = [*stream.schema.classes, None]
        return stream.features.tolist(), [names[label] for label in stream.labels]

    return read_content


SAME_TABLE = {
    "clean": CLEAN,
    "no header": CLEAN.split("\n", 1)[1],
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "quoted": '"a,1","b","class"\n"1.5",2,"x"\n3,-4.25,"y"\n5,6,x',
    "pandas index": ",a,b,class\n0,1.5,2,x\n1,3,-4.25,y\n2,5,6,x\n",
    "numbered columns": CLEAN.replace("a,b,class", "0,1,2"),
    "dates": "when,a,b,class\n2024-01-01,1.5,2,x\n2024-01-02,3,-4.25,y\n2024-01-03,5,6,x\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "arff as MOA writes it": H + "\n1.5,2,x,\n3,-4.25,y,\n5,6,x,\n",
    "arff with comments": "% a, b\n" + H.upper().replace("X,Y", "x, 'y'") + "1.5,2,'x' % c\n"
    "3, -4.25, y\n{0 5, 1 6}\n",
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_one_table_in_many_forms(read, form):
    assert read(SAME_TABLE[form]) == ([[1.5, 2], [3, -4.25], [5, 6]], ["x", "y", "x"])


def test_sparse_arff_omits_zeros_and_first_values(read):
    assert read(H + "{1 2}\n{0 3,2 y}\n{}\n") == ([[0, 2], [3, 0], [0, 0]], ["x", "y", "x"])


def test_arff_quotes(read):
    header = "@relation r\n@attribute \"c,d\" real\n@attribute k { 'x 1', 'y,2%' }\n@data\n"
    assert read(header + "1,'y,2%'\n2, 'x 1'\n{1 'y,2%'}\n")[1] == ["y,2%", "x 1", "y,2%"]


def test_labels_are_names_and_words_are_nominal(read):
    assert read("2,red,5\n1,blue,6\n2,red,7\n", "1") == ([[0, 5], [1, 6], [0, 7]], ["2", "1", "2"])


def test_gaps_take_the_previous_value_across_blocks(read, caplog):
    features, labels = read("a,b,c,class\n?,1,,x\n2,NA,,?\n" + ",,,y\n" * 20_000)
    assert features[:2] == [[0, 1, 0], [2, 1, 0]]
    assert np.all(np.array(features[2:]) == [2, 1, 0])
    assert labels[:3] == ["x", None, "y"]
    assert "60004" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("a,b,class\n", "no labelled rows"),
        ("1\n2\n", "at least one feature"),
        (CLEAN + "1,2,x\n" * 9 + "1,2o,x\n", "line 14, column 'b': '2o' is not a number"),
        (CLEAN + "1,x\n", "line 5 has 2 cells"),
        (CLEAN + "inf,1,x\n", "line 5, column 'a'"),
        (CLEAN + "1e200,1,x\n", "too large"),
        ("a,b\n" + "".join(f"1,{n / 7}\n" for n in range(99)), "continuous"),
        (H + "1,2,z\n", "'z' is not one of the declared"),
        (H + "{7 1}\n", "line 6"),
        (H.replace("@data\n", ""), "no @data"),
        (gzip.compress(CLEAN.encode())[:-10], "damaged"),
        (bytes(range(128, 256)), "not UTF-8"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_a_misspelt_target_lists_the_columns(read):
    with pytest.raises(UserError, match=r"did you mean 'class'.*a, b, class"):
        read(CLEAN, "clas")
