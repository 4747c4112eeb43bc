"""What a sample of a table without declared types says about its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from driftlab.streams.readers.columns import MISSING, Column, parse_number

LABEL_NAMES = frozenset({"class", "label", "target"})

# As pandas, R and readr name a saved index.
_INDEX_NAMES = re.compile(r"|Unnamed: \d+(\.\d+)?|X|\.\.\.1|index|__index_level_\d+__")
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+")
_DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")
# A number as it is printed for people. It is refused by name, not taken for a word.
_DRESSED_NUMBER = re.compile(r"[(\-+−$€£\s]*\d[\d.,'\s]*[%$€£)\-\s]*")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_OR_TIME = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(\D.*)?|\d\d?([-/.])\d\d?\3(\d\d|\d{4})(\D.*)?|\d\d?:\d\d.*"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d+.*|{_MONTH} \d\d?,? \d+.*",
    re.IGNORECASE,
)


def uses_decimal_commas(cells: set[str], separator: str) -> bool:
    """One answer for a whole table. "1,234" alone settles nothing, except between semicolons."""
    with_commas = list(filter(_DECIMAL_COMMA.fullmatch, cells))
    if len(with_commas) <= sum(1 for cell in cells if _DECIMAL_POINT.fullmatch(cell)):
        return False
    return separator == ";" or not all(map(_THOUSANDS.fullmatch, with_commas))


def guess_column(name: str, cells: Sequence[str], decimal_comma: bool = False) -> Column:
    counts = Counter(cell for cell in cells if cell not in MISSING)
    words = [cell for cell in counts if parse_number(cell, decimal_comma) is None]
    if 2 * sum(counts[w] for w in words if _DATE_OR_TIME.fullmatch(w)) > counts.total():
        return Column(name, "text")
    words = [word for word in words if not _DRESSED_NUMBER.fullmatch(word)]
    # A few words among numbers are typos, and are reported when the column is read. Words that
    # recur beside a handful of numbers are values, as in "2, 4, more".
    worded, numbers = sum(counts[word] for word in words), len(counts) - len(words)
    recurring = worded > max(len(words), counts.total() / 10) and numbers <= 20
    if not words or (2 * worded <= counts.total() and not recurring):
        return Column(name, decimal_comma=decimal_comma)
    phrases = len(counts) == counts.total() > 2 and all(" " in cell for cell in counts)
    seldom_repeats = len(counts) > max(20, counts.total() / 2)
    return Column(name, "text" if phrases or seldom_repeats else "nominal")


def is_index(name: str, cells: Sequence[object]) -> bool:
    """Whether a leading column only numbers the rows, which would tell a learner the time."""
    if not _INDEX_NAMES.fullmatch(name):
        return False
    if name not in ("X", "index"):
        return True
    numbers = [parse_number(str(cell)) for cell in cells]
    return numbers[:1] in ([0], [1]) and all(
        a is not None and b == a + 1 for a, b in pairwise(numbers)
    )


def is_header(
    first: Sequence[str], below: Sequence[Sequence[str]], decimal_comma: bool, target: str | None
) -> bool:
    """Whether the first row differs in kind from the columns below it."""
    strangers = [cell not in cells for cell, cells in zip(first, below, strict=True)]
    above_numbers = [
        cell
        for cell, cells in zip(first, below, strict=True)
        if cell not in MISSING and guess_column("", cells, decimal_comma).kind == "numeric"
    ]
    words = [cell for cell in above_numbers if parse_number(cell, decimal_comma) is None]
    # One word among a row's numbers is a typo, unless it stands where a label's name would.
    if len(words) > 1 or (words and (len(above_numbers) == 1 or words[0] in (first[0], first[-1]))):
        return len(words) > 1 or not words[0][0].isdigit()
    names = {name.lower() for name, new in zip(first, strangers, strict=True) if new}
    expected = LABEL_NAMES | {target.lower()} if target else LABEL_NAMES
    if any(parse_number(name) is None for name in names & expected):
        return len(below[0]) > 1
    # pandas numbers the columns that have no names.
    counting = [cell for cell in first[:-1] if cell]
    numbered = len(counting) > 1 and counting == [str(n) for n in range(len(counting))]
    if above_numbers and not numbered:
        return False
    return 2 * sum(strangers) > len(first) or (numbered and strangers[-1])
