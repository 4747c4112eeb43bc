"""One workflow at a time in a results folder."""

import atexit
import fcntl
import sys
from pathlib import Path
from typing import IO

from driftlab import atomic
from driftlab.errors import UserError

_held: list[IO[str]] = []


def claim(results: Path) -> None:
    """Hold the folder until this process ends, and clear what a killed run left half written.

    Snakemake's own lock outlives a killed run and has to be lifted by hand. This one does not.
    """
    results.mkdir(parents=True, exist_ok=True)
    _held.append((results / ".lock").open("w"))
    try:
        fcntl.flock(_held[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"another run is at work in {results}; wait for it or stop it") from None
    atomic.remove_drafts(results)
    unfinished = results / ".running"
    if unfinished.exists():
        print(f"driftlab: the last run in {results} was killed; its work is kept", file=sys.stderr)
    unfinished.touch()
    atexit.register(unfinished.unlink, missing_ok=True)
