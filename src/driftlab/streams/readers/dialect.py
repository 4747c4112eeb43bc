"""Detecting the separator of a delimited file, and splitting its lines into cells."""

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
from driftlab.streams.readers.text import MAX_LINE_LENGTH

# In order of preference, which breaks ties.
_SEPARATORS = "".join(SEPARATOR_NAMES.values())
_MAX_LINES_PER_CELL = 100


@dataclass
class Dialect:
    separator: str
    ending: str = ""  # a suffix of every line that is not part of the last cell
    first_multiline_cell: int | None = None  # the line of the first cell that had a line break

    def records(
        self, lines: Iterator[str], first_line: int, more_lines: Iterator[str]
    ) -> Iterator[Record]:
        record_lines: list[str] = []  # the lines of the record being read

        def feed_lines() -> Iterator[str]:
            while line := next(lines, "") or (next(more_lines, "") if record_lines else ""):
                record_lines.append(line)
                if len(record_lines) > _MAX_LINES_PER_CELL:
                    break
                yield self._normalise_line(line)
            if record_lines:
                raise csv.Error("a quotation mark is not closed")

        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        try:
            for cells in csv.reader(feed_lines(), delimiter=self.separator, skipinitialspace=True):
                if len(record_lines) > 1:
                    self._check_multiline_cell(record_lines, len(cells), first_line)
                if "".join(cells).strip(" \t\n\x1a"):
                    yield first_line, cells
                first_line += len(record_lines)
                record_lines.clear()
        except csv.Error as error:
            raise UserError(f"line {first_line}: {error}") from error

    def as_plain_csv(self, chunk: str) -> str | None:
        if not self.separator.isascii():
            return None
        if self.separator == " " and any(
            spacing in f"\n{chunk}\n" for spacing in ("\t", "  ", " \n", "\n ")
        ):
            return None
        if '"' in chunk:
            # Arrow keeps a quotation mark that follows a space, and closes one at the chunk's end.
            last = chunk[chunk.rfind("\n", 0, -1) + 1 :].rstrip("\n") + "\n"
            if ' "' in chunk or "\n" in "".join(next(csv.reader([last], delimiter=self.separator))):
                return None
        return chunk.replace(f"{self.ending}\n", "\n") if self.ending else chunk

    def parse_cell(self, cell: str) -> str:
        return cell

    def with_trailing_separators(self, count: int) -> Self:
        return replace(self, ending=self.separator * count + self.ending) if count else self

    def _normalise_line(self, line: str) -> str:
        if self.separator == " ":
            line = line.strip().replace("\t", " ") + "\n"
        if self.ending.strip(self.separator):
            line = line.rstrip("\n").removesuffix(self.ending) + "\n"
        return line

    def _check_multiline_cell(self, lines: list[str], width: int, first_line: int) -> None:
        """Reject a multi-line cell that looks like whole rows between two stray quotation marks."""
        rows = [self._normalise_line(line).split(self.separator) for line in lines if line.strip()]
        text_patterns = {tuple(parse_number(cell) is None for cell in row) for row in rows}
        if len(text_patterns) == 1 and len(rows[0]) == width and not all(text_patterns.pop()):
            raise csv.Error(
                "a stray quotation mark would make one cell of the rows up to line "
                f"{first_line + len(lines) - 1}; remove it, or double it and quote its cell"
            )
        self.first_multiline_cell = self.first_multiline_cell or first_line


def most_common_width(records: list[Record]) -> int:
    """The most common number of cells. A tie goes to the later lines, since titles come first."""
    return Counter(len(cells) for _, cells in reversed(records)).most_common(1)[0][0]


def guess_dialect(lines: list[str], separator: str | None, allow_one_column: bool) -> Dialect:
    """`allow_one_column` accepts a table of one feature and no label."""
    lines = lines[:100]
    non_blank = [line.rstrip("\n") for line in lines if line.strip()]
    ending = next((end for end in ";|" if all(line.endswith(end) for line in non_blank)), "")
    candidates = {}
    for character in separator or _SEPARATORS:
        dialect = Dialect(character, "" if ending == character else ending)
        if candidate := _Candidate.score(dialect, lines):
            candidates[character] = candidate
    if not candidates and allow_one_column:
        return Dialect(separator or ",")
    if not candidates:
        raise UserError("no table with at least one feature and a label was found; see --separator")
    # Titles and faulty lines lower the true separator's score, so it need only be near the best.
    best_consistency = max(candidate.consistency for candidate in candidates.values())
    chosen = next(
        candidate
        for candidate in candidates.values()
        if candidate.consistency >= 0.6 * best_consistency
    )
    rivals = [
        candidate
        for candidate in candidates.values()
        if candidate.consistency >= chosen.consistency
    ]
    if chosen.dialect.separator != "\t":
        chosen = max(rivals, key=lambda candidate: candidate.clean_share)
        others = [
            rival.dialect.separator
            for rival in rivals
            if rival is not chosen and rival.consistency >= chosen.consistency
        ]
        if chosen.clean_share < 1 and set(others) - {" "}:
            warn(
                f"{chosen.dialect.separator!r} is taken for the separator, though {others[0]!r} "
                "also splits every line; --separator settles it"
            )
    return replace(chosen.dialect, first_multiline_cell=None)


@dataclass(frozen=True)
class _Candidate:
    """A possible separator, scored on the first lines of the file."""

    dialect: Dialect
    consistency: float  # the share of lines that have the usual number of cells
    clean_share: float  # the share of their cells that are numbers or hold no other separator

    @classmethod
    def score(cls, dialect: Dialect, lines: list[str]) -> Self | None:
        records: list[Record] = []
        with suppress(UserError):
            records.extend(dialect.records(iter(lines), 1, iter(())))
        if not records:
            return None
        width = most_common_width(records)
        rows = [cells for _, cells in records if len(cells) == width]
        if not any(cell for row in rows for cell in row[1:]):
            return None
        other_separators = set(_SEPARATORS + '"') - {" ", dialect.separator}
        cells = [cell for row in rows for cell in row[:100]]
        clean = sum(
            other_separators.isdisjoint(c) or parse_number(c, True) is not None for c in cells
        )
        return cls(dialect, len(rows) / len(records), clean / len(cells))
