"""Opening plain and compressed files alike."""

import bz2
import gzip
import lzma
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from driftlab._utils.errors import UserError

SUFFIXES = (".xz", ".gz", ".bz2", ".zip")

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}  # of a workbook, which stays packed
_DECOMPRESSION_ERRORS = (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


@contextmanager
def open_unpacked(path: Path | None, member: str | None = None) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file. Of a zip archive, open `member` or else the only file.

    Without a path, read standard input. The result is always seekable.
    """
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
            if not (path and file.seekable()):
                pipe, file = file, stack.enter_context(TemporaryFile())
                shutil.copyfileobj(pipe, file)
                file.seek(0)
            start = file.peek(8)
            if start.startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(file))
                if member or not _DOCUMENT_PARTS.intersection(archive.namelist()):
                    name = _choose_member(archive, member)
                    yield stack.enter_context(_open_member(archive, name))
                    return
                file.seek(0)
            opener = next((_OPENERS[magic] for magic in _OPENERS if start.startswith(magic)), None)
            yield stack.enter_context(opener(file)) if opener else file
    except (OSError, *_DECOMPRESSION_ERRORS) as error:
        if getattr(error, "errno", None):  # an error from the OS; a decompressor's has no errno
            raise
        raise UserError(f"the archive is damaged or cut short ({error})") from error


def _open_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except RuntimeError as error:  # a password, or an unusual method of compression
        raise UserError(f"the archive cannot be unpacked ({error})") from error


def _choose_member(archive: zipfile.ZipFile, member: str | None) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not name.startswith("__MACOSX/")]
    if member in names:
        return member
    if len(names) != 1:
        raise UserError(f"the archive holds {len(names)} files, where one table was expected")
    return names[0]
