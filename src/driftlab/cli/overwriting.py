"""Refusing a destination before the work, not after it."""

import os
from collections.abc import Iterable
from pathlib import Path
from zipfile import is_zipfile

from driftlab._utils.errors import UserError
from driftlab.streams.loading import STANDARD_STREAM


def check_writable(path: Path, streams: Iterable[str] = ()) -> None:
    """`--force` overrules none of these."""
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a regular file")
    for name in streams:
        if path.exists() and any(os.path.samestat(path.stat(), each) for each in _files_of(name)):
            raise UserError(f"writing {path} would overwrite the stream")
        if os.path.isdir(name) and path.resolve().is_relative_to(Path(name).resolve()):  # noqa: PTH112
            raise UserError(f"{path} is in the folder {name}, and would become part of the stream")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"{path}: cannot write in {folder}")


def check_no_model(name: str | None) -> None:
    """Predictions replace an older file, as any output does, but not a saved learner."""
    if name is not None and name != STANDARD_STREAM and is_zipfile(name):
        raise UserError(f"{name} is a saved learner or another archive; --force replaces it")


def _files_of(stream: str) -> list[os.stat_result]:
    if stream == STANDARD_STREAM:
        return [os.fstat(0)]
    if not os.path.exists(stream):  # noqa: PTH110 (Path.exists fails on a long name)
        return []
    return [path.stat() for path in (Path(stream), *Path(stream).rglob("*")) if path.exists()]
