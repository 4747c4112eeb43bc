"""The rows of a text file, a chunk at a time. Arrow parses the regular chunks.

A chunk that it might read otherwise than the format's own rules, or that it refuses, is read line
by line. That is also what gives an error its line and column.
"""

from collections.abc import Iterator
from io import StringIO
from typing import Protocol

from driftlab.streams.readers.tables import CellBlock, Record, Wanted, blocks_of
from driftlab.streams.readers.text import LONGEST_LINE, Text

CHUNK_CHARACTERS = 1 << 20
SMALL_CHARACTERS = 100_000  # read sooner than Arrow is imported

CHARACTERS_FOR_A_COLUMN = 1000  # so that a wide table's chunk has rows enough


class Grammar(Protocol):
    @property
    def separator(self) -> str: ...

    def records(self, lines: Iterator[str], first: int, further: Iterator[str]) -> Iterator[Record]:
        """`first` is the first line's number. The last record may run on into `further`."""

    def regular(self, chunk: str) -> str | None:
        """The chunk as plain CSV that means the same, if there is such."""

    def value(self, cell: str) -> str | None:
        """What a cell of such a chunk holds."""


def body_blocks(text: Text, grammar: Grammar, width: int, wanted: Wanted) -> Iterator[CellBlock]:
    size = min(max(CHUNK_CHARACTERS, width * CHARACTERS_FOR_A_COLUMN), LONGEST_LINE)
    parser = None
    while True:
        first = text.lines_read + 1
        if not (chunk := text.chunk(size)):
            return
        lines = range(first, text.lines_read + 1)
        regular = grammar.regular(chunk) if len(chunk) > SMALL_CHARACTERS else None
        if regular:
            from driftlab.streams.readers.arrow_csv import ArrowParser

            parser = parser or ArrowParser(grammar.separator, grammar.value, width, wanted)
            if cells := parser.parse(regular, len(lines)):
                yield CellBlock(lines, cells)
                continue
        yield from blocks_of(grammar.records(StringIO(chunk), first, text.lines()), width)
