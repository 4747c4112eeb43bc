"""Turning the cells of a text table into numbers, one column at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from driftlab.arrays import Floats
from driftlab.errors import UserError

# A line's number in its file, and its cells.
Record = tuple[int, list[str]]

MISSING = frozenset({"", "?", "NA", "N/A", "NaN", "nan", "null", "NULL"})

# Squares and their sums must stay finite in every learner.
LARGEST = 1e100


@dataclass
class Column:
    name: str
    kind: Literal["numeric", "nominal", "text"] = "numeric"
    # A nominal column's values in order. Unless they were declared, new ones are added as met.
    values: dict[str, int] = field(default_factory=dict)
    declared: bool = False
    decimal_comma: bool = False

    @classmethod
    def nominal(cls, name: str, values: Sequence[str]) -> "Column":
        return cls(name, "nominal", {v: i for i, v in enumerate(dict.fromkeys(values))}, True)

    def encode(self, cells: Sequence[str], lines: Sequence[int]) -> Floats:
        """Numbers or value indices, with NaN for a missing cell."""
        if self.kind == "numeric" and not self.decimal_comma:
            try:
                numbers = np.array(cells, np.float64)
                if np.abs(numbers).max() <= LARGEST:
                    return numbers
            except ValueError:
                pass
        convert = self._number if self.kind == "numeric" else self._index
        codes = {}
        for cell in dict.fromkeys(cells):
            try:
                codes[cell] = convert(cell.strip())
            except UserError as error:
                line = lines[cells.index(cell)]
                raise UserError(f"line {line}, column {self.name!r}: {error}") from None
        return np.array([codes[cell] for cell in cells], np.float64)

    def _number(self, cell: str) -> float:
        if cell in MISSING:
            return np.nan
        number = parse_number(cell, self.decimal_comma)
        if number is None:
            raise UserError(f"{cell[:40]!r} is not a number")
        if abs(number) > LARGEST:
            raise UserError(f"{cell[:40]} is too large (the limit is {LARGEST:g})")
        return number

    def _index(self, cell: str) -> float:
        if cell in self.values:
            return self.values[cell]
        if cell in MISSING:
            return np.nan
        if self.declared:
            raise UserError(f"{cell[:40]!r} is not one of the declared values")
        return self.values.setdefault(cell, len(self.values))


@dataclass
class TextTable:
    columns: list[Column]
    records: Iterator[Record]


def parse_number(cell: str, decimal_comma: bool = False) -> float | None:
    if decimal_comma and "." in cell:
        return None  # it may separate thousands
    try:
        return float(cell.replace(",", ".") if decimal_comma else cell)
    except ValueError:
        return None
