"""From a file's bytes to its lines."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from typing import IO

from driftlab.errors import UserError

LONGEST_LINE = 10_000_000  # characters

# What a file's layout is judged by.
SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 5_000_000


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are read as Windows-1252, which covers Latin-1."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("driftlab-windows", _as_windows_text)


def text_lines(content: IO[bytes], start: bytes) -> tuple[list[str], Iterator[str]]:
    """A sample of the opening lines, and all the lines. `start` is the content's first bytes."""
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = _checked(
        io.TextIOWrapper(content, "utf-16" if wide else "utf-8-sig", "driftlab-windows")
    )
    opening, size = [], 0
    for line in lines:
        opening.append(line)
        size += len(line)
        if "\0" in line:
            raise UserError("this is not text in UTF-8, Latin-1 or UTF-16 with a byte-order mark")
        if len(opening) == SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
            break
    return opening, chain(opening, lines)


def _checked(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
        if len(line) > LONGEST_LINE:
            raise UserError(
                f"line {number} is longer than the limit of {LONGEST_LINE:,} characters"
            )
        yield line
