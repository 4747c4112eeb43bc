"""Writing that leaves the old content or the new, never a part of either."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

_SUFFIX = ".partial"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a free path beside `target`. The file or folder made there replaces it on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid4().hex[:8]}{_SUFFIX}")
    try:
        yield draft
        if draft.is_dir():
            _remove(target)
        replace(draft, target)
    except OSError as error:
        # A full disk names no file, and the draft's name means nothing to the user.
        if error.errno and error.filename in (None, os.fspath(draft)):
            error.filename = os.fspath(target)
        raise
    finally:
        _remove(draft)


def replace(draft: Path, target: Path) -> None:
    """A file that is replaced keeps its mode."""
    if draft.is_file():
        with suppress(OSError):  # there is no target yet, or the file system has no modes
            shutil.copymode(target, draft)
    draft.replace(target)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left below `folder`. No writer may be at work there."""
    for draft in list(folder.rglob(f".*{_SUFFIX}")):
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
