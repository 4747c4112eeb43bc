"""One process at a time for a results folder or a saved learner. A lock ends with its process."""

import atexit
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from driftlab._utils import atomic
from driftlab._utils.errors import UserError, warn

_UNLOCKED = "{} cannot be locked ({}); see to it yourself that only one run uses it at a time"

log = logging.getLogger(__name__)


def lock_folder(results: Path) -> None:
    """Hold the folder until this process ends, and clear what a killed run left half written.

    Snakemake's own lock outlives a killed run and has to be lifted by hand. This one does not.
    """
    results.mkdir(parents=True, exist_ok=True)
    lock = FileLock(results / ".lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(f"another run is at work in {results}; wait for it or stop it") from None
    except OSError as error:
        if error.filename:  # it is not the locking that failed
            raise
        # Without the lock a draft may be another run's, so nothing is cleared.
        print("driftlab:", _UNLOCKED.format(results, error.strerror), file=sys.stderr)
        return
    atexit.register(lock.release)
    atomic.remove_drafts(results)
    unfinished = results / ".running"
    if unfinished.exists():
        print(f"driftlab: the last run in {results} was killed; its work is kept", file=sys.stderr)
    unfinished.touch()
    atexit.register(unfinished.unlink, missing_ok=True)


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Wait until nobody else holds `path`, and hold it. It may be nested."""
    real = path.resolve()
    beside = real.with_name(f".{real.name}.lock")
    lock = FileLock(beside, is_singleton=True)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("waiting for another run, which will save %s", path)
            lock.acquire()
    except OSError as error:
        if error.filename:
            error.filename = str(path)
            raise
        warn(_UNLOCKED.format(path, error.strerror))
    try:
        yield
    finally:
        # Deleted while it is held: whoever gets the lock of a deleted file tries again.
        if lock.lock_counter <= 1:
            with suppress(OSError):
                beside.unlink()
        lock.release()
