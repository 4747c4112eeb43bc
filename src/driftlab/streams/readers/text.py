"""A file as text, by the line or by the chunk."""

import io
from collections.abc import Iterator
from typing import IO

import chardet
import numpy as np

from driftlab._utils.errors import UserError

LONGEST_LINE = 10_000_000  # characters

# What a file's layout is judged by.
SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 5_000_000

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


class Text:
    def __init__(self, content: IO[bytes], encoding: str | None) -> None:
        self.encoding = (encoding or _encoding(content)).lower()
        self._file = io.TextIOWrapper(content, self.encoding)
        self.lines_read = 0

    def rewind(self) -> None:
        self.lines_read = 0
        self._file.seek(0)
        if self._file.read(1) != "\ufeff":
            self._file.seek(0)

    def lines(self) -> Iterator[str]:
        """From where the last reading stopped."""
        while line := self._rest_of_line():
            self.lines_read += 1
            yield line

    def chunk(self, characters: int) -> str:
        """Whole lines, of at least that size unless the file ends."""
        start = self._file.read(characters)
        # Several times as fast as `start.count`.
        self.lines_read += int(np.count_nonzero(np.frombuffer(start.encode(), np.uint8) == 10))
        end = self._rest_of_line()
        self.lines_read += bool(end or start[-1:].strip("\n"))
        return start + end

    def opening(self) -> list[str]:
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

    def _rest_of_line(self) -> str:
        line = self._file.readline(LONGEST_LINE + 1)
        if len(line) > LONGEST_LINE:
            raise UserError(
                f"line {self.lines_read + 1} is longer than the limit of "
                f"{LONGEST_LINE:,} characters"
            )
        return line


def _encoding(content: IO[bytes]) -> str:
    """Only lines that are not plain ASCII say anything, and the first may come late."""
    blocks = iter(lambda: content.read(1 << 16), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    sample += content.readline(1 << 16)
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
