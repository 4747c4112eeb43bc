"""How a delimited file separates its cells, and its lines as cells."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from driftlab._utils.errors import UserError, warn
from driftlab.streams.readers.notation import parse_number
from driftlab.streams.readers.options import SEPARATOR_NAMES
from driftlab.streams.readers.tables import Record
from driftlab.streams.readers.text import LONGEST_LINE

# On equal evidence the earlier wins.
_SEPARATORS = "".join(SEPARATOR_NAMES.values())
_MOST_LINES_IN_A_CELL = 100


@dataclass
class Dialect:
    separator: str
    ending: str = ""  # that closes every line, and is no part of the last cell
    first_long_cell: int | None = None  # the line of the first cell that had a line break

    def records(self, lines: Iterator[str], first: int, further: Iterator[str]) -> Iterator[Record]:
        taken: list[str] = []  # the lines of the record being read

        def supply() -> Iterator[str]:
            while line := next(lines, "") or (next(further, "") if taken else ""):
                taken.append(line)
                if len(taken) > _MOST_LINES_IN_A_CELL:
                    break
                yield self._tidied(line)
            if taken:
                raise csv.Error("a quotation mark is not closed")

        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        try:
            for cells in csv.reader(supply(), delimiter=self.separator, skipinitialspace=True):
                if len(taken) > 1:
                    self._check_long_cell(taken, len(cells), first)
                if "".join(cells).strip(" \t\n\x1a"):
                    yield first, cells
                first += len(taken)
                taken.clear()
        except csv.Error as error:
            raise UserError(f"line {first}: {error}") from error

    def regular(self, chunk: str) -> str | None:
        if not self.separator.isascii():
            return None
        if self.separator == " " and any(
            odd in f"\n{chunk}\n" for odd in ("\t", "  ", " \n", "\n ")
        ):
            return None
        if '"' in chunk:
            # Arrow keeps a quotation mark that follows a space, and closes one at the chunk's end.
            last = chunk[chunk.rfind("\n", 0, -1) + 1 :].rstrip("\n") + "\n"
            if ' "' in chunk or "\n" in "".join(next(csv.reader([last], delimiter=self.separator))):
                return None
        return chunk.replace(f"{self.ending}\n", "\n") if self.ending else chunk

    def value(self, cell: str) -> str:
        return cell

    def ended_by_separators(self, count: int) -> Self:
        return replace(self, ending=self.separator * count + self.ending) if count else self

    def _tidied(self, line: str) -> str:
        if self.separator == " ":
            line = line.strip().replace("\t", " ") + "\n"
        if self.ending.strip(self.separator):
            line = line.rstrip("\n").removesuffix(self.ending) + "\n"
        return line

    def _check_long_cell(self, lines: list[str], width: int, first: int) -> None:
        """Two stray quotation marks are good CSV, in which the rows between them are one cell."""
        rows = [self._tidied(line).split(self.separator) for line in lines if line.strip()]
        numbers = {tuple(parse_number(cell) is None for cell in row) for row in rows}
        if len(numbers) == 1 and len(rows[0]) == width and not all(numbers.pop()):
            raise csv.Error(
                "a stray quotation mark would make one cell of the rows up to line "
                f"{first + len(lines) - 1}; remove it, or double it and quote its cell"
            )
        self.first_long_cell = self.first_long_cell or first


def usual_width(records: list[Record]) -> int:
    """The most common number of cells; of equally common ones the later, as titles come first."""
    return Counter(len(cells) for _, cells in reversed(records)).most_common(1)[0][0]


def guess_dialect(lines: list[str], separator: str | None, may_be_alone: bool) -> Dialect:
    """`may_be_alone` allows a table of one feature and no label."""
    lines = lines[:100]
    filled = [line.rstrip("\n") for line in lines if line.strip()]
    ending = next((end for end in ";|" if all(line.endswith(end) for line in filled)), "")
    trials = {}
    for candidate in separator or _SEPARATORS:
        dialect = Dialect(candidate, "" if ending == candidate else ending)
        if trial := _Trial.of(dialect, lines):
            trials[candidate] = trial
    if not trials and may_be_alone:
        return Dialect(separator or ",")
    if not trials:
        raise UserError("no table with at least one feature and a label was found; see --separator")
    # A title or a faulty line lowers the true separator's share, so near the best is enough.
    best_share = max(trial.share for trial in trials.values())
    chosen = next(trial for trial in trials.values() if trial.share >= 0.6 * best_share)
    rivals = [trial for trial in trials.values() if trial.share >= chosen.share]
    if chosen.dialect.separator != "\t":
        chosen = max(rivals, key=lambda trial: trial.tidiness)
        others = [
            t.dialect.separator for t in rivals if t is not chosen and t.share >= chosen.share
        ]
        if chosen.tidiness < 1 and set(others) - {" "}:
            warn(
                f"{chosen.dialect.separator!r} is taken for the separator, though {others[0]!r} "
                "also splits every line; --separator settles it"
            )
    return replace(chosen.dialect, first_long_cell=None)


@dataclass(frozen=True)
class _Trial:
    dialect: Dialect
    share: float  # of the lines, that have the usual number of cells
    tidiness: float  # the share of their cells that are numbers, or hold no other separator

    @classmethod
    def of(cls, dialect: Dialect, lines: list[str]) -> Self | None:
        records: list[Record] = []
        with suppress(UserError):
            records.extend(dialect.records(iter(lines), 1, iter(())))
        if not records:
            return None
        width = usual_width(records)
        rows = [cells for _, cells in records if len(cells) == width]
        if not any(cell for row in rows for cell in row[1:]):
            return None
        marks = set(_SEPARATORS + '"') - {" ", dialect.separator}
        cells = [cell for row in rows for cell in row[:100]]
        tidy = sum(marks.isdisjoint(c) or parse_number(c, True) is not None for c in cells)
        return cls(dialect, len(rows) / len(records), tidy / len(cells))
