"""Reading a table for a trained model while its lines arrive: delimited text, or JSON Lines.

What a file's reader infers from its first thousand lines comes here from the model and the first.
"""

import json
import re
import warnings
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.errors import UserError
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.conversion import convert, with_fitted_gaps, with_fitted_roles
from driftlab.streams.readers.dialect import Dialect, guess_dialect
from driftlab.streams.readers.guessing import guess_column, guess_notation, mark_row_numbers
from driftlab.streams.readers.heading import is_header_by_schema, is_row_of_units
from driftlab.streams.readers.notation import MISSING, Notation, parse_number
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.readers.tables import RawTable, blocks_of
from driftlab.streams.readers.text import SAMPLE_LINES
from driftlab.streams.stream import Stream

# A row's line, and its cells or what is wrong with it.
Row = tuple[int, Any]

_NOT_TEXT = re.compile(
    rb"\x1f\x8b|\xfd7zXZ|BZh|PK\x03\x04|\xd0\xcf|PAR1|ARROW1|\xff\xfe|\xfe\xff|.*\0"
)
_SAMPLE_CELLS = 10  # enough to tell a column's unit from a typo
_MAX_LINES_PER_ROW = 100


class Lines:
    """Bytes in, and whole lines out."""

    def __init__(self, encoding: str | None) -> None:
        self._encodings = [encoding] if encoding else ["utf-8", "cp1252"]
        self.unfinished = bytearray()

    def feed(self, content: bytes) -> list[str]:
        """Empty `content` ends the input."""
        self.unfinished += content
        end = self.unfinished.rfind(b"\n") + 1 if content else len(self.unfinished)
        lines = bytes(self.unfinished[:end]).splitlines()
        del self.unfinished[:end]
        return [self._decode(line.removeprefix(BOM_UTF8)) + "\n" for line in lines]

    def _decode(self, line: bytes) -> str:
        for encoding in self._encodings:
            try:
                return line.decode(encoding)
            except UnicodeError:
                continue
        return "\0"


class LineReader(ABC):
    def __init__(self, target: str | None, options: ReadOptions) -> None:
        self._target, self._options = target, options
        self._samples = defaultdict[Any, list[str]](list)
        self._line = 1  # the number of the next

    @abstractmethod
    def split(self, lines: list[str], is_last: bool) -> list[Row]:
        """The rows that these further lines complete."""

    def read(self, rows: list[Row], fitted: FittedSchema) -> Stream:
        for line, cells in rows:
            if isinstance(cells, str):
                raise UserError(f"line {line}: {cells}")
        blocks: list[tuple[Floats, Labels]] = []
        table = self._table(rows)
        converted = convert(
            table, self._target, fitted, lambda *block: blocks.append(block), self._options
        )
        features, labels = map(np.concatenate, zip(*blocks, strict=True))
        return converted.describe(Stream.of(converted.schema, features, labels))

    def is_about_all(self, error: UserError) -> bool:
        """Whether an error in the first row would recur in every other."""
        return False

    def _add_to_sample(self, column: Any, cells: Iterator[str | None]) -> None:
        """A column's first cells show its unit, and the kind of a feature that had only gaps."""
        sample, texts = self._samples[column], ((cell or "").strip() for cell in cells)
        sample += islice(
            (text for text in texts if text not in MISSING), _SAMPLE_CELLS - len(sample)
        )

    @abstractmethod
    def _table(self, rows: list[Row]) -> RawTable: ...


