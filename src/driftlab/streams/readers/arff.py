"""Weka's ARFF format, dense and sparse."""

import re
from collections.abc import Iterable, Iterator

from driftlab.errors import UserError
from driftlab.streams.readers.columns import Column, RawTable, Record

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)((?:{_QUOTED}|[^,])*)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")


def is_arff(opening_lines: Iterable[str]) -> bool:
    first = next(_statements(opening_lines), (0, ""))[1]
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(lines: Iterable[str]) -> RawTable:
    statements = _statements(lines)
    columns: list[Column] = []
    for number, statement in statements:
        if statement.lower() == "@data":
            return RawTable.of_records(columns, _records(statements, columns))
        if not statement.lower().startswith("@relation"):
            columns.append(_column(number, statement))
    raise UserError("the ARFF header has no @data line")


def _statements(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if "%" in line:
            line = _BEFORE_COMMENT.findall(line)[0]
        if statement := line.strip():
            yield number, statement


def _column(number: int, statement: str) -> Column:
    match = _ATTRIBUTE.fullmatch(statement)
    if not match:
        raise UserError(f"line {number}: expected @attribute or @data, not {statement[:40]!r}")
    name, kind = _unquote(match[1]), match[2]
    if kind.startswith("{") and kind.endswith("}"):
        return Column.nominal(name, [_unquote(cell) for cell in _split(kind[1:-1])])
    if kind.lower().startswith(("numeric", "real", "integer")):
        return Column(name)
    if kind.lower().startswith(("string", "date")):
        return Column(name, "text")
    raise UserError(f"line {number}: the attribute type {kind[:40]!r} is not supported")


def _records(statements: Iterator[tuple[int, str]], columns: list[Column]) -> Iterator[Record]:
    omitted = [next(iter(column.values), "0") for column in columns]
    for number, statement in statements:
        if statement.startswith("{"):
            yield number, _sparse_cells(number, statement, omitted)
            continue
        statement = statement.removesuffix(",")  # as MOA ends its rows
        if "'" in statement or '"' in statement:
            yield number, [_unquote(cell) for cell in _split(statement)]
        else:
            yield number, statement.split(",")


def _sparse_cells(number: int, statement: str, omitted: list[str]) -> list[str]:
    if not statement.endswith("}"):
        raise UserError(f"line {number}: the sparse row has no closing brace")
    cells = omitted.copy()
    for entry in filter(str.strip, _split(statement[1:-1])):
        index, *value = entry.split(maxsplit=1)
        if not (value and index.isdecimal() and int(index) < len(cells)):
            raise UserError(f"line {number}: {entry[:40]!r} is not a column's index and a value")
        cells[int(index)] = _unquote(value[0])
    return cells


def _split(text: str) -> list[str]:
    return _CELL.findall(" " + text)


def _unquote(cell: str) -> str:
    cell = cell.strip()
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if re.fullmatch(_QUOTED, cell) else cell
