"""The formats that Arrow reads: Parquet, as a file or a folder of parts, Feather and JSON Lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import ipc, json, parquet, types

from driftlab._utils.errors import UserError
from driftlab.streams.readers.columns import Cells, Coded, Column
from driftlab.streams.readers.guessing import (
    DATES,
    LABEL_NAMES,
    ROW_NUMBERS,
    guess_column,
    mark_row_numbers,
)
from driftlab.streams.readers.notation import Notation
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.readers.tables import CellBlock, RawTable, Wanted, block_rows
from driftlab.streams.readers.text import SAMPLE_LINES, Text

# Gives a file's rows in batches of this size. It is told the columns that they must have.
Part = Callable[[int, list[str] | None], Iterable[pa.RecordBatch]]

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read_parquet(content: IO[bytes], missing: tuple[str, ...]) -> RawTable:
    return _make_table([(partial(_read_batches, content), {})], missing, "Parquet")


def read_feather(content: IO[bytes], missing: tuple[str, ...]) -> RawTable:
    try:
        table = ipc.open_file(pa.py_buffer(content.read())).read_all()
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise UserError(f"the Feather file is damaged ({error})") from error
    return _in_memory(table, missing, "Feather")


def read_json_lines(text: Text, options: ReadOptions) -> RawTable:
    content = pa.py_buffer(text.whole().encode())
    try:
        # In one block, since an error counts the rows from the start of its block.
        at_once = json.ReadOptions(use_threads=False, block_size=min(content.size + 1, 2**30))
        table = json.read_json(pa.BufferReader(content), at_once)
        # Arrow's own dates have forgotten whether they had a zone.
        dates = {field.name for field in table.schema if types.is_timestamp(field.type)}
        if texts := [(name, pa.string()) for name in dates & {*options.roles.values()}]:
            as_written = json.ParseOptions(explicit_schema=pa.schema(texts))
            again = json.read_json(pa.BufferReader(content), at_once, as_written)
            table = again.select(table.column_names)
        table = table.flatten()
    except pa.ArrowException as error:
        cause = re.sub(r"(?<=in row )\d+$", lambda row: str(int(row[0]) + 1), str(error))
        raise UserError(cause) from error
    raw = _in_memory(table, options.missing, "JSON Lines")
    # Keys have no order to rely on, and one that few rows have comes last.
    ranks = [
        (
            name not in options.roles.values(),
            name.lower() in LABEL_NAMES,
            2 * cells.null_count < len(table),
            not types.is_nested(cells.type) and raw.columns[at].remark != DATES,
            at,
        )
        for at, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True))
    ]
    return replace(raw, default_label=max(ranks)[-1] if ranks else None)


def _in_memory(table: pa.Table, missing: tuple[str, ...], form: str) -> RawTable:
    table = table.combine_chunks()  # so that the first batch is a full sample
    return _make_table([(lambda size, _: table.to_batches(size), {})], missing, form)


def read_parquet_folder(folder: Path, missing: tuple[str, ...]) -> RawTable:
    """Read the folder's files in natural order of their names, so that 2 comes before 10."""
    relative_paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [path for path in relative_paths if not any(part[0] in "._" for part in path.parts)]
    if not names:
        raise UserError("the folder has no Parquet files")
    names.sort(key=lambda path: [re.sub(r"\d+", lambda n: n[0].zfill(30), p) for p in path.parts])
    keys = ([part.partition("=") for part in name.parts[:-1] if "=" in part] for name in names)
    values = ({key: unquote(value) for key, _, value in partition} for partition in keys)
    parts = (partial(_read_batches, folder / name) for name in names)
    return _make_table(list(zip(parts, values, strict=True)), missing, "Parquet")


