"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
from pyarrow import parquet, types

from driftlab.errors import UserError
from driftlab.streams.readers.columns import Cells, Column, RawTable, block_rows
from driftlab.streams.readers.guessing import guess_column
from driftlab.streams.readers.text import SAMPLE_LINES


def read_parquet(content: IO[bytes]) -> RawTable:
    try:
        file = parquet.ParquetFile(content, buffer_size=1 << 16, pre_buffer=False)
        sample = next(file.iter_batches(SAMPLE_LINES), None)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"the Parquet file is damaged ({error})") from error
    if sample is None:
        raise UserError("the file has no rows")
    # pandas stores its index after the label.
    index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    positions = [at for at, name in enumerate(sample.schema.names) if name not in index]
    columns = [_column(sample.schema.names[at], sample.column(at)) for at in positions]
    return RawTable(columns, _blocks(file, positions, columns), unit="row")


def _column(name: str, sample: pa.Array) -> Column:
    kind = sample.type
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return Column(name)
    if types.is_boolean(kind) or types.is_dictionary(kind):
        return Column(name, "nominal")
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return guess_column(name, _as_text(sample))
    return Column(name, "numeric" if types.is_null(kind) else "text")


def _blocks(
    file: parquet.ParquetFile, positions: list[int], columns: list[Column]
) -> Iterator[Cells]:
    done = 0
    try:
        for batch in file.iter_batches(4 * block_rows(len(columns)), use_threads=False):
            cells = [_cells(batch.column(at), c) for at, c in zip(positions, columns, strict=True)]
            yield range(done + 1, done + len(batch) + 1), cells
            done += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"the Parquet file is damaged after row {done} ({error})") from error


def _cells(array: pa.Array, column: Column) -> object:
    if column.kind == "numeric" and (types.is_integer(array.type) or types.is_floating(array.type)):
        return array.to_numpy(zero_copy_only=False)
    return () if column.kind == "text" else _as_text(array)


def _as_text(array: pa.Array) -> list[str]:
    return ["" if value is None else str(value) for value in array.to_pylist()]
