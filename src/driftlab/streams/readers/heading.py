"""What stands above a delimited table's rows: titles, and perhaps a header."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise

from driftlab._utils.errors import UserError, warn
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.guessing import LABEL_NAMES, guess_column
from driftlab.streams.readers.notation import Notation, parse_number
from driftlab.streams.readers.tables import Record

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|Err:\d+")
_ENOUGH_ROWS = 20  # to say that a value is out of the ordinary


def without_titles(sample: list[Record], width: int) -> list[Record]:
    """Drop the lines above the table: comments, and text that does not fill a row."""
    if sample[0][1][0] == "#" and len(sample[0][1]) == width + 1:  # a header from NumPy's savetxt
        del sample[0][1][0]

    def is_title(record: Record) -> bool:
        cells = record[1]
        filled = [cell for cell in cells if cell]
        if len(cells) != width:
            is_r_header = (
                len(cells) == width - 1 and _all_words(cells) and _numbered(sample, record)
            )
            return not is_r_header and parse_number(filled[0] if filled else "") is None
        # A spreadsheet pads a title with separators.
        return len(filled) == 1 and width > 2 and bool(cells[0]) and _all_words(filled)

    table = list(dropwhile(is_title, sample))
    if not any(len(cells) >= width for _, cells in table):
        raise UserError("no table with at least one feature and a label was found; see --separator")
    if len(table) < len(sample):
        warn(f"the table starts on line {table[0][0]}; the text above it is left out")
    table[0][1][0] = table[0][1][0].removeprefix("# ")
    # R's write.table gives the row names no heading.
    if len(table) > 1 and len(table[0][1]) == width - 1 and _all_words(table[0][1]):
        table[0][1].insert(0, "")
    return table


def is_header_again(first: list[str], fitted: FittedSchema) -> bool | None:
    """What the earlier table says of a first row, if anything. A short table says little itself."""
    values = {value for feature in fitted.schema.features for value in feature.values or ()}
    if fitted.layout.names:
        names = set(fitted.layout.names)
        words = {name for name in names - values if name and parse_number(name) is None}
        return True if names <= set(first) or words & set(first) else None
    words = {value for value in values if parse_number(value) is None}
    return False if first[-1] in fitted.schema.classes or words & set(first) else None


def is_header(
    first: Record, below: Sequence[Sequence[str]], notation: Notation, target: str | None
) -> bool:
    """Whether the first row differs in kind from the columns below it. A near thing is named."""
    named, sure = _FirstRow(first[1], below, notation).judged(target)
    if not sure:
        taken, other = ("the header", "--no-header") if named else ("a row", "--header")
        warn(f"line {first[0]} is taken for {taken}; if that is wrong, say {other}")
    return named


class _FirstRow:
    def __init__(
        self, cells: list[str], below: Sequence[Sequence[str]], notation: Notation
    ) -> None:
        self.cells, self.rows_below = cells, len(below[0])
        self.strangers = [cell not in column for cell, column in zip(cells, below, strict=True)]
        self.words: list[str] = []  # above numbers
        self.numbers: list[float] = []  # above numbers
        self.outlying: list[bool] = []  # for each of those
        self.new_values: list[bool] = []  # for each cell above a nominal column
        for cell, column, stranger in zip(cells, below, self.strangers, strict=True):
            guess = guess_column("", column, notation)
            if cell in guess.notation.gaps_among_numbers:
                continue
            if guess.kind == "nominal":
                self.new_values.append(stranger)
            elif guess.kind == "numeric" and (number := guess.notation.number(cell)) is None:
                self.words.append(cell)
            elif guess.kind == "numeric" and number is not None:
                others = [n for n in map(guess.notation.number, set(column)) if n is not None]
                self.numbers.append(number)
                self.outlying.append(not min(others, default=0) <= number <= max(others, default=0))

    def judged(self, target: str | None) -> tuple[bool, bool]:
        """Whether it is a header, and whether that is beyond doubt."""
        cells, words, numbers = self.cells, self.words, self.numbers
        if any(map(_SPREADSHEET_ERROR.fullmatch, words)):
            return False, True
        if len(words) > 1:
            return True, len(words) > len(numbers) or self._numbers_are_names()
        names = {name.lower() for name, new in zip(cells, self.strangers, strict=True) if new}
        expected = LABEL_NAMES | {target.lower()} if target else LABEL_NAMES
        if any(parse_number(name) is None for name in names & expected) and (
            words or self.rows_below > 1
        ):
            return True, True
        # One word among a row's numbers is a typo, unless it stands where a label's name would.
        if words and (not numbers or words[0] in (cells[0], cells[-1])):
            named = not words[0][0].isdigit() and (not numbers or self._numbers_are_names())
            return named, not named or (not numbers and all(self.new_values))
        # pandas numbers the columns that have no names.
        counting = [cell for cell in cells[:-1] if cell]
        if len(counting) > 1 and counting == [str(n) for n in range(len(counting))]:
            return 2 * sum(self.strangers) > len(cells) or self.strangers[-1], True
        if not (numbers or words):
            return 2 * sum(self.strangers) > len(cells), True
        if self.rows_below < _ENOUGH_ROWS or words:
            return False, True
        outlying = len(numbers) > 1 and all(self.outlying)
        new = bool(self.new_values) and all(self.new_values)
        return new and outlying and self._numbers_are_names(), not (new or outlying)

    def _numbers_are_names(self) -> bool:
        """Such as years or wavelengths, which come in order."""
        steps = [b - a for a, b in pairwise(self.numbers)]
        rising, falling = all(step > 0 for step in steps), all(step < 0 for step in steps)
        if all(self.outlying):
            return rising or falling
        return rising and all(number.is_integer() for number in self.numbers)


def _all_words(cells: list[str]) -> bool:
    return all(cell and parse_number(cell) is None for cell in cells)


def _numbered(sample: list[Record], header: Record) -> bool:
    """Whether the rows after `header` start with names for rows, none of which repeats."""
    starts = [cells[0] for number, cells in sample if number > header[0]]
    return all(map(str.isdecimal, starts)) and len(set(starts)) == len(starts)
