"""Weka's ARFF format, dense and sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterable, Iterator

from driftlab._utils.errors import UserError
from driftlab.streams.readers.body import read_blocks
from driftlab.streams.readers.columns import MAX_VALUES, Column
from driftlab.streams.readers.notation import Notation, parse_number
from driftlab.streams.readers.tables import CellBlock, RawTable, Record, Wanted
from driftlab.streams.readers.text import Text

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_UNFINISHED = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(\{{.*(?<!}}))?", re.IGNORECASE)
_ROLE = re.compile(r"@(input|output)s?\b(.*)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)(\s*+(?:{_QUOTED})\s*+(?=,|$)|[^,]*+)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]++")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%\s,{{}}]++|[^%])*+")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def is_arff(text: Text) -> bool:
    text.rewind()
    first = next(_iter_statements(text.lines(), 1), (0, ""))[1]
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(text: Text, missing: tuple[str, ...]) -> RawTable:
    text.rewind()
    columns: list[Column] = []
    roles: dict[str, list[str]] = {"input": [], "output": []}
    for number, statement in _iter_header(text):
        if role := _ROLE.match(statement):
            roles[role[1].lower()] += filter(None, map(_unquote, role[2].split(",")))
        elif not statement.lower().startswith("@relation"):
            columns.append(_parse_attribute(number, statement))
    if not columns:
        raise UserError("the ARFF header has no @attribute line")
    rows = _ArffRowParser([next(iter(column.values), "0") for column in columns])
    columns = [column.with_notation(Notation(missing, exact=True)) for column in columns]
    header_lines = text.lines_read

    def blocks(wanted: Wanted) -> Iterator[CellBlock]:
        text.rewind(header_lines)
        yield from read_blocks(text, rows, len(columns), wanted)
        if line := rows.first_weighted_line:
            table.notices["weights"] = f"rows have weights from line {line} on, which are ignored"

    table = RawTable(columns, blocks, form={"format": "ARFF"}, declared=True)
    names = [column.name for column in columns]
    table.default_label = next((names.index(n) for n in roles["output"] if n in names), None)
    if roles["input"] and set(roles["input"]) <= set(names):
        for column in columns:
            if column.name not in roles["input"] + roles["output"][:1]:
                column.leave_out("is not among the @inputs")
    return table


def _iter_header(text: Text) -> Iterator[tuple[int, str]]:
    """Yield the statements before @data. An attribute's type may go on in the next lines."""
    start, held = 0, ""
    for number, statement in _iter_statements(text.lines(), 1):
        may_go_on = not statement.startswith("@") and number - start <= MAX_VALUES
        if may_go_on and (unfinished := _UNFINISHED.fullmatch(held)):
            has_commas = unfinished[2] and "," in unfinished[2] + statement
            held += ("," if has_commas else " ") + statement
            continue
        if held:
            yield start, held
        if statement.lower() == "@data":
            return
        start, held = number, statement
    raise UserError("the ARFF header has no @data line")


class _ArffRowParser:
    separator = ","

    def __init__(self, defaults: list[str]) -> None:
        self._defaults = defaults  # the value of each column that a sparse row omits
        self.first_weighted_line: int | None = None

    def records(
        self, lines: Iterator[str], first_line: int, more_lines: Iterator[str]
    ) -> Iterator[Record]:
        for number, statement in _iter_statements(lines, first_line):
            row = statement.removesuffix(",").rstrip()  # MOA ends its rows with a comma
            if (unweighted := _strip_weight(row)) != row:
                row, self.first_weighted_line = unweighted, self.first_weighted_line or number
            yield (
                number,
                self._parse_sparse(number, row) if row.startswith("{") else self._parse_dense(row),
            )

    def as_plain_csv(self, chunk: str) -> str | None:
        return None if any(mark in chunk for mark in "'\"%{") else chunk.replace(",\n", "\n")

    def parse_cell(self, cell: str) -> str | None:
        return _parse_cell(cell)

    def _parse_dense(self, row: str) -> list[str | None]:
        cells = _BETWEEN_COMMAS.findall(" " + row) if "'" in row or '"' in row else row.split(",")
        if len(cells) != len(self._defaults) and len(words := _WORD.findall(row)) == len(
            self._defaults
        ):
            cells = words
        return list(map(_parse_cell, cells))

    def _parse_sparse(self, number: int, row: str) -> list[str | None]:
        if not row.endswith("}"):
            raise UserError(f"line {number}: the sparse row has no closing brace")
        cells: list[str | None] = list(self._defaults)
        words, seen = iter(_WORD.findall(row[1:-1])), set()
        for index in words:
            cell, position = (
                next(words, None),
                int(index) if index.isdecimal() and len(index) < 9 else -1,
            )
            if cell is None or not 0 <= position < len(cells) or position in seen:
                raise UserError(f"line {number}: {index[:40]!r} is not a new index with a value")
            cells[position] = _parse_cell(cell)
            seen.add(position)
        return cells


def _iter_statements(lines: Iterable[str], first_line: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, first_line):
        if "%" in line and (before := _BEFORE_COMMENT.match(line)):
            line = before[0]
        if statement := line.strip(" \t\n\x1a"):
            yield number, statement


def _parse_attribute(number: int, statement: str) -> Column:
    match = _ATTRIBUTE.fullmatch(statement)
    if not match:
        raise UserError(f"line {number}: expected @attribute or @data, not {statement[:40]!r}")
    name, kind = _unquote(match[1]), _strip_weight(match[2])
    if kind.startswith("{") and kind.endswith("}"):
        cells = _BETWEEN_COMMAS.findall(" " + kind[1:-1])
        cells = cells if len(cells) > 1 else _WORD.findall(kind[1:-1])
        values = [_unquote(cell) for cell in cells if cell.strip()]
        return Column.nominal(name, values)
    if kind.lower().startswith(("numeric", "real", "integer")):
        return Column(name, holds_numbers=True)
    for declared in ("string", "date"):
        if kind.lower().startswith(declared):
            return Column(name, "left out", remark=f"is declared a {declared}", kept_as="nominal")
    raise UserError(f"line {number}: the attribute type {kind[:40]!r} is not supported")


def _strip_weight(statement: str) -> str:
    if statement.endswith("}"):
        before, _, weight = statement[:-1].rpartition("{")
        if before and parse_number(weight) is not None:
            return before.rstrip().removesuffix(",").rstrip()
    return statement


def _parse_cell(cell: str) -> str | None:
    """Return the cell's text, or None if it is missing. KEEL writes <null> for that."""
    return None if cell.strip(" \t") in ("?", "", "<null>") else _unquote(cell)


def _unquote(cell: str) -> str:
    cell = cell.strip(" \t")
    if cell[:1] not in ("'", '"') or not re.fullmatch(_QUOTED, cell):
        return cell
    return _ESCAPE.sub(_unescape, cell[1:-1])


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)
