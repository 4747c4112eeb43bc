"""Turning a table's cells into numbers, one column at a time."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self
from unicodedata import normalize

import numpy as np

from driftlab._utils.arrays import LARGEST, Floats
from driftlab._utils.errors import UserError
from driftlab.streams.readers.notation import BLANKS, GAP, MISSING_WORDS, Notation

MAX_VALUES = 10_000  # of a nominal feature


class Coded(NamedTuple):
    """A column's cells as the different ones, in order of appearance, and each row's index."""

    cells: Sequence[str | None]
    indices: np.ndarray

    @classmethod
    def of(cls, cells: "Cells") -> "Coded":
        if isinstance(cells, Coded):
            return cells
        texts = list(map(str, cells)) if isinstance(cells, np.ndarray) else cells
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(texts))}
        return cls(list(codes), np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts)))


# A gap that the format itself marks is NaN among numbers, and None among texts.
Cells = np.ndarray | Coded | Sequence[str | None]


class CellError(UserError):
    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row  # within the cells that were given


@dataclass
class Column:
    name: str
    kind: Literal["numeric", "nominal", "left out"] = "numeric"
    notation: Notation = field(default_factory=Notation)
    # A nominal column's values in order. Unless they were declared, new ones are added as met.
    values: dict[str, int] = field(default_factory=dict)
    declared: bool = False
    aliases: dict[str, int] = field(default_factory=dict)  # other spellings of known values
    holds_numbers: bool = False  # by declaration, so that a word is an error
    # Why it is left out, or what is doubtful about its kind. A notice puts it after the name.
    remark: str = ""
    kept_as: str = ""  # the kind that an option could give it, if it is left out
    sample: Sequence[str] = ()  # the cells from which the kind was guessed
    undecided: bool = False  # true while it has had nothing but gaps
    set_by_user: bool = False  # whether an option gave its kind
    zoned: bool = False  # whether its cells are NumPy's dates, converted to UTC from some zone
    # These apply to a nominal column, and `gaps.set_gap_rules` sets them.
    gap_words: frozenset[str] = BLANKS
    is_label: bool = False
    old_rules: bool = False
    words_taken_for_gaps: set[str] = field(default_factory=set)
    _by_meaning: dict[float | str | None, int] = field(default_factory=dict, init=False)

    @classmethod
    def nominal(cls, name: str, values: Sequence[str]) -> Self:
        return cls(name, "nominal", values=index_values(values), declared=True)

    def with_notation(self, notation: Notation) -> Self:
        """A declared value that the user calls missing is a value no longer."""
        kept = [value for value in self.values if value not in notation.missing]
        return replace(self, notation=notation, values=index_values(kept))

    @property
    def gap_is_a_value(self) -> bool:
        return self.kind == "nominal" and not (self.is_label or self.old_rules)

    def leave_out(self, remark: str) -> None:
        if self.kind != "left out":
            self.kept_as = self.kind
        self.kind, self.remark = "left out", remark

    def encode(self, cells: Cells) -> np.ndarray:
        """Numbers or value indices, with NaN for a missing cell."""
        if isinstance(cells, Coded):
            try:
                return self.encode(cells.cells)[cells.indices]
            except CellError as error:
                error.row = int(np.argmax(cells.indices == error.row))
                raise
        numbers = self._plain_numbers(cells) if self.kind == "numeric" else None
        if numbers is None:
            is_array = isinstance(cells, np.ndarray)
            numbers = self._one_by_one(list(map(str, cells)) if is_array else cells)
        if self.kind == "numeric" and self.notation.missing_numbers:
            return np.where(np.isin(numbers, self.notation.missing_numbers), np.nan, numbers)
        return numbers

    def _plain_numbers(self, cells: Any) -> np.ndarray | None:
        """Convert all cells at once. None if some cell is not a plain number."""
        if isinstance(cells, np.ndarray):
            if cells.dtype.kind != "f":
                return cells
            numbers = cells.astype(np.float64, copy=False)
            return None if (np.abs(numbers) > LARGEST).any() else numbers
        with suppress(ValueError, TypeError):
            if not self.notation.decimal_comma and "_" not in "".join(cells):
                return self._plain_numbers(np.fromiter(map(float, cells), np.float64, len(cells)))
        return None

    def _one_by_one(self, cells: Any) -> Floats:
        convert = self._number if self.kind == "numeric" else self._index
        codes = {}
        for cell in dict.fromkeys(cells):
            try:
                codes[cell] = self._gap() if cell is None else convert(cell)
            except UserError as error:
                raise CellError(cells.index(cell), str(error)) from None
        return np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells))

    def _number(self, cell: str) -> float:
        cell = cell.strip()
        if cell in self.notation.numeric_missing_markers or cell in MISSING_WORDS:
            return np.nan
        number = self.notation.number(cell)
        if number is None:
            mark = "comma" if self.notation.decimal_comma else "point"
            form = f" (write digits with a decimal {mark}, and no units or separators)"
            raise UserError(
                f"{cell[:40]!r} is not a number{form * any(map(str.isdigit, cell))}; "
                "if it is no typo, see --missing, --nominal and --drop"
            )
        if abs(number) > LARGEST:
            raise UserError(f"{cell[:40]} is too large (the limit is {LARGEST:g}); see --missing")
        return number

    def _index(self, cell: str) -> float:
        notation = self.notation
        if cell not in self.values and not (self.old_rules and notation.exact):
            cell = cell.strip()
        if cell in self.values:
            return self.values[cell]
        if cell in self.aliases:
            return self.aliases[cell]
        number = notation.number(cell)
        if cell in self.gap_words or number in notation.missing_numbers:
            if cell not in BLANKS and not notation.missing:
                self.words_taken_for_gaps.add(cell)
            return self._gap()
        if self.declared and cell not in notation.numeric_missing_markers:
            raise UserError(f"{cell[:40]!r} is not one of the declared values")
        if self.declared or (self.holds_numbers and np.isnan(self._number(cell))):
            return self._gap()
        if self.holds_numbers or not self.old_rules:
            # The first spelling names the value.
            if not self._by_meaning:
                self._by_meaning.update({self._meaning(v): i for v, i in self.values.items()})
            index = self._by_meaning.setdefault(self._meaning(cell), len(self.values))
            if index < len(self.values):
                return index
        return self.values.setdefault(cell, len(self.values))

    def _meaning(self, cell: str) -> float | str | None:
        if self.holds_numbers:
            return self.notation.number(cell)
        return meaning(cell, self.notation.number(cell) if self.is_label else None)

    def _gap(self) -> float:
        return self.values.setdefault(GAP, len(self.values)) if self.gap_is_a_value else np.nan


def meaning(text: str, number: float | None) -> float | str:
    """What two spellings of one value share. Long codes stay text, as they may round alike."""
    return number if number is not None and abs(number) < 2**53 else normalize("NFC", text)


def index_values(values: Iterable[str]) -> dict[str, int]:
    return {value: index for index, value in enumerate(dict.fromkeys(values))}
