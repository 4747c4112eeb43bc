"""Weka's ARFF format, dense and sparse."""

import re
from collections.abc import Iterable, Iterator

from driftlab._utils.errors import UserError, warn
from driftlab.streams.readers.body import body_blocks
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.notation import Notation, parse_number
from driftlab.streams.readers.tables import CellBlock, RawTable, Record, Wanted
from driftlab.streams.readers.text import Text

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)(\s*+(?:{_QUOTED})\s*+(?=,|$)|[^,]*+)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]++")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%\s,{{}}]++|[^%])*+")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def is_arff(text: Text) -> bool:
    text.rewind()
    first = next(_statements(text.lines(), 1), (0, ""))[1]
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(text: Text, missing: tuple[str, ...]) -> RawTable:
    text.rewind()
    columns: list[Column] = []
    for number, statement in _statements(text.lines(), 1):
        if statement.lower() == "@data":
            break
        if not statement.lower().startswith("@relation"):
            columns.append(_column(number, statement))
    else:
        raise UserError("the ARFF header has no @data line")
    if not columns:
        raise UserError("the ARFF header has no @attribute line")
    rows = _Rows([next(iter(column.values), "0") for column in columns])
    columns = [column.with_notation(Notation(missing, exact=True)) for column in columns]

    def blocks(wanted: Wanted) -> Iterator[CellBlock]:
        yield from body_blocks(text, rows, len(columns), wanted)
        if rows.first_weight:
            warn(f"rows have weights from line {rows.first_weight} on, which are ignored")

    return RawTable(columns, blocks, form={"format": "ARFF"})


class _Rows:
    separator = ","

    def __init__(self, omitted: list[str]) -> None:
        self._omitted = omitted  # what a sparse row means by leaving a column out
        self.first_weight: int | None = None

    def records(self, lines: Iterator[str], first: int, further: Iterator[str]) -> Iterator[Record]:
        for number, statement in _statements(lines, first):
            row = statement.removesuffix(",").rstrip()  # as MOA ends its rows
            if (unweighted := _without_weight(row)) != row:
                row, self.first_weight = unweighted, self.first_weight or number
            yield number, self._sparse(number, row) if row.startswith("{") else self._dense(row)

    def regular(self, chunk: str) -> str | None:
        return None if any(mark in chunk for mark in "'\"%{") else chunk.replace(",\n", "\n")

    def value(self, cell: str) -> str | None:
        return _value(cell)

    def _dense(self, row: str) -> list[str | None]:
        cells = _BETWEEN_COMMAS.findall(" " + row) if "'" in row or '"' in row else row.split(",")
        if len(cells) != len(self._omitted) and len(words := _WORD.findall(row)) == len(
            self._omitted
        ):
            cells = words
        return list(map(_value, cells))

    def _sparse(self, number: int, row: str) -> list[str | None]:
        if not row.endswith("}"):
            raise UserError(f"line {number}: the sparse row has no closing brace")
        cells: list[str | None] = list(self._omitted)
        words, given = iter(_WORD.findall(row[1:-1])), set()
        for index in words:
            cell, at = next(words, None), int(index) if index.isdecimal() and len(index) < 9 else -1
            if cell is None or not 0 <= at < len(cells) or at in given:
                raise UserError(f"line {number}: {index[:40]!r} is not a new index with a value")
            cells[at] = _value(cell)
            given.add(at)
        return cells


def _statements(lines: Iterable[str], first: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, first):
        if "%" in line and (before := _BEFORE_COMMENT.match(line)):
            line = before[0]
        if statement := line.strip(" \t\n\x1a"):
            yield number, statement


def _column(number: int, statement: str) -> Column:
    match = _ATTRIBUTE.fullmatch(statement)
    if not match:
        raise UserError(f"line {number}: expected @attribute or @data, not {statement[:40]!r}")
    name, kind = _unquoted(match[1]), _without_weight(match[2])
    if kind.startswith("{") and kind.endswith("}"):
        cells = _BETWEEN_COMMAS.findall(" " + kind[1:-1])
        cells = cells if len(cells) > 1 else _WORD.findall(kind[1:-1])
        values = [_unquoted(cell) for cell in cells if cell.strip()]
        return Column.nominal(name, values)
    if kind.lower().startswith(("numeric", "real", "integer")):
        return Column(name, holds_numbers=True)
    for declared in ("string", "date"):
        if kind.lower().startswith(declared):
            return Column(name, "left out", remark=f"is declared a {declared}")
    raise UserError(f"line {number}: the attribute type {kind[:40]!r} is not supported")


def _without_weight(statement: str) -> str:
    if statement.endswith("}"):
        before, _, weight = statement[:-1].rpartition("{")
        if before and parse_number(weight) is not None:
            return before.rstrip().removesuffix(",").rstrip()
    return statement


def _value(cell: str) -> str | None:
    """Only a bare question mark, or nothing at all, is a gap."""
    return None if cell.strip(" \t") in ("?", "") else _unquoted(cell)


def _unquoted(cell: str) -> str:
    cell = cell.strip(" \t")
    if cell[:1] not in ("'", '"') or not re.fullmatch(_QUOTED, cell):
        return cell
    return _ESCAPE.sub(_unescaped, cell[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)
