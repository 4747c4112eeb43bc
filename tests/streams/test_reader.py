import bz2
import gzip
import io
import lzma
from datetime import date

import numpy as np
import pandas as pd
import pytest

from dialects import feather, workbook
from driftlab._utils.errors import UserError
from support import zipped

H = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute class {x,y}\n@data\n"
CLEAN = "a,b,class\n1.5,2,x\n3,-4.25,y\n5,6,x\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))
CELLS = [list(FRAME), *FRAME.to_numpy().tolist()]
JSON = FRAME.to_json(orient="records", lines=True)
ROWS = CLEAN.split("\n", 1)[1]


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
    "R's index": '"","a","b","class"\n"1",1.5,2,"x"\n"2",3,-4.25,"y"\n"3",5,6,"x"\n',
    "R's table": '"a" "b" "class"\n"1" 1.5 2 "x"\n"2" 3 -4.25 "y"\n"3" 5 6 "x"\n',
    "an index saved twice": ",Unnamed: 0,a,b,class\n0,0,1.5,2,x\n1,1,3,-4.25,y\n2,2,5,6,x\n",
    "NumPy's header": "# " + CLEAN.replace(",", " "),
    "a title": "Readings of May\n\n" + CLEAN,
    "a title with a comma": "Readings, May\nSite 2\n" + CLEAN,
    "a padded title": "Readings,,\n,,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a semicolon after each row": CLEAN.replace("\n", ";\n"),
    "names in brackets": CLEAN.replace("a,b", "[a],[b]"),
    "names in braces": CLEAN.replace("a,b", "{a},{b}"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "libsvm": "# a, b\nx 1:1.5 2:2\ny qid:3 1:3 2:-4.25 # c\n\nx\t2:6 1:5",
    "arff with tabs and spaces": H.replace("x,y", "x y") + "1.5\t2\tx\n3 -4.25  'y'\n5, 6 x\n",
    "arff with weights": H + "1.5,2,x,{0.5}\n{0 3, 1 -4.25, 2 y}, {2}\n{0 5 1 6},\n",
    "arff below many comments": "% note\n" * 1500 + H + "1.5,2,x\n3,-4.25,y\n5,6,x\n",
    "parquet with bytes": FRAME.assign(**{"class": [b"x", b"y", b"x"]}).to_parquet(),
    "latin-1": CLEAN.replace("a,b", "größe,b").encode("latin-1"),
    "quoted decimal commas": 'a,b,class\n"1,5",2,x\n3,"-4,25",y\n5,6,x\n',
    "free text": "a,b,note,class\n1.5,2,all well,x\n3,-4.25,a bit low,y\n5,6,seen by eye,x\n",
    "arff with a date and a string": H.replace(
        "@attribute a", '@attribute t date "yyyy"\n@attribute s string\n@attribute a'
    )
    + "2001,'p,q',1.5,2,x\n2002,r,3,-4.25,y\n2003,s,5,6,x\n",
    "zip": zipped({"folder/t.csv": CLEAN, "__MACOSX/t.csv": ""}),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.set_axis([7, 3, 5]).astype({"class": "category"}).to_parquet(),
    "parquet with dates": FRAME.assign(t=pd.Timestamp(0))[["t", *FRAME]].to_parquet(
        compression="zstd"
    ),
    "parquet in gzip": gzip.compress(FRAME.to_parquet()),
    "dates last": FRAME.assign(t="2024-01-01").to_csv(index=False),
    "names of groups above the header": "Sizes,,Outcome\n" + CLEAN,
    "keel": "@relation r\n@attribute class{x, y}\n@attribute a real [1.5, 5.0]\n"
    "@attribute b real[-5,6]\n@attribute c integer [0, 1]\n@output class\n@inputs a, b\n@data\n"
    "x, 1.5, 2, 0\ny, 3, -4.25, <null>\nx, 5, 6, 1\n",
    "keel, with roles among the attributes": H.replace(
        "@attribute b", "@input a\n@attribute b"
    ).replace("@data", "@input b\n@outputs class\n@data")
    + ROWS,
    "arff with types on the next line": H.replace(" {", "\n {").replace("a num", "a\nnum") + ROWS,
    "arff with wrapped values": H.replace("x,y", "\nw, % c\n\n v\nx,y\n") + ROWS,
    "arff with a value on each line": H.replace("x,y", "x\ny") + ROWS,
    "feather": feather(FRAME, 1),
    "feather with an index": feather(FRAME.set_axis([7, 3, 5]).astype({"class": "category"}), 9),
    "json lines": JSON,
    "json lines in gzip": gzip.compress(JSON.encode()),
    "json lines with the label first": FRAME[["class", "a", "b"]].to_json(
        orient="records", lines=True
    ),
    "json lines of text": FRAME.astype(str).to_json(orient="records", lines=True),
    "json lines with an object": JSON.replace('{"a"', '{"x":{"a"').replace(',"class"', '},"y"'),
    "json lines with dates last": JSON.replace("class", "y").replace("}", ',"t":"2024-01-01"}'),
    "xlsx": workbook(CELLS),
    "xlsx in gzip": gzip.compress(workbook(CELLS)),
    "xlsx without a header": workbook(CELLS[1:], corner=(2, 3)),
    "xlsx with a title": workbook([["Readings, May"], [], *CELLS]),
    "xlsx with a title in the margin": workbook([["May"], *([None, *row] for row in CELLS)]),
    "xlsx with blank rows and columns": workbook(
        [each for a, *rest in CELLS for each in ([a, None, *rest], [])]
    ),
    "xlsx among other sheets": workbook([], [["Notes"], ["by", "me"]], CELLS, [["sum", 9.5]]),
    "xlsx with dates": workbook([["t", *CELLS[0]], *([date(2024, 1, 1), *r] for r in CELLS[1:])]),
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


def test_a_first_row_with_a_rare_label_is_no_header(read):
    assert read("1,2,y\n3,4,x\n5,6,x\n")[1] == ["y", "x", "x"]


def test_gaps_take_the_previous_value_across_blocks(read):
    features, labels = read("a,b,c,class\n?,1,,x\n2,NA,,?\n" + ",,,y\n" * 20_000)
    assert features[:2] == [[2, 1, 0], [2, 1, 0]]
    assert np.all(np.array(features[2:]) == [2, 1, 0])
    assert labels[:3] == ["x", None, "y"]
    assert "60004" in read.notices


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
        (bz2.compress(CLEAN.encode())[:12] + bytes(50), "damaged"),
        (bytes(range(256)), "not text"),
        (CLEAN.replace("5,6", "5,6x"), "line 4, column 'b'"),
        ("1,2o,3,x\n" + "1,2,3,x\n" * 5, "line 1, column '2'"),
        (CLEAN + '"1,234",2,x\n', "decimal point"),
        ("a,b,class\n" + "1,20%,x\n" * 5, "no units"),
        (CLEAN + '1,2,"x\n' + "1,2,x\n" * 2000, "line 5: a quotation mark"),
        ('[\n{"a": 1, "b": 2}\n]', "use CSV or JSON Lines"),
        ("// note\n" + JSON, "JSON parse error"),
        (JSON + '{"a": "low"}', "/a. changed from number to string in row 4"),
        (feather(FRAME, 1)[:-20], "damaged"),
        (workbook([]), "no rows"),
        (workbook(CELLS)[:-20], "damaged"),
        (workbook([*CELLS, [1, "2o", "x"]], corner=(2, 1)), "row 7, column 'b'"),
        (H.replace("x,y}", "x,y") + ROWS, "line 4"),
        (zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}), "spreadsheet"),
        ("#DIV/0!,1.5,0\n" + "1.1,2.0,1\n0.8,-0.7,0\n" * 20, "line 1, column '1'"),
        ("0.7,1.5,n.d\n" + "1.1,2.0,1\n0.8,-0.7,0\n" * 20 + "x,1,1\n", "line 42"),
        (CLEAN + "1,2,x\n" * 9 + "1_2,2,x\n", "'1_2' is not a number"),
        (CLEAN + '1,2,"x\n1,2,x\n', "line 5: a quotation mark is not closed"),
        (CLEAN + '1,2,"x\n1,2,y\n1,2,x"\n1,2,y\n', "line 5: a stray .* line 7"),
        ("1,高\n2,盾\n3,低\n".encode("shift-jis"), "--encoding"),
        ("1 1:2\n0 1:3 1:4\n", "line 2: '1:4' is not a new index"),
        ("1 1:2\n0 1:3\n1,0 1:4\n", "line 3: a row needs exactly one label"),
        ("1 1:2\n0 1:x\n", "line 2, column '1'"),
        ("1 1:2\n0 5000000:1\n", "limit is 100,000"),
        (FRAME.to_parquet()[:-20], "damaged"),
        (FRAME.assign(b=[1, np.inf, 2]).to_parquet(), "row 2, column 'b'"),
        ("1," * 100_001 + "x\n", "limit is 100,000"),
        ("1" * 10_000_001, "limit of 10,000,000"),
        ("a,b\n" + "".join(f"1,c{n}\n" for n in range(1001)), "limit of 1,000 classes"),
    ],
    ids=lambda value: repr(value[-20:]) if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_a_misspelt_target_lists_the_columns(read):
    with pytest.raises(UserError, match=r"did you mean 'class'.*a, b, class"):
        read(CLEAN, "clas")


def test_latin_1_labels_keep_their_spelling(read):
    assert read(CLEAN.replace("x", "süß").encode("latin-1"))[1] == ["süß", "y", "süß"]


def test_values_that_mix_numbers_and_words_are_nominal(read):
    assert read("2,a\n4,a\nmore,b\n" * 5)[0][:4] == [[0], [1], [2], [0]]


def test_parquet_gaps_and_numbered_classes(read):
    frame = pd.DataFrame({"a": [1, None, 3], "k": pd.array([2, None, 1], "Int64")})
    assert read(frame.to_parquet()) == ([[1], [1], [3]], ["2", None, "1"])


def test_doubtful_labels_draw_a_notice(read):
    read("class,a,note\nx,1,ok\ny,2,OK\nx,3,ok\n")
    assert "taken from 'note', not from 'class'" in read.notices
    assert "'ok' and 'OK' count as two classes" in read.notices
    read("a,day\n1,2024-01-01\n2,2024-01-02\n", "day")
    assert "'day', holds dates or times; see --target" in read.notices
    read("a,site\n1,north\n2,north\n")
    assert "only one class" in read.notices