class _Delimited(LineReader):
    def __init__(
        self,
        target: str | None,
        options: ReadOptions,
        dialect: Dialect,
        names: list[str],
        named: bool,
    ) -> None:
        super().__init__(target, options)
        self._dialect, self._names, self._named = dialect, names, named
        self._skips_header, self._open = named, list[str]()
        self._notation, self._marked = Notation(options.missing), set[str]()

    def split(self, lines: list[str], is_last: bool) -> list[Row]:
        lines, self._open, rows = self._open + lines, [], list[Row]()
        text, at = "".join(lines), 0
        if '"' not in text and "\0" not in text:
            with suppress(UserError):
                rows, at = (
                    list(self._dialect.records(iter(lines), self._line, iter(()))),
                    len(lines),
                )
        while at < len(lines):
            cells, length = self._next_row(lines, at, is_last)
            if not length:
                self._open = lines[at:]
                break
            rows += [(self._line + at, cells)] if cells else []
            at += length
        self._line += at
        if rows and self._skips_header:
            rows, self._skips_header = rows[1:], False
        self._look_at([cells for _, cells in rows if isinstance(cells, list)])
        return rows

    def _look_at(self, rows: list[list[str]]) -> None:
        rows, notation = [row for row in rows if len(row) >= len(self._names)], self._notation
        for at in range(len(self._names)):
            self._add_to_sample(at, (row[at] for row in rows))
        if not notation.shows_decimal_mark and len(self._marked) < SAMPLE_LINES:
            cells = {cell.strip() for row in rows[:SAMPLE_LINES] for cell in row}
            self._marked |= {cell for cell in cells if "," in cell or "." in cell}
            self._notation = guess_notation(self._marked, self._dialect.separator, notation.missing)

    def _next_row(self, lines: list[str], at: int, is_last: bool) -> tuple[Any, int]:
        """Its cells or its fault, and how many lines it has. That is 0 if more must come first."""
        if "\0" in lines[at]:
            return "this is not text; if it is, name its --encoding", 1
        taken, is_open, width = 1, False, len(self._names)

        def further() -> Iterator[str]:
            nonlocal taken, is_open
            for line in islice(lines, at + 1, at + _MAX_LINES_PER_ROW):
                # A stray quotation mark must not hold up the rows after it.
                cells = line.split(self._dialect.separator)
                is_row = len(cells) == width and any(map(_is_number, cells))
                if is_row and line.count('"') % 2 == 0:
                    return
                taken += 1
                yield line
            is_open = taken < _MAX_LINES_PER_ROW and not is_last

        try:
            records = self._dialect.records(iter([lines[at]]), self._line + at, further())
            _, cells = next(records, (0, []))
        except UserError as error:
            return str(error).partition(": ")[2], int(not is_open)
        if taken > 1 and len(cells) != width:
            return "a quotation mark is not closed", 1
        return cells, taken

    def is_about_all(self, error: UserError) -> bool:
        return not str(error).startswith("line ")

    def _table(self, rows: list[Row]) -> RawTable:
        blocks = list(blocks_of(iter(rows), len(self._names)))
        samples = [self._samples[at] for at in range(len(self._names))]
        columns = [
            guess_column(*pair, self._notation) for pair in zip(self._names, samples, strict=True)
        ]
        mark_row_numbers(columns, samples)
        return RawTable(columns, lambda _: blocks, named=self._named, untyped=True)


