"""Tables with one row to a line: CSV, TSV and their kin. The layout is read off the first rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from driftlab.errors import UserError
from driftlab.streams.columns import MISSING, Column, Record, TextTable, parse_number

SAMPLE_ROWS = 1000

# On equal evidence the earlier wins: "1,5;2,5" has decimal commas.
_SEPARATORS = "\t;|, "
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b.*|\d{1,2}:\d\d.*")


def read_delimited(lines: Iterator[str], columns: list[Column] | None = None) -> TextTable:
    """Read a table. Where its `columns` are known, it has no header and nothing is guessed."""
    opening = list(islice(lines, SAMPLE_ROWS))
    separator = "," if columns else _separator(opening)
    records = _records(chain(opening, lines), separator)
    if columns:
        return TextTable(columns, records)

    sample = list(islice(records, SAMPLE_ROWS))
    width = len(sample[0][1])
    rows = [[cell.strip() for cell in cells] for _, cells in sample if len(cells) == width]
    if 2 * len(rows) < len(sample):
        usual = Counter(len(cells) for _, cells in sample).most_common(1)[0][0]
        raise UserError(
            f"line {sample[0][0]} has {width} cells and most lines have {usual}; "
            "the table must start on the first line"
        )
    first, *body = rows
    by_column = list(zip(*body, strict=True)) or [()] * width
    if not _is_header(first, by_column, separator):
        names, by_column = [str(n + 1) for n in range(width)], list(zip(*rows, strict=True))
    else:
        names, sample = first, sample[1:]
    columns = [_column(*pair, separator) for pair in zip(names, by_column, strict=True)]
    return TextTable(columns, chain(sample, records))


def _records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UserError(f"line {reader.line_num}: {error}") from error


def _separator(lines: list[str]) -> str:
    """The first separator that splits most lines into the same number of cells."""
    for separator in _SEPARATORS:
        widths = Counter(len(cells) for _, cells in _records(lines[:100], separator))
        if not widths:
            raise UserError("the file has no rows")
        width, count = widths.most_common(1)[0]
        if width > 1 and 2 * count >= widths.total():
            return separator
    raise UserError("no table with at least one feature and a label was found")


def _is_header(first: list[str], by_column: Sequence[Sequence[str]], separator: str) -> bool:
    """Whether the first row differs in kind from those below it."""
    pairs = list(zip(first, by_column, strict=True))
    above_numbers = [
        cell
        for cell, below in pairs
        if cell not in MISSING and _column("", below, separator).kind == "numeric"
    ]
    if any(parse_number(cell.replace(",", ".")) is None for cell in above_numbers):
        return True
    # pandas numbers the columns that have no names.
    numbered = len(first) > 2 and first[:-1] == [str(n) for n in range(len(first) - 1)]
    if above_numbers and not numbered:
        return False
    return 2 * sum(cell not in below for cell, below in pairs) > len(pairs)


def _column(name: str, cells: Sequence[str], separator: str) -> Column:
    present = [cell for cell in cells if cell not in MISSING]
    decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, present)) and separator != ","
    numbers = sum(parse_number(cell, decimal_comma) is not None for cell in present)
    # A few words among numbers are typos, and are reported as such when the column is read.
    if numbers >= 0.8 * len(present):
        return Column(name, decimal_comma=decimal_comma)
    dates = all(map(_DATE_OR_TIME.fullmatch, present))
    seldom_repeats = len(set(present)) > max(20, len(present) / 2)
    return Column(name, "text" if dates or seldom_repeats else "nominal")
