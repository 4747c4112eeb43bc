"""Reading the rows of a text file in chunks. Arrow parses the chunks that are plain CSV.

A chunk is read line by line if Arrow rejects it, or might read it differently from the format's
rules. That slower path also finds the line and column for an error message.
"""

from collections.abc import Iterator
from io import StringIO
from typing import Protocol

from driftlab.streams.readers.tables import CellBlock, Record, Wanted, blocks_of
from driftlab.streams.readers.text import MAX_LINE_LENGTH, Text

CHUNK_CHARACTERS = 1 << 20
SMALL_CHARACTERS = 100_000  # a smaller chunk is parsed in less time than importing Arrow takes

CHARACTERS_FOR_A_COLUMN = 1000  # so that a chunk of a wide table still has enough rows


class RowParser(Protocol):
    @property
    def separator(self) -> str: ...

    def records(
        self, lines: Iterator[str], first_line: int, more_lines: Iterator[str]
    ) -> Iterator[Record]:
        """Parse `lines`, which start at line number `first_line`.

        If the last record is incomplete, it continues in `more_lines`.
        """

    def as_plain_csv(self, chunk: str) -> str | None:
        """Return the chunk as equivalent plain CSV, or None if there is no such form."""

    def parse_cell(self, cell: str) -> str | None:
        """Return the value of a cell of that plain CSV, or None if the value is missing."""


def read_blocks(
    text: Text, row_parser: RowParser, width: int, wanted: Wanted
) -> Iterator[CellBlock]:
    size = min(max(CHUNK_CHARACTERS, width * CHARACTERS_FOR_A_COLUMN), MAX_LINE_LENGTH)
    arrow_parser = None
    while True:
        first_line = text.lines_read + 1
        if not (chunk := text.chunk(size)):
            return
        lines = range(first_line, text.lines_read + 1)
        plain_csv = row_parser.as_plain_csv(chunk) if len(chunk) > SMALL_CHARACTERS else None
        if plain_csv:
            from driftlab.streams.readers.arrow_csv import ArrowParser

            arrow_parser = arrow_parser or ArrowParser(
                row_parser.separator, row_parser.parse_cell, width, wanted
            )
            if cells := arrow_parser.parse(plain_csv, len(lines)):
                yield CellBlock(lines, cells)
                continue
        yield from blocks_of(row_parser.records(StringIO(chunk), first_line, text.lines()), width)
