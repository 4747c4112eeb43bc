"""Reading a text file by lines or by chunks."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import IO

import chardet
import numpy as np

from driftlab._utils.errors import UserError

MAX_LINE_LENGTH = 10_000_000  # characters

# The size of the sample from which a file's layout is inferred.
SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 5_000_000

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


class Text:
    def __init__(self, content: IO[bytes], encoding: str | None) -> None:
        self.encoding = (encoding or _detect_encoding(content)).lower()
        self._file = io.TextIOWrapper(content, self.encoding)
        self.lines_read = 0

    def rewind(self, skipped_lines: int = 0) -> None:
        self.lines_read = 0
        self._file.seek(0)
        if self._file.read(1) != "\ufeff":
            self._file.seek(0)
        for _ in islice(self.lines(), skipped_lines):
            pass

    def lines(self) -> Iterator[str]:
        """Yield lines from the current position."""
        while line := self._read_line():
            self.lines_read += 1
            yield line

    def chunk(self, characters: int) -> str:
        """Read whole lines with at least this many characters in all, or the rest of the file."""
        start = self._file.read(characters)
        # Several times as fast as `start.count`.
        self.lines_read += int(np.count_nonzero(np.frombuffer(start.encode(), np.uint8) == 10))
        end = self._read_line()
        self.lines_read += bool(end or start[-1:].strip("\n"))
        return start + end

    def whole(self) -> str:
        self.rewind()
        return self._file.read()

    def opening(self) -> list[str]:
        """Rewind, and return the first lines as a sample."""
        self.rewind()
        lines, size = [], 0
        for line in self.lines():
            lines.append(line)
            size += len(line)
            if "\0" in line:
                raise UnicodeError
            if len(lines) == SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
                break
        return lines

    def _read_line(self) -> str:
        line = self._file.readline(MAX_LINE_LENGTH + 1)
        if len(line) > MAX_LINE_LENGTH:
            raise UserError(
                f"line {self.lines_read + 1} is longer than the limit of "
                f"{MAX_LINE_LENGTH:,} characters"
            )
        return line


def _detect_encoding(content: IO[bytes]) -> str:
    """Detect the encoding from the first block that is not ASCII, wherever that block is."""
    blocks = iter(lambda: content.read(1 << 16), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    sample += content.readline(1 << 16)
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
