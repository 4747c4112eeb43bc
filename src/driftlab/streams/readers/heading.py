"""Detecting the title lines and the header above the rows of a delimited table."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise

from driftlab._utils.errors import UserError, warn
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.guessing import LABEL_NAMES, guess_column
from driftlab.streams.readers.notation import MISSING, MISSING_WORDS, Notation, parse_number
from driftlab.streams.readers.tables import Record

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|Err:\d+")
_ENOUGH_ROWS = 20  # needed to call a value unusual


def drop_titles(sample: list[Record], width: int) -> list[Record]:
    """Drop the lines above the table: comments, and text that does not fill a row."""
    if sample[0][1][0] == "#" and len(sample[0][1]) == width + 1:  # a header from NumPy's savetxt
        del sample[0][1][0]

    def is_title(record: Record) -> bool:
        cells = record[1]
        non_empty = [cell for cell in cells if cell]
        if len(cells) != width:
            is_r_header = (
                len(cells) == width - 1 and _all_words(cells) and _has_row_numbers(sample, record)
            )
            return not is_r_header and parse_number(non_empty[0] if non_empty else "") is None
        # A spreadsheet pads a title with separators.
        return len(non_empty) == 1 and width > 2 and bool(cells[0]) and _all_words(non_empty)

    table = list(dropwhile(is_title, sample))
    table = table[_count_headings([cells for _, cells in table[:_ENOUGH_ROWS]]) :]
    if not any(len(cells) >= width for _, cells in table):
        raise UserError("no table with at least one feature and a label was found; see --separator")
    if len(table) < len(sample):
        warn(f"the table starts on line {table[0][0]}; the text above it is left out")
    table[0][1][0] = table[0][1][0].removeprefix("# ")
    # R's write.table gives the row names no heading.
    if len(table) > 1 and len(table[0][1]) == width - 1 and _all_words(table[0][1]):
        table[0][1].insert(0, "")
    return table


def _count_headings(rows: list[list[str]]) -> int:
    """The half-empty rows above a row of names above numbers, as in "Exported:, 2024-05-01"."""
    most = 0
    for at, (cells, below) in enumerate(pairwise(rows)):
        filled = [cell for cell in cells if cell]
        is_names = _all_words(filled) and MISSING.isdisjoint(filled)
        is_fuller = len(filled) >= 2 * most or len(filled) > most == 2
        if is_names and is_fuller and any(parse_number(c, True) is not None for c in below):
            return at
        most = max(most, len(filled))
    return 0


def is_row_of_units(cells: list[str], below: Sequence[Sequence[str]], notation: Notation) -> bool:
    """Whether the row under the header has only words above the numbers, and no known value."""
    if len(below[0]) < _ENOUGH_ROWS or any(notation.number(cell) is not None for cell in cells):
        return False
    words = 0
    for cell, column in zip(cells, below, strict=True):
        if cell not in notation.numeric_missing_markers | MISSING_WORDS:
            guess = guess_column("", column, notation)
            if cell in column or guess.notation.number(cell) is not None:
                return False
            words += guess.kind == "numeric" and not guess.undecided
    return words > 1 or (words == 1 and not cells[-1])


def is_header_by_schema(first: list[str], fitted: FittedSchema) -> bool | None:
    """Use the fitted schema to decide whether the first row is a header. None means unknown.

    This helps with a table that is too short to decide from its own rows.
    """
    values = {value for feature in fitted.schema.features for value in feature.values or ()}
    if fitted.layout.names:
        names, ids = set(fitted.layout.names), {fitted.layout.roles.get("id", "")}
        words = {name for name in (names | ids) - values if name and parse_number(name) is None}
        return True if names <= set(first) or words & set(first) else None
    words = {value for value in values if parse_number(value) is None}
    return False if first[-1] in fitted.schema.classes or words & set(first) else None


def is_header(
    first: Record, below: Sequence[Sequence[str]], notation: Notation, target: str | None
) -> bool:
    """Whether the first row differs in type from the rows below it. Warn if that is uncertain."""
    has_header, certain = _FirstRow(first[1], below, notation).classify(target)
    if not certain:
        taken, other = ("the header", "--no-header") if has_header else ("a row", "--header")
        warn(f"line {first[0]} is taken for {taken}; if that is wrong, say {other}")
    return has_header


class _FirstRow:
    """The evidence on whether the first row is a header."""

    def __init__(
        self, cells: list[str], below: Sequence[Sequence[str]], notation: Notation
    ) -> None:
        self.cells, self.rows_below = cells, len(below[0])
        self.unseen = [cell not in column for cell, column in zip(cells, below, strict=True)]
        self.words: list[str] = []  # above numbers
        self.numbers: list[float] = []  # above numbers
        self.out_of_range: list[bool] = []  # whether each of those numbers is out of range
        self.new_values: list[bool] = []  # for each cell above a nominal column
        for cell, column, is_unseen in zip(cells, below, self.unseen, strict=True):
            guess = guess_column("", column, notation)
            if cell in guess.notation.numeric_missing_markers:
                continue
            if guess.kind == "nominal":
                self.new_values.append(is_unseen)
            elif guess.kind == "numeric" and (number := guess.notation.number(cell)) is None:
                self.words.append(cell)
            elif guess.kind == "numeric" and number is not None:
                others = [n for n in map(guess.notation.number, set(column)) if n is not None]
                self.numbers.append(number)
                self.out_of_range.append(
                    not min(others, default=0) <= number <= max(others, default=0)
                )

    def classify(self, target: str | None) -> tuple[bool, bool]:
        """Return whether the row is a header, and whether that answer is certain."""
        cells, words, numbers = self.cells, self.words, self.numbers
        if any(map(_SPREADSHEET_ERROR.fullmatch, words)):
            return False, True
        if len(words) > 1:
            return True, len(words) > len(numbers) or self._numbers_are_names()
        names = {name.lower() for name, new in zip(cells, self.unseen, strict=True) if new}
        expected = LABEL_NAMES | {target.lower()} if target else LABEL_NAMES
        if any(parse_number(name) is None for name in names & expected) and (
            words or self.rows_below > 1
        ):
            return True, True
        # One word among a row's numbers is a typo, unless it stands where a label's name would.
        if words and (not numbers or words[0] in (cells[0], cells[-1])):
            has_header = not words[0][0].isdigit() and (not numbers or self._numbers_are_names())
            return has_header, not has_header or (not numbers and all(self.new_values))
        # pandas numbers the columns that have no names.
        non_empty = [cell for cell in cells[:-1] if cell]
        if len(non_empty) > 1 and non_empty == [str(n) for n in range(len(non_empty))]:
            return 2 * sum(self.unseen) > len(cells) or self.unseen[-1], True
        if not (numbers or words):
            return 2 * sum(self.unseen) > len(cells), True
        if self.rows_below < _ENOUGH_ROWS or words:
            return False, True
        out_of_range = len(numbers) > 1 and all(self.out_of_range)
        new = bool(self.new_values) and all(self.new_values)
        return new and out_of_range and self._numbers_are_names(), not (new or out_of_range)

    def _numbers_are_names(self) -> bool:
        """Whether the numbers look like column names, such as years or wavelengths in order."""
        steps = [b - a for a, b in pairwise(self.numbers)]
        rising, falling = all(step > 0 for step in steps), all(step < 0 for step in steps)
        if all(self.out_of_range):
            return rising or falling
        return rising and all(number.is_integer() for number in self.numbers)


def _all_words(cells: list[str]) -> bool:
    return all(cell and parse_number(cell) is None for cell in cells)


def _has_row_numbers(sample: list[Record], header: Record) -> bool:
    """Whether the rows after `header` start with unique row numbers."""
    starts = [cells[0] for number, cells in sample if number > header[0]]
    return all(map(str.isdecimal, starts)) and len(set(starts)) == len(starts)
