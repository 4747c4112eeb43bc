"""Turning a table's cells into numbers, one column at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np

from driftlab.arrays import LARGEST, Floats
from driftlab.errors import UserError

# A line's number in its file, and its cells.
Record = tuple[int, list[str]]
# Some lines' numbers, and their cells by column: text, or an array of numbers.
Cells = tuple[Sequence[int], Sequence[Any]]

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"})

MOST_COLUMNS = 100_000
MOST_VALUES = 10_000  # of a nominal feature


@dataclass
class Column:
    name: str
    kind: Literal["numeric", "nominal", "text", "row numbers"] = "numeric"
    # A nominal column's values in order. Unless they were declared, new ones are added as met.
    values: dict[str, int] = field(default_factory=dict)
    declared: bool = False
    decimal_comma: bool = False
    aliases: dict[str, int] = field(default_factory=dict)  # other spellings of known values

    @classmethod
    def nominal(cls, name: str, values: Sequence[str]) -> "Column":
        return cls(name, "nominal", {v: i for i, v in enumerate(dict.fromkeys(values))}, True)

    def encode(self, cells: Any, lines: Sequence[int], unit: str = "line") -> Floats:
        """Numbers or value indices, with NaN for a missing cell."""
        if self.kind == "numeric" and isinstance(cells, np.ndarray):
            numbers = cells.astype(np.float64, copy=False)
            if not (np.abs(numbers) > LARGEST).any():
                return numbers
        elif self.kind == "numeric" and not self.decimal_comma:
            try:
                numbers = np.fromiter(map(float, cells), np.float64, len(cells))
                if np.abs(numbers).max() <= LARGEST:
                    return numbers
            except ValueError:
                pass
        if isinstance(cells, np.ndarray):
            cells = list(map(repr, cells.tolist()))
        convert = self._number if self.kind == "numeric" else self._index
        codes = {}
        for cell in dict.fromkeys(cells):
            try:
                codes[cell] = convert(cell.strip())
            except UserError as error:
                place = f"{unit} {lines[cells.index(cell)]}, column {self.name!r}"
                raise UserError(f"{place}: {error}") from None
        return np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells))

    def _number(self, cell: str) -> float:
        if cell in MISSING:
            return np.nan
        number = parse_number(cell, self.decimal_comma)
        if number is None:
            mark = "comma" if self.decimal_comma else "point"
            form = f" (write digits with a decimal {mark}, and no units or separators)"
            raise UserError(f"{cell[:40]!r} is not a number" + form * any(map(str.isdigit, cell)))
        if abs(number) > LARGEST:
            raise UserError(f"{cell[:40]} is too large (the limit is {LARGEST:g})")
        return number

    def _index(self, cell: str) -> float:
        if cell in self.values:
            return self.values[cell]
        if cell in self.aliases:
            return self.aliases[cell]
        if cell in MISSING:
            return np.nan
        if self.declared:
            raise UserError(f"{cell[:40]!r} is not one of the declared values")
        return self.values.setdefault(cell, len(self.values))


@dataclass
class RawTable:
    columns: list[Column]
    blocks: Iterator[Cells]
    unit: str = "line"  # what the numbers in its blocks count
    named: bool = True  # or else its columns are only numbered
    label_position: int | None = None  # after the features, if y was given apart; it may be absent

    def __post_init__(self) -> None:
        check_width(len(self.columns))

    @classmethod
    def of_records(
        cls, columns: list[Column], records: Iterator[Record], named: bool = True
    ) -> "RawTable":
        return cls(columns, _blocks(records, len(columns)), named=named)


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UserError(f"there are {columns:,} columns, and the limit is {MOST_COLUMNS:,}")


def block_rows(width: int) -> int:
    """Few enough to stay in the processor's cache, unless the calls for each column cost more."""
    return max(30_000 // width, min(200, 2_000_000 // width))


def parse_number(cell: str, decimal_comma: bool = False) -> float | None:
    if decimal_comma and "." in cell:
        return None  # it may separate thousands
    try:
        return float((cell.replace(",", ".") if decimal_comma else cell).replace("−", "-"))
    except ValueError:
        return None


def _blocks(records: Iterator[Record], width: int) -> Iterator[Cells]:
    while block := list(islice(records, block_rows(width))):
        for line, cells in block:
            if len(cells) != width:
                if len(cells) < width or any(map(str.strip, cells[width:])):
                    raise UserError(
                        f"line {line} has {len(cells)} cells, not {width}: "
                        f"column {min(len(cells), width) + 1} is "
                        + ("missing" if len(cells) < width else "one too many")
                    )
                del cells[width:]
        lines, rows = zip(*block, strict=True)
        yield lines, list(zip(*rows, strict=True))
