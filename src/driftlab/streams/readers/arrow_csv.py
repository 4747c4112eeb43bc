"""Parsing one chunk of a table with Arrow's CSV parser, once the columns are known."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from pyarrow import csv

from driftlab.streams.readers.columns import Cells, Coded, Column
from driftlab.streams.readers.tables import Wanted

_TEXT_TYPE = pa.dictionary(pa.int32(), pa.string())


class ArrowParser:
    def __init__(
        self, separator: str, parse_cell: Callable[[str], str | None], width: int, wanted: Wanted
    ) -> None:
        self._separator, self._parse_cell, self._wanted = separator, parse_cell, wanted
        self._names = list(map(str, range(width)))
        # Integers without missing values parse faster, so try them until a chunk fails.
        self._try_integers = True
        self._float_columns: set[int] | None = None

    def parse(self, chunk: str, rows: int) -> dict[int, Cells] | None:
        """Return the cells, or None unless each line is one row and each number can be parsed."""
        content = pa.py_buffer(chunk.encode())
        # In an integer column, Arrow would read 0x10 as 16.
        try_integers = self._try_integers and not any(x in chunk and f"0{x}" in chunk for x in "xX")
        table = self._read_table(content, try_integers)
        if table is None and try_integers:
            self._try_integers = False
            table = self._read_table(content, False)
        if table is None or len(table) != rows:
            return None
        arrays = (column.chunk(0) for column in table.columns)
        cells = dict(zip(self._wanted, map(self._to_cells, arrays), strict=True))
        if self._float_columns is None:
            self._float_columns = {j for j, column in cells.items() if not _are_integers(column)}
        return None if all(map(_has_missing, cells.values())) else cells  # a row may be blank

    def _read_table(self, content: pa.Buffer, try_integers: bool) -> pa.Table | None:
        types = {
            str(j): self._arrow_type(j, column, try_integers) for j, column in self._wanted.items()
        }
        notations = [c.notation for c in self._wanted.values() if c.kind == "numeric"]
        # A column with extra markers for missing values is read as text instead: see `_arrow_type`.
        null_values = frozenset.intersection(
            *{n.numeric_missing_markers for n in notations} or [frozenset()]
        )
        try:
            return csv.read_csv(
                content,
                csv.ReadOptions(
                    use_threads=False, block_size=content.size + 1, column_names=self._names
                ),
                csv.ParseOptions(delimiter=self._separator),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    include_columns=list(types),
                    null_values=[] if try_integers else sorted(null_values),
                    decimal_point="," if any(n.decimal_comma for n in notations) else ".",
                ),
            ).combine_chunks()
        except pa.ArrowInvalid:
            return None

    def _arrow_type(self, j: int, column: Column, try_integers: bool) -> pa.DataType:
        notation = column.notation
        if (
            column.kind != "numeric"
            or column.undecided
            or any(notation.unit)
            or notation.extra_missing
        ):
            return _TEXT_TYPE
        is_integer = (
            try_integers and self._float_columns is not None and j not in self._float_columns
        )
        return pa.int32() if is_integer else pa.float64()

    def _to_cells(self, array: pa.Array) -> Cells:
        if array.type == _TEXT_TYPE:
            return Coded(
                list(map(self._parse_cell, array.dictionary.to_pylist())), _to_numpy(array.indices)
            )
        if not array.null_count:
            return _to_numpy(array)
        valid = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
        return np.where(valid[: len(array)], _to_numpy(array), np.nan)


def _to_numpy(array: pa.Array) -> np.ndarray:
    """View the array's buffer in NumPy. Arrow's `to_numpy` is avoided, as it imports pandas."""
    dtype = np.float64 if array.type == pa.float64() else np.int32
    return np.frombuffer(array.buffers()[1], dtype, len(array))


def _are_integers(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and bool(
        ((cells == cells.round()) & (abs(cells) < 1e8)).all()
    )


def _has_missing(cells: Cells) -> bool:
    if isinstance(cells, Coded):
        return not all(cell and cell.strip() for cell in cells.cells)
    return bool(np.isnan(np.asarray(cells)).any())
