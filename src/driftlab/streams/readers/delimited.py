"""CSV, TSV and similar tables. The layout is inferred from the first rows."""

import re
from collections.abc import Iterator

from driftlab._utils.errors import UserError, warn
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.body import read_blocks
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.dialect import Dialect, guess_dialect, most_common_width
from driftlab.streams.readers.guessing import (
    flag_ambiguous_thousands,
    guess_column,
    guess_notation,
    mark_row_numbers,
)
from driftlab.streams.readers.heading import (
    drop_titles,
    is_header,
    is_header_by_schema,
    is_row_of_units,
)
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
    table = _make_table(text, Dialect(","), columns, 1, named=True, header=False)
    table.declared = True
    return table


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
            "this looks like JSON, HTML or XML; use CSV or JSON Lines, or name a --separator"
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
    notation = guess_notation(distinct, dialect.separator, options.missing)
    by_column = list(zip(*body, strict=True)) or [()] * width
    named = options.header
    if named is None and fitted:
        named = is_header_by_schema(first, fitted)
    if named is None:
        named = is_header((rows[0][0], first), by_column, notation, target)
    if not named:
        by_column = [(cell, *below) for cell, below in zip(first, by_column, strict=True)]
    # If a faulty row is above the header, start at that row so that reading it raises the error.
    start = sample[0][0]
    skips_header = named and start == rows[0][0]
    has_second_row = skips_header and len(rows) > 2 and rows[1] == sample[1]
    if has_second_row and is_row_of_units(body[0], [c[1:] for c in by_column], notation):
        start, by_column = rows[1][0], [cells[1:] for cells in by_column]
        warn(f"line {start} is taken for the columns' units, and is left out")
    names = first if named else [str(n + 1) for n in range(width)]
    columns = [guess_column(*pair, notation) for pair in zip(names, by_column, strict=True)]
    if dialect.separator != ",":
        flag_ambiguous_thousands(columns, distinct)
    if any(names[1:]):
        mark_row_numbers(columns, by_column)
    dialect = dialect.with_trailing_separators(full_width - width)
    return _make_table(text, dialect, columns, start, named, skips_header)


def _make_table(
    text: Text, dialect: Dialect, columns: list[Column], start: int, named: bool, header: bool
) -> RawTable:
    """The table begins on line `start`. `header` says whether that line must be skipped."""

    def blocks(wanted: Wanted) -> Iterator[CellBlock]:
        text.rewind(start - 1)
        if header:
            next(dialect.records(text.lines(), start, iter(())))
        dialect.first_multiline_cell = None
        yield from read_blocks(text, dialect, len(columns), wanted)
        if line := dialect.first_multiline_cell:
            notice = f"line {line} has a quoted cell of several lines, which count as one row"
            table.notices["lines"] = notice

    form = {"format": "delimited", "separator": dialect.separator, "header": header}
    table = RawTable(columns, blocks, named=named, form=form, untyped=True)
    return table
