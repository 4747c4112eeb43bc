"""From a user's or the catalogue's file to a prepared stream."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from driftlab._utils.errors import NoRowsError, UserError
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.arff import is_arff, read_arff
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.compression import open_unpacked
from driftlab.streams.readers.conversion import Converted, convert, with_fitted_gaps
from driftlab.streams.readers.delimited import read_delimited, read_with_known_columns
from driftlab.streams.readers.libsvm import is_libsvm, read_libsvm
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.readers.tables import RawTable
from driftlab.streams.readers.text import Text
from driftlab.streams.stream import Stream, stream_writer

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_LINE = re.compile(r'(?!\s*\[)(.*\n)*?\s*\{\s*"')  # and no array


def read_file(
    path: Path | None,
    folder: Path,
    target: str | None = None,
    columns: list[Column] | None = None,
    fitted: FittedSchema | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Stream:
    """Prepare the table in a folder that is kept, with a checksum."""
    return examine_file(path, folder, target, columns, fitted, options, lasting=True)[0]


def examine_file(
    path: Path | None,
    folder: Path,
    target: str | None = None,
    columns: list[Column] | None = None,
    fitted: FittedSchema | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    lasting: bool = False,
) -> tuple[Stream, Converted]:
    """Prepare the table at `path`, or else on standard input, in `folder`.

    `columns` describes a file that has no header.
    """
    options = with_fitted_gaps(options, fitted)
    try:
        with (
            _open_table(path, target, columns, fitted, options) as table,
            stream_writer(folder) as writer,
        ):
            converted = convert(table, target, fitted, writer.append, options)
            writer.add_times(converted.stamps, converted.layout.time_kind)
            writer.finish(converted.schema, lasting)
    except NoRowsError:
        raise
    except UserError as error:
        raise UserError(f"{path or 'standard input'}: {error}") from error
    return converted.describe(Stream.open(folder)), converted


@contextmanager
def _open_table(
    path: Path | None,
    target: str | None,
    columns: list[Column] | None,
    fitted: FittedSchema | None,
    options: ReadOptions,
) -> Iterator[RawTable]:
    if path and path.is_dir():
        from driftlab.streams.readers.parquet import read_parquet_folder

        yield read_parquet_folder(path, options.missing)
        return
    with open_unpacked(path) as content:
        start = content.peek(6)  # type: ignore[attr-defined]
        if start.startswith((b"PAR1", b"ARROW1")):
            from driftlab.streams.readers.parquet import read_feather, read_parquet

            read = read_parquet if start.startswith(b"PAR1") else read_feather
            yield read(content, options.missing)
            return
        if start.startswith(_WORKBOOKS):
            from driftlab.streams.readers.workbook import read_workbook

            yield read_workbook(content, target, options, fitted)
            return
        text = Text(content, options.encoding)
        try:
            table = _detect_format(text, target, columns, fitted, options)
            yield replace(table, form=table.form | {"encoding": text.encoding})
        except UnicodeError as error:
            cause = f"this is not text in {text.encoding}; if it is text, name its --encoding"
            raise UserError(cause) from error


def _detect_format(
    text: Text,
    target: str | None,
    columns: list[Column] | None,
    fitted: FittedSchema | None,
    options: ReadOptions,
) -> RawTable:
    if columns:
        return read_with_known_columns(text, columns, options.missing)
    if is_arff(text):
        return read_arff(text, options.missing)
    opening = text.opening()
    if options.separator is None and _JSON_LINE.match("".join(opening[:5])):
        from driftlab.streams.readers.parquet import read_json_lines

        return read_json_lines(text, options)
    if options.separator is None and is_libsvm(opening):
        return read_libsvm(text, options.missing, fitted)
    return read_delimited(text, opening, target, options, fitted)
