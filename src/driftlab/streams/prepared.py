"""How a job opens a prepared stream."""

import shutil
from pathlib import Path

from driftlab._utils.errors import UserError
from driftlab.streams.stream import DamagedStreamError, Stream

_STREAM_FILES = {"stream.json", "features.f64", "labels.i32", "origin.json"}
_STREAM_FILES |= {"time.f64", "label_time.f64"}


def open_prepared(folder: Path) -> Stream:
    """Open a stream. Delete it if damaged, since Snakemake remakes only missing or old files."""
    if not folder.is_dir():
        raise UserError(f"there is no prepared stream {folder}; the workflow makes it")
    try:
        return Stream.open(folder, verify=True)
    except DamagedStreamError as error:
        # A step run by hand may be given any folder. Never delete one that has other files.
        if not {path.name for path in folder.glob("[!.]*")} <= _STREAM_FILES:
            raise UserError(f"{folder} is not a prepared stream") from error
        shutil.rmtree(folder, ignore_errors=True)  # another job may be deleting it too
        raise UserError(f"{error}; it was removed, and the next run prepares it again") from error