class _JsonLines(LineReader):
    def __init__(self, target: str | None, options: ReadOptions, fitted: FittedSchema) -> None:
        super().__init__(target, options)
        named = (*options.roles.values(), *options.nominal, *options.numeric, *options.drop)
        names = (*(fitted.layout.names or ()), *named, target or fitted.layout.target)
        self._names = dict.fromkeys(name for name in names if name)

    def split(self, lines: list[str], is_last: bool) -> list[Row]:
        first, self._line = self._line, self._line + len(lines)
        rows = [(at, self._cells(line)) for at, line in enumerate(lines, first) if line.strip()]
        for name in self._names:
            self._add_to_sample(name, (row.get(name) for _, row in rows if isinstance(row, dict)))
        return list(rows)

    def _cells(self, line: str) -> dict[str, str | None] | str:
        try:
            value = json.loads(line)
            if "\\u" in line:  # half of a surrogate pair could be neither printed nor saved
                json.dumps(value, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            return f"this is not JSON ({getattr(error, 'msg', error)})"
        if not isinstance(value, dict):
            return "this is not a JSON object"
        cells: dict[str, str | None] = {}
        for key, cell in value.items():
            if isinstance(cell, dict):
                cells |= {f"{key}.{k}": None if v is None else str(v) for k, v in cell.items()}
            else:
                cells[key] = None if cell is None else str(cell)
        if value and self._names.keys().isdisjoint(cells):
            return f"it has none of the model's keys, such as {next(iter(self._names))!r}"
        return cells

    def _table(self, rows: list[Row]) -> RawTable:
        names = list(self._names | {key: None for _, cells in rows for key in cells})
        notation = Notation(self._options.missing, exact=True)
        columns = [guess_column(name, self._samples.get(name, ()), notation) for name in names]
        records = ((line, list(map(cells.get, names))) for line, cells in rows)
        blocks = list(blocks_of(records, len(names)))
        return RawTable(columns, lambda _: blocks)


def is_text(start: bytes, encoding: str | None) -> bool:
    """Whether its lines end as in ASCII."""
    return not _NOT_TEXT.match(start) and "a\n".encode(encoding or "ascii").endswith(b"a\n")


def choose_reader(
    lines: list[str], target: str | None, options: ReadOptions, fitted: FittedSchema
) -> LineReader | None:
    """None if only the whole input can show how to read it. EOFError if more lines are needed."""
    options = with_fitted_gaps(with_fitted_roles(options, fitted), fitted)
    layout, lines = fitted.layout, [line for line in lines if line.strip()]
    if not lines:
        raise EOFError
    if options.separator is None and lines[0].lstrip().startswith("{"):
        return _JsonLines(target, options, fitted) if layout.names else None
    if lines[0].lstrip()[0] in "#%@":  # a comment, or ARFF
        return None
    records: list[list[str]] = []
    with suppress(UserError), warnings.catch_warnings(action="ignore"):
        dialect = guess_dialect(lines[:1], options.separator, layout.width == 2)
        for _, cells in dialect.records(iter(lines[:100]), 1, iter(())):
            records.append([cell.strip() for cell in cells])
    if not records:
        return None
    first = records[0]
    if (named := _is_header(first, options.header, fitted)) is None:
        return None
    while not first[-1] and len(first) > (1 if named else layout.width):
        first.pop()
    if not named:
        numbers = [str(at + 1) for at in range(len(first))]
        return _Delimited(target, options, dialect, numbers, named=False)
    if len(lines) == 1:
        raise EOFError
    if _has_more_than_names(first, records[1:], options):
        return None
    return _Delimited(target, options, dialect, first, named=True)


def _is_header(cells: list[str], given: bool | None, fitted: FittedSchema) -> bool | None:
    """None for a line that is neither the header nor a row, such as a title."""
    schema, layout = fitted.schema, fitted.layout
    if given is not False and is_header_by_schema(cells, fitted):
        return True if len(cells) > 1 or layout.width == 2 else None
    if len(cells) < layout.width - 1 or any(cells[layout.width :]):
        return None
    if given is not None:
        return None if given and layout.names else given
    known = {*schema.classes, *(value for f in schema.features for value in f.values or ())}
    filled = [cell for cell in cells if cell]
    values = sum(cell in known or _is_number(cell) for cell in filled)
    if not values:
        return True if not layout.names and all(cells) and 0 in schema.value_counts else None
    is_numbered = len(cells) > 2 and cells[:-1] == list(map(str, range(len(cells) - 1)))
    if is_numbered and cells[-1] not in known:  # as pandas heads the columns without names
        return None
    return False if 2 * values >= len(filled) - len(layout.roles) - len(layout.dropped) else None


def _has_more_than_names(names: list[str], below: list[list[str]], options: ReadOptions) -> bool:
    """Whether the rows begin with R's unnamed numbers, or with the columns' units."""
    if below and all(
        len(row) == len(names) + 1 and row[0].isdecimal() and row[-1] for row in below
    ):
        return True
    rows = [row for row in below if len(row) == len(names)]
    by_column = list(zip(*rows[1:], strict=True))
    return bool(by_column) and is_row_of_units(rows[0], by_column, Notation(options.missing))


def _is_number(cell: str) -> bool:
    return parse_number(cell.replace(",", ".")) is not None
