"""CSV, TSV and similar tables. The layout is inferred from the first rows."""

import re
from collections.abc import Iterator
from itertools import islice

from driftlab._utils.errors import UserError, warn
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.body import read_blocks
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.dialect import Dialect, guess_dialect, most_common_width
from driftlab.streams.readers.guessing import (
    flag_ambiguous_thousands,
    guess_column,
    mark_row_numbers,
    uses_decimal_commas,
)
from driftlab.streams.readers.heading import drop_titles, is_header, is_header_by_schema
from driftlab.streams.readers.notation import Notation
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.readers.tables import CellBlock, RawTable, Wanted, check_width
from driftlab.streams.readers.text import Text

_MARKUP = re.compile(r'\s*(\{\s*["\'}]|\[\s*[\[\]{"\'\d-]|<!doctype|<html|<\?xml)', re.IGNORECASE)


def read_with_known_columns(
    text: Text, columns: list[Column], missing: tuple[str, ...]
) -> RawTable:
    """Read a comma-separated table that has no header and whose columns are already known."""
    columns = [column.with_notation(Notation(missing)) for column in columns]
    return _make_table(text, Dialect(","), columns, 1, named=True, header=False)


def read_delimited(
    text: Text,
    first_lines: list[str],
    target: str | None,
    options: ReadOptions,
    fitted: FittedSchema | None,
) -> RawTable:
    if not "".join(first_lines).strip():
        raise UserError("the file has no rows")
    if _MARKUP.match("".join(first_lines[:5])) and not options.separator:
        raise UserError(
            "this looks like JSON, HTML or XML; use CSV, ARFF or Parquet, or name a --separator"
        )
    dialect = guess_dialect(
        first_lines, options.separator, bool(fitted and fitted.layout.width == 2)
    )
    records = dialect.records(iter(first_lines), 1, text.lines())
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in records]
    if not sample:
        raise UserError("the file has no rows")
    full_width = width = most_common_width(sample)
    check_width(width)
    sample = drop_titles(sample, width)
    rows = [(line, cells) for line, cells in sample if len(cells) >= width]
    while width > 2 and not any(cells[width - 1] for _, cells in rows):
        width -= 1
    first, *body = (cells[:width] for _, cells in rows)

    distinct = {cell for row in (first, *body) for cell in row}
    notation = Notation(options.missing, uses_decimal_commas(distinct, dialect.separator))
    by_column = list(zip(*body, strict=True)) or [()] * width
    named = options.header
    if named is None and fitted:
        named = is_header_by_schema(first, fitted)
    if named is None:
        named = is_header((rows[0][0], first), by_column, notation, target)
    if not named:
        by_column = [(cell, *below) for cell, below in zip(first, by_column, strict=True)]
    names = first if named else [str(n + 1) for n in range(width)]
    columns = [guess_column(*pair, notation) for pair in zip(names, by_column, strict=True)]
    if dialect.separator != ",":
        flag_ambiguous_thousands(columns, distinct)
    if any(names[1:]):
        mark_row_numbers(columns, by_column)
    # If a faulty row is above the header, start at that row so that reading it raises the error.
    start = sample[0][0]
    skips_header = named and start == rows[0][0]
    dialect = dialect.with_trailing_separators(full_width - width)
    return _make_table(text, dialect, columns, start, named, skips_header)


def _make_table(
    text: Text, dialect: Dialect, columns: list[Column], start: int, named: bool, header: bool
) -> RawTable:
    """The table begins on line `start`. `header` says whether that line must be skipped."""

    def blocks(wanted: Wanted) -> Iterator[CellBlock]:
        text.rewind()
        for _ in islice(text.lines(), start - 1):
            pass
        if header:
            next(dialect.records(text.lines(), start, iter(())))
        dialect.first_multiline_cell = None
        yield from read_blocks(text, dialect, len(columns), wanted)
        if line := dialect.first_multiline_cell:
            warn(f"line {line} has a quoted cell of several lines, which count as one row")

    form = {"format": "delimited", "separator": dialect.separator, "header": header}
    return RawTable(columns, blocks, named=named, form=form)
