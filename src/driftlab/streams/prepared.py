"""How a job opens a prepared stream."""

import shutil
from pathlib import Path

from driftlab._utils.errors import UserError
from driftlab.streams.stream import DamagedStreamError, Stream

_OUR_FILES = {"stream.json", "features.f64", "labels.i32", "origin.json"}


def open_prepared(folder: Path) -> Stream:
    """A damaged stream is removed, since Snakemake remakes only what is missing or outdated."""
    if not folder.is_dir():
        raise UserError(f"there is no prepared stream {folder}; the workflow makes it")
    try:
        return Stream.open(folder, verify=True)
    except DamagedStreamError as error:
        # Someone who calls a step by hand may name a folder that is not ours to remove.
        if not {path.name for path in folder.glob("[!.]*")} <= _OUR_FILES:
            raise UserError(f"{folder} is not a prepared stream") from error
        shutil.rmtree(folder, ignore_errors=True)  # another job may have found it too
        raise UserError(f"{error}; it was removed, and the next run prepares it again") from error
