import pandas as pd

from driftlab.plotting.tables import NOT_RUN, Table

NAMES = ["=1+1", "<b>x</b>|", "50%_a&b"]
TABLE = Table(
    pd.DataFrame({"part": ["p", "p", "q"], "name": NAMES, "score": [-0.12345, NOT_RUN, None]}),
    {"name": ("Name", ""), "score": ("Score", ".2f")},
    "A caption",
    section_by=("part",),
)


def test_csv_keeps_numbers_whole_and_formulas_as_text():
    assert TABLE.csv() == "part,name,score\np,'=1+1,-0.12345\np,<b>x</b>|,not run\nq,50%_a&b,\n"


def test_markdown_keeps_text_as_text():
    assert TABLE.markdown().splitlines()[4:] == [
        "| **p** |  |",
        "| =1+1 | −0.12 |",
        r"| &lt;b>x&lt;/b>\| | not run |",
        "| **q** |  |",
        r"| 50%\_a&amp;b |  |",
    ]


def test_latex_keeps_text_as_text():
    assert r"50\%\_a\&b &  \\" in TABLE.latex()
    assert r"\textless{}b\textgreater{}x" in TABLE.latex()
    assert "$-$0.12" in TABLE.latex()
