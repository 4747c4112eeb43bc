"""One workflow at a time in a results folder."""

import atexit
import fcntl
import sys
from pathlib import Path
from typing import IO

from driftlab._utils import atomic
from driftlab._utils.errors import UserError

_held: list[IO[str]] = []


def lock_folder(results: Path) -> None:
    """Hold the folder until this process ends, and clear what a killed run left half written.

    Snakemake's own lock outlives a killed run and has to be lifted by hand. This one does not.
    """
    results.mkdir(parents=True, exist_ok=True)
    _held.append((results / ".lock").open("w"))
    try:
        fcntl.flock(_held[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"another run is at work in {results}; wait for it or stop it") from None
    except OSError as error:
        # Without the lock a draft may be another run's, so nothing is cleared.
        print(
            f"driftlab: {results} cannot be locked ({error.strerror}); see to it yourself that "
            "only one run uses it at a time",
            file=sys.stderr,
        )
        return
    atomic.remove_drafts(results)
    unfinished = results / ".running"
    if unfinished.exists():
        print(f"driftlab: the last run in {results} was killed; its work is kept", file=sys.stderr)
    unfinished.touch()
    atexit.register(unfinished.unlink, missing_ok=True)