def _make_table(
    parts: list[tuple[Part, dict[str, str]]], missing: tuple[str, ...], form: str
) -> RawTable:
    """Each part is paired with its partition values, from folder names like KEY=VALUE."""
    notation = Notation(missing, exact=True)
    sample = next((batch for part, _ in parts for batch in part(SAMPLE_LINES, None)), None)
    if not (sample and sample.num_columns):
        raise UserError("the file has no rows")
    try:
        schema, names = sample.schema, sample.schema.names
        index = (schema.pandas_metadata or {}).get("index_columns", [])
    except ValueError as error:
        raise UserError(f"the {form} file is damaged ({error})") from error
    stored = [
        _infer_column(field.name, sample.column(position), notation)
        for position, field in enumerate(schema)
    ]
    mark_row_numbers(stored, ([t or "" for t in _as_text(a)] for a in sample.columns[:-1]))
    for entry in index:
        if isinstance(entry, dict) and entry.get("name"):  # a RangeIndex, which has no stored cells
            stored.append(
                Column(str(entry["name"]), "left out", remark=ROW_NUMBERS, kept_as="numeric")
            )
    for column in stored:
        if column.name in index:
            column.leave_out("is the index that pandas saved")
    partition_columns = [
        Column(key, "left out", notation, remark="only names the folders", kept_as="nominal")
        for key in parts[0][1]
        if key not in names
    ]
    # Index and partition columns go first, so that the label is still the last column.
    order = sorted(
        range(len(stored)),
        key=lambda position: position < len(schema) and schema[position].name not in index,
    )
    columns = partition_columns + [stored[position] for position in order]
    file_positions = {
        len(partition_columns) + new_position: position
        for new_position, position in enumerate(order)
        if position < len(schema)
    }
    ranges = {entry.get("name"): entry for entry in index if isinstance(entry, dict)}

    def blocks(wanted: Wanted) -> Iterator[CellBlock]:
        rows_read = 0
        for part, partition in parts:
            for batch in part(4 * block_rows(len(names)), names):
                cells: dict[int, Cells] = {}
                for position, column in wanted.items():
                    if position in file_positions:
                        cells[position] = _to_cells(batch.column(file_positions[position]), column)
                    elif span := ranges.get(column.name):
                        rows = range(rows_read, rows_read + len(batch))
                        cells[position] = [str(span["start"] + row * span["step"]) for row in rows]
                    else:
                        value = partition.get(column.name, _NULL_KEY)
                        cells[position] = [None if value == _NULL_KEY else value] * len(batch)
                yield CellBlock(range(rows_read + 1, rows_read + len(batch) + 1), cells)
                rows_read += len(batch)

    return RawTable(columns, blocks, unit="row", form={"format": form})


def _read_batches(
    part: IO[bytes] | Path, size: int, names: list[str] | None
) -> Iterator[pa.RecordBatch]:
    try:
        with parquet.ParquetFile(part, buffer_size=1 << 16, pre_buffer=False) as file:
            own = file.schema_arrow.names
            if names and sorted(own) != sorted(names):
                raise UserError(f"{part.name} has other columns than the first part")
            for batch in file.iter_batches(size, use_threads=False):
                batch.validate(full=True)
                yield batch if names in (None, own) else batch.select(names)
    except UserError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        subject = "the Parquet file"
        if isinstance(part, Path):
            subject = f"a directory is read as Parquet parts, but {part.name} is not Parquet, or"
        raise UserError(f"{subject} is damaged ({str(error).strip()})") from error


def _infer_column(name: str, sample: pa.Array, notation: Notation) -> Column:
    dtype = sample.type
    if _is_number(dtype) or types.is_decimal(dtype) or types.is_duration(dtype):
        return Column(name, "numeric", notation, holds_numbers=True)
    if types.is_boolean(dtype) or types.is_dictionary(dtype):
        return Column(name, "nominal", notation)
    if types.is_null(dtype):
        return Column(name, "numeric", notation, undecided=True)
    if types.is_temporal(dtype):
        zoned = bool(getattr(dtype, "tz", None))
        return Column(name, "left out", notation, remark=DATES, zoned=zoned)
    if not _is_text(dtype):
        return Column(name, "left out", notation, remark=f"has the type {dtype}")
    texts = [text.strip() for text in _as_text(sample) if text is not None]
    guess = guess_column(name, texts, notation)
    if guess.kind != "numeric":
        return guess if guess.kind == "left out" else replace(guess, remark="")
    if guess.undecided:
        return Column(name, "nominal", notation)
    # Integers with few distinct values are category codes. Other numbers stored as text are
    # numeric.
    if all(map(str.isdecimal, texts)) and len(set(texts)) <= max(20, len(texts) / 2):
        remark = "is declared as text, so its numbers are taken as nominal; see --numeric"
        return Column(name, "nominal", notation, remark=remark)
    return replace(guess, remark="is declared as text, but is read as numbers; see --nominal")


def _is_number(dtype: pa.DataType) -> bool:
    return bool(types.is_integer(dtype) or types.is_floating(dtype))


def _is_text(dtype: pa.DataType) -> bool:
    return bool(re.match(r"(large_|fixed_size_)?(string|binary)", str(dtype)))


def _to_cells(array: pa.Array, column: Column) -> Cells:
    if types.is_duration(array.type):
        ticks = array.cast(pa.int64()).to_numpy(zero_copy_only=False)
        array = pa.array(ticks / _PER_SECOND[array.type.unit], from_pandas=True)
    if column.kind == "numeric" and not column.undecided and _is_number(array.type):
        return array.to_numpy(zero_copy_only=False)
    if column.kind == "left out" and types.is_timestamp(array.type):
        return array.to_numpy(zero_copy_only=False)
    if types.is_integer(array.type) or array.type in (pa.string(), pa.large_string()):
        coded = array.dictionary_encode("encode")
        return Coded(_as_text(coded.dictionary), coded.indices.to_numpy())
    return _as_text(array)


def _as_text(array: pa.Array) -> list[str | None]:
    def text(value: Any) -> str:
        return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)

    return [None if value is None else text(value) for value in array.to_pylist()]
