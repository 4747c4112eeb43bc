"""Limits the cache's size. Each edit or upgrade leaves code there that is never loaded again."""

from contextlib import suppress
from pathlib import Path

MAX_BYTES = 200 * 2**20  # several times what all the learners of one release take

_HASH = "[0-9a-f]" * 16  # only such names are removed: the folder may hold the user's files
_BLOCK_BYTES = 4096


def evict(cache: Path, max_bytes: int = MAX_BYTES) -> None:
    """Remove the least recently used files. Other processes may be doing the same."""
    files = []
    for path in (*cache.glob(f"compiled/{_HASH}/*"), *cache.glob(f"parsed/{_HASH}")):
        with suppress(OSError):
            status = path.stat()
            files.append((status.st_mtime, max(status.st_size, _BLOCK_BYTES), path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > max_bytes:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # succeeds only if the folder is now empty
