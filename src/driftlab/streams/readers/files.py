"""From a user's or the catalogue's file to a prepared stream."""

from dataclasses import replace
from pathlib import Path
from typing import IO

from driftlab.errors import UserError
from driftlab.streams.layout import Earlier
from driftlab.streams.readers.arff import is_arff, read_arff
from driftlab.streams.readers.columns import Column, RawTable
from driftlab.streams.readers.compression import unpacked
from driftlab.streams.readers.conversion import convert
from driftlab.streams.readers.delimited import read_delimited, read_described
from driftlab.streams.readers.text import text_lines
from driftlab.streams.stream import Stream, stream_writer


def read_file(
    path: Path,
    folder: Path,
    target: str | None = None,
    columns: list[Column] | None = None,
    earlier: Earlier | None = None,
) -> Stream:
    """Prepare the table at `path` in `folder`. `columns` describes a file that has no header."""
    try:
        with unpacked(path) as content, stream_writer(folder) as writer:
            table = _recognise(content, target, columns, earlier)
            converted = convert(table, target, earlier, writer.append)
            writer.finish(converted.schema)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    return replace(Stream.open(folder), layout=converted.layout)


def _recognise(
    content: IO[bytes], target: str | None, columns: list[Column] | None, earlier: Earlier | None
) -> RawTable:
    start = content.peek(4)  # type: ignore[attr-defined]
    if start.startswith(b"PAR1"):
        from driftlab.streams.readers.parquet import read_parquet

        return read_parquet(content)
    opening, lines = text_lines(content, start)
    if columns:
        return read_described(lines, columns)
    if is_arff(opening):
        return read_arff(lines)
    return read_delimited(opening, lines, target, earlier)
