"""Refusing a destination before the work, not after it."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from driftlab._utils.errors import UserError
from driftlab.streams.loading import STANDARD_STREAM

_SAMPLE_CHARACTERS = 1_000_000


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


def check_predictions_file(name: str | None, classes: Collection[str]) -> None:
    """Earlier predictions may be replaced. Those for another stream are a few words, repeated."""
    others = [line for line in _first_lines(name) if line and line not in classes]
    if 2 * len(set(others)) > len(others) or {*",;|\t"} & {*"".join(others)}:
        raise UserError(f"{name} exists and does not hold predictions; --force replaces it")


def check_probabilities_file(name: str | None) -> None:
    if lines := _first_lines(name):
        try:
            is_other = any(abs(sum(map(float, row.split(","))) - 1) > 1e-6 for row in lines[1:])
        except ValueError:
            is_other = True
        if is_other or len(lines) == 1:
            raise UserError(f"{name} exists and does not hold probabilities; --force replaces it")


def _first_lines(name: str | None) -> list[str]:
    if name is None or name == STANDARD_STREAM or not Path(name).exists():
        return []
    with Path(name).open(encoding="utf-8", errors="replace") as file:
        sample = file.read(_SAMPLE_CHARACTERS)
    lines = sample.splitlines()
    return (len(sample) == _SAMPLE_CHARACTERS and lines[:-1]) or lines  # the last may be cut


def _files_of(stream: str) -> list[os.stat_result]:
    if stream == STANDARD_STREAM:
        return [os.fstat(0)]
    if not os.path.exists(stream):  # noqa: PTH110 (Path.exists fails on a long name)
        return []
    return [path.stat() for path in (Path(stream), *Path(stream).rglob("*")) if path.exists()]
