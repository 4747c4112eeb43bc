"""The sparse format of LIBSVM and SVMlight: a label, then INDEX:VALUE for each non-zero value."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from driftlab._utils.errors import UserError
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.notation import Notation, parse_number
from driftlab.streams.readers.tables import (
    MAX_COLUMNS,
    CellBlock,
    RawTable,
    Record,
    Wanted,
    blocks_of,
)
from driftlab.streams.readers.text import Text

_LABEL = "label"
_ROW = re.compile(r"[^\s:;|]++(\s++qid:\d++)?(\s++\d++:[^\s:,;|]++)*+")
_INDEX = re.compile(r"\s(\d{1,18}):")


def is_libsvm(first_lines: list[str]) -> bool:
    """Whether most lines match the format. A row may have only a label, and a few may be faulty."""
    rows = [row for _, row in _iter_rows(first_lines)]
    matching = [row for row in rows if _ROW.fullmatch(row)]
    return 2 * len(matching) > len(rows) and any(":" in row for row in matching)


def read_libsvm(text: Text, missing: tuple[str, ...], fitted: FittedSchema | None) -> RawTable:
    """Columns are named by their indices. Finding the highest takes a pass over the file."""
    known = [name for name in (fitted and fitted.layout.names) or () if name.isdecimal()]
    lowest, highest = min([1, *map(int, known)]), max([0, *map(int, known)])
    labels_are_numbers = True
    text.rewind()
    for number, row in _iter_rows(text.lines()):
        label, indices = row.split(maxsplit=1)[0], list(map(int, _INDEX.findall(row)))
        if "," in label or ":" in label:
            raise UserError(f"line {number}: a row needs exactly one label, not {label[:40]!r}")
        labels_are_numbers &= label == "?" or parse_number(label) is not None
        lowest, highest = min([lowest, *indices]), max([highest, *indices])
        if highest >= MAX_COLUMNS:
            raise UserError(
                f"line {number} has the index {highest:,}; the limit is {MAX_COLUMNS:,} columns"
            )
    notation = Notation(missing)
    columns = [
        Column(str(n), "numeric", notation, holds_numbers=True) for n in range(lowest, highest + 1)
    ]
    columns.append(Column(_LABEL, "nominal", notation, holds_numbers=labels_are_numbers))

    def blocks(_wanted: Wanted) -> Iterator[CellBlock]:
        text.rewind()
        return blocks_of(_parse_records(text, lowest, len(columns) - 1), len(columns))

    return RawTable(columns, blocks, form={"format": "LIBSVM"}, declared=True, untyped=True)


def _iter_rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if row := line.partition("#")[0].strip():
            yield number, row


def _parse_records(text: Text, lowest: int, features: int) -> Iterator[Record]:
    for number, row in _iter_rows(text.lines()):
        words = row.split()
        cells, seen = ["0"] * features + words[:1], set()
        for pair in islice(words, 1, None):
            index, _, cell = pair.partition(":")
            if index == "qid":
                continue
            if not (cell and index.isdecimal() and len(index) <= 18) or int(index) in seen:
                raise UserError(f"line {number}: {pair[:40]!r} is not a new index with a value")
            cells[int(index) - lowest] = cell
            seen.add(int(index))
        yield number, cells
