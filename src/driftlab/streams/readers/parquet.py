"""Reading Parquet in batches of rows, from one file or from a folder of parts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet, types

from driftlab._utils.errors import UserError
from driftlab.streams.readers.columns import Cells, Coded, Column
from driftlab.streams.readers.guessing import ROW_NUMBERS, guess_column
from driftlab.streams.readers.notation import Notation
from driftlab.streams.readers.tables import CellBlock, RawTable, Wanted, block_rows
from driftlab.streams.readers.text import SAMPLE_LINES

Part = IO[bytes] | Path

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(content: IO[bytes], missing: tuple[str, ...]) -> RawTable:
    return _make_table([(content, {})], missing)


def read_parquet_folder(folder: Path, missing: tuple[str, ...]) -> RawTable:
    """Read the folder's files in natural order of their names, so that 2 comes before 10."""
    relative_paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [path for path in relative_paths if not any(part[0] in "._" for part in path.parts)]
    if not names:
        raise UserError("the folder has no Parquet files")
    names.sort(key=lambda path: [re.sub(r"\d+", lambda n: n[0].zfill(30), p) for p in path.parts])
    keys = ([part.partition("=") for part in name.parts[:-1] if "=" in part] for name in names)
    values = ({key: unquote(value) for key, _, value in partition} for partition in keys)
    return _make_table(
        [(folder / n, partition) for n, partition in zip(names, values, strict=True)], missing
    )


def _make_table(parts: list[tuple[Part, dict[str, str]]], missing: tuple[str, ...]) -> RawTable:
    """Each part is paired with its partition values, from folder names like KEY=VALUE."""
    notation = Notation(missing, exact=True)
    for part, _ in parts:
        with _open_part(part) as file:
            schema, sample = file.schema_arrow, next(file.iter_batches(SAMPLE_LINES), None)
            if sample is not None:
                sample.validate(full=True)
            index = (schema.pandas_metadata or {}).get("index_columns", [])
        if sample is not None:
            break
    else:
        raise UserError("the file has no rows")
    stored = [
        _infer_column(field.name, sample.column(position), notation)
        for position, field in enumerate(schema)
    ]
    for entry in index:
        if isinstance(entry, dict) and entry.get("name"):  # a RangeIndex, which has no stored cells
            stored.append(Column(str(entry["name"]), "left out", remark=ROW_NUMBERS))
    for column in stored:
        if column.name in index:
            column.kind, column.remark = "left out", "is the index that pandas saved"
    partition_columns = [
        Column(key, "left out", notation, remark="only names the folders")
        for key in parts[0][1]
        if key not in schema.names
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
            for batch in _read_batches(part, schema.names):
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

    return RawTable(columns, blocks, unit="row", form={"format": "Parquet"})


@contextmanager
def _open_part(part: Part) -> Iterator[parquet.ParquetFile]:
    try:
        with parquet.ParquetFile(part, buffer_size=1 << 16, pre_buffer=False) as file:
            yield file
    except UserError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        subject = "the Parquet file"
        if isinstance(part, Path):
            subject = f"a directory is read as Parquet parts, but {part.name} is not Parquet, or"
        raise UserError(f"{subject} is damaged ({str(error).strip()})") from error


def _read_batches(part: Part, names: list[str]) -> Iterator[pa.RecordBatch]:
    with _open_part(part) as file:
        part_names = file.schema_arrow.names
        if sorted(part_names) != sorted(names):
            raise UserError(f"{part.name} has other columns than the first part")
        for batch in file.iter_batches(4 * block_rows(len(names)), use_threads=False):
            batch.validate(full=True)
            yield batch if part_names == names else batch.select(names)


def _infer_column(name: str, sample: pa.Array, notation: Notation) -> Column:
    dtype = sample.type
    if _is_number(dtype) or types.is_decimal(dtype):
        return Column(name, "numeric", notation, holds_numbers=True)
    if types.is_boolean(dtype) or types.is_dictionary(dtype):
        return Column(name, "nominal", notation)
    if types.is_null(dtype):
        return Column(name, "numeric", notation, undecided=True)
    if not _is_text(dtype):
        return Column(name, "left out", notation, remark=f"has the type {dtype}")
    texts = [text for text in _as_text(sample) if text is not None]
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
    if column.kind == "numeric" and not column.undecided and _is_number(array.type):
        return array.to_numpy(zero_copy_only=False)
    if types.is_integer(array.type) or array.type in (pa.string(), pa.large_string()):
        coded = array.dictionary_encode("encode")
        return Coded(_as_text(coded.dictionary), coded.indices.to_numpy())
    return _as_text(array)


def _as_text(array: pa.Array) -> list[str | None]:
    def text(value: Any) -> str:
        return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)

    return [None if value is None else text(value) for value in array.to_pylist()]
