"""How a job opens a prepared stream."""

import shutil
from pathlib import Path

from driftlab.errors import UserError
from driftlab.streams.stream import DamagedStreamError, Stream


def open_prepared(folder: Path) -> Stream:
    """A damaged stream is removed, since Snakemake remakes only what is missing or outdated."""
    try:
        return Stream.open(folder, verify=True)
    except DamagedStreamError as error:
        shutil.rmtree(folder, ignore_errors=True)  # another job may have found it too
        raise UserError(f"{error}; it was removed, and the next run prepares it again") from error
