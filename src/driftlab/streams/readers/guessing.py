"""Inferring the types of a table's columns from a sample of its rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.notation import MISSING_WORDS, Notation, parse_number

LABEL_NAMES = frozenset({"class", "label", "target"})
DATES = "holds dates or times"
ROW_NUMBERS = "holds row numbers"

_MANY_NUMBERS = 10  # distinct numbers: more than a rating scale or a set of sizes would have

# The names that pandas, R and readr give to a saved index.
_INDEX_NAMES = re.compile(r"|Unnamed: \d+(\.\d+)?|X|\.\.\.1|index|__index_level_\d+__")
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d*|\d{1,3}([.' \xa0\u202f]\d{3})+),\d+([eE][-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+−]?(\d*|\d{1,3}(,\d{3})+)\.\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")
_BELOW_A_THOUSAND = re.compile(r"[-+−]?\d{1,3}")
# A formatted number, such as "$1,200" or "(5)". It does not count as a word, so its column stays
# numeric and the error message can quote the cell.
_FORMATTED_NUMBER = re.compile(r"[(\-+−$€£\s]*+\d[\d.,'\s]*+[%$€£)\-\s]*")
_WITH_UNIT = re.compile(r"([$€£]?)\s*+[-+−]?[\d.,]++\s*+((?:[^\W\d_]|[%$€£°/]){0,8}[23²³]?)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_OR_TIME = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(\D.*)?|\d\d?([-/.])\d\d?\3(\d\d|\d{4})(\D.*)?|\d\d?:\d\d.*"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d+.*|{_MONTH} \d\d?,? \d+.*",
    re.IGNORECASE,
)


def guess_notation(cells: set[str], separator: str, missing: tuple[str, ...]) -> Notation:
    """Decide for the whole table whether commas are decimal marks.

    A cell like "1,234" is ambiguous, so it is enough only if the separator is a semicolon.
    """
    with_commas = list(filter(_DECIMAL_COMMA.fullmatch, cells))
    points = list(filter(_DECIMAL_POINT.fullmatch, cells))
    sure_commas, sure_points = (
        sum(not _THOUSANDS.fullmatch(cell) for cell in marked) for marked in (with_commas, points)
    )
    if max(sure_commas, sure_points) >= _MANY_NUMBERS:  # and so no typos
        return Notation(missing, sure_commas > sure_points, shows_decimal_mark=True)
    likely = len(with_commas) > len(points)
    return Notation(missing, likely and (separator == ";" or sure_commas > 0))


def flag_ambiguous_thousands(columns: list[Column], cells: set[str]) -> None:
    """Add a remark to each column in which a decimal mark might separate thousands.

    In a column that also has 461, the cell 2.093 may mean 2093. There is no remark if any cell of
    the table shows that the mark is a decimal mark.
    """
    marked = (c for c in cells if _DECIMAL_COMMA.fullmatch(c) or _DECIMAL_POINT.fullmatch(c))
    if not all(map(_THOUSANDS.fullmatch, marked)):
        return
    for column in columns:
        example = next(filter(_THOUSANDS.fullmatch, column.sample), None)
        if (
            example
            and column.kind == "numeric"
            and any(map(_BELOW_A_THOUSAND.fullmatch, column.sample))
        ):
            column.remark = (
                f"has {example}, which is read as a fraction; --numeric confirms that, and if the "
                "mark separates thousands, save the file without it"
            )


def guess_column(name: str, cells: Sequence[str], notation: Notation) -> Column:
    counts = Counter(cells)
    for marker in notation.numeric_missing_markers:
        del counts[marker]
    column = Column(name, notation=notation, sample=cells, undecided=not counts)
    words = [cell for cell in counts if notation.number(cell) is None]
    if not words:
        return column
    if 2 * sum(counts[w] for w in words if _DATE_OR_TIME.fullmatch(w)) > counts.total():
        return replace(column, kind="left out", remark=DATES)
    if numeric := _try_numeric(column, counts, words):
        return numeric
    words = [word for word in words if not _FORMATTED_NUMBER.fullmatch(word)]
    # A few words among numbers are typos, and are reported when the column is read. Words that
    # recur beside a handful of numbers are values, as in "2, 4, more".
    word_count, distinct_numbers = sum(counts[word] for word in words), len(counts) - len(words)
    recurring = word_count > max(len(words), counts.total() / 10) and distinct_numbers <= 20
    if not words or (2 * word_count <= counts.total() and not recurring):
        return column
    phrases = len(counts) == counts.total() > 2 and all(" " in cell for cell in counts)
    if phrases or len(counts) > max(20, counts.total() / 2):
        remark = f"has {len(counts):,} different texts in {counts.total():,} rows"
        return replace(column, kind="left out", remark=remark, kept_as="nominal")
    return replace(column, kind="nominal", remark=_nominal_remark(words, distinct_numbers))


def as_numeric(column: Column) -> Column:
    """Make the column numeric, allowing for a unit and for words that mark missing values."""
    unit = _most_common_unit(set(column.sample))[0]
    markers = MISSING_WORDS.intersection(column.sample)
    notation = replace(column.notation, unit=unit, extra_missing=markers)
    return replace(column, kind="numeric", notation=notation, values={}, undecided=False)


def mark_row_numbers(columns: list[Column], samples: Iterable[Sequence[str]]) -> None:
    """Leave out leading columns that are a saved index: they would tell a learner the time."""
    for column, cells in zip(columns, samples, strict=False):
        may_be_a_feature = column.name in ("X", "index") and not _is_row_counter(cells)
        if may_be_a_feature or not _INDEX_NAMES.fullmatch(column.name):
            return
        column.leave_out(ROW_NUMBERS)


def _is_row_counter(cells: Sequence[str]) -> bool:
    numbers = list(map(parse_number, cells))
    return numbers[:1] in ([0], [1]) and all(
        a is not None and b == a + 1 for a, b in pairwise(numbers)
    )


def _try_numeric(column: Column, counts: Counter[str], words: list[str]) -> Column | None:
    """Return a numeric column if the words are numbers with one unit, or mark missing values."""
    unit, with_unit = _most_common_unit(counts)
    others = set(words) - with_unit
    numbers = [cell for cell in counts if cell not in others]
    varied = len(numbers) >= _MANY_NUMBERS
    if any(unit) and varied and 2 * len(others) < len(with_unit):
        remark = f"is read as numbers in {''.join(unit)!r}; --nominal would keep its texts"
    elif set(words) <= MISSING_WORDS and numbers and (varied or not all(map(_is_integer, numbers))):
        remark = f"is read as numbers, with {words[0]!r} for a gap; --missing confirms that"
    else:
        return None
    return replace(as_numeric(column), remark=remark)


def _is_integer(cell: str) -> bool:
    return cell.lstrip("+-−").isdecimal()


def _most_common_unit(distinct: Iterable[str]) -> tuple[tuple[str, str], set[str]]:
    """Return the unit that most of the numbers have, if any, and the cells that have it."""
    units = {
        cell: (match[1], match[2]) for cell in distinct if (match := _WITH_UNIT.fullmatch(cell))
    }
    for unit, _ in Counter(units.values()).most_common(1):
        cells = {cell for cell in units if units[cell] == unit}
        if any(unit) and 2 * len(cells) > len(units):
            return unit, cells
    return ("", ""), set()


def _nominal_remark(words: list[str], distinct_numbers: int) -> str:
    """Return a remark if a nominal column might really be numeric, and otherwise ""."""
    with_unit = [word for word in words if _WITH_UNIT.fullmatch(word)]
    if len(with_unit) >= _MANY_NUMBERS:
        return (
            f"is taken as nominal, though {with_unit[0]!r} looks like a measurement, since its "
            "units differ; --nominal confirms that"
        )
    if distinct_numbers >= max(_MANY_NUMBERS, len(words)) or (
        distinct_numbers and set(words) <= MISSING_WORDS
    ):
        return (
            f"is taken as nominal, since it has {words[0]!r} among its numbers; --nominal "
            "confirms that, and --missing would make the word a gap"
        )
    return ""
