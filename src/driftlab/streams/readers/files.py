"""From a user's or the catalogue's file to a prepared stream."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from driftlab.errors import UserError
from driftlab.streams.layout import Earlier
from driftlab.streams.readers.arff import is_arff, read_arff
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.compression import unpacked
from driftlab.streams.readers.conversion import Converted, convert, going_on
from driftlab.streams.readers.delimited import read_delimited, read_described
from driftlab.streams.readers.libsvm import is_libsvm, read_libsvm
from driftlab.streams.readers.options import GUESSED, Reading
from driftlab.streams.readers.tables import RawTable
from driftlab.streams.readers.text import Text
from driftlab.streams.stream import Stream, stream_writer


def read_file(
    path: Path | None,
    folder: Path,
    target: str | None = None,
    columns: list[Column] | None = None,
    earlier: Earlier | None = None,
    reading: Reading = GUESSED,
) -> Stream:
    """Into a folder that lasts."""
    return examine_file(path, folder, target, columns, earlier, reading, lasting=True)[0]


def examine_file(
    path: Path | None,
    folder: Path,
    target: str | None = None,
    columns: list[Column] | None = None,
    earlier: Earlier | None = None,
    reading: Reading = GUESSED,
    lasting: bool = False,
) -> tuple[Stream, Converted]:
    """Prepare the table at `path`, or else on standard input, in `folder`.

    `columns` describes a file that has no header.
    """
    reading = going_on(reading, earlier)
    try:
        with (
            _opened(path, target, columns, earlier, reading) as table,
            stream_writer(folder) as writer,
        ):
            converted = convert(table, target, earlier, writer.append, reading)
            writer.finish(converted.schema, lasting)
    except UserError as error:
        raise UserError(f"{path or 'standard input'}: {error}") from error
    return replace(Stream.open(folder), layout=converted.layout), converted


@contextmanager
def _opened(
    path: Path | None,
    target: str | None,
    columns: list[Column] | None,
    earlier: Earlier | None,
    reading: Reading,
) -> Iterator[RawTable]:
    if path and path.is_dir():
        from driftlab.streams.readers.parquet import read_parts

        yield read_parts(path, reading.missing)
        return
    with unpacked(path) as content:
        if content.peek(4).startswith(b"PAR1"):  # type: ignore[attr-defined]
            from driftlab.streams.readers.parquet import read_parquet

            yield read_parquet(content, reading.missing)
            return
        text = Text(content, reading.encoding)
        try:
            table = _recognised(text, target, columns, earlier, reading)
            yield replace(table, form=table.form | {"encoding": text.encoding})
        except UnicodeError as error:
            cause = f"this is not text in {text.encoding}; if it is text, name its --encoding"
            raise UserError(cause) from error


def _recognised(
    text: Text,
    target: str | None,
    columns: list[Column] | None,
    earlier: Earlier | None,
    reading: Reading,
) -> RawTable:
    if columns:
        return read_described(text, columns, reading.missing)
    if is_arff(text):
        return read_arff(text, reading.missing)
    opening = text.opening()
    if reading.separator is None and is_libsvm(opening):
        return read_libsvm(text, reading.missing, earlier)
    return read_delimited(text, opening, target, reading, earlier)
