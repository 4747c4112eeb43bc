"""Writing a synthetic stream as CSV, ARFF or Parquet."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.errors import UserError
from driftlab.streams.generators.recipe import Blocks, Recipe
from driftlab.streams.schema import Feature, Schema

LABEL = "class"

_PLAIN = re.compile(r"[\w.-]+")
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r"})

Columns = list[np.ndarray]


def write_stream(recipe: Recipe, out: Path) -> None:
    write = _WRITERS.get(out.suffix.lower())
    if write is None:
        raise UserError(f"{out} must end in one of: {', '.join(_WRITERS)}")
    schema, blocks = recipe.generate()
    with atomic.replacing(out.resolve()) as draft:
        write(draft, [*schema.features, Feature(LABEL, schema.classes)], _decode(schema, blocks))


def _decode(schema: Schema, blocks: Blocks) -> Iterator[Columns]:
    """Yield each block as columns, with nominal codes replaced by their names."""
    names = [*(feature.values for feature in schema.features), schema.classes]
    for rows, labels in blocks:
        pairs = zip([*rows.T, labels], names, strict=True)
        yield [np.array(values)[cells.astype(int)] if values else cells for cells, values in pairs]


def _write_csv(path: Path, columns: list[Feature], blocks: Iterator[Columns]) -> None:
    with path.open("w", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(column.name for column in columns)
        writer.writerows(_rows(blocks))


def _write_arff(path: Path, columns: list[Feature], blocks: Iterator[Columns]) -> None:
    with path.open("w", encoding="utf-8") as file:
        print("@relation synthetic", file=file)
        for column in columns:
            kind = "{" + ",".join(map(_quoted, column.values)) + "}" if column.values else "numeric"
            print("@attribute", _quoted(column.name), kind, file=file)
        print("@data", file=file)
        file.writelines(",".join(map(_quoted, row)) + "\n" for row in _rows(blocks))


def _quoted(cell: str | float) -> str:
    if not isinstance(cell, str) or _PLAIN.fullmatch(cell):
        return str(cell)
    return f"'{cell.translate(_ESCAPES)}'"


def _rows(blocks: Iterator[Columns]) -> Iterator[tuple[str | float, ...]]:
    for block in blocks:
        yield from zip(*(column.tolist() for column in block), strict=True)


def _write_parquet(path: Path, columns: list[Feature], blocks: Iterator[Columns]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    tables = (pa.table(block, [column.name for column in columns]) for block in blocks)
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


_WRITERS: dict[str, Callable[[Path, list[Feature], Iterator[Columns]], None]] = {
    ".csv": _write_csv,
    ".arff": _write_arff,
    ".parquet": _write_parquet,
}
