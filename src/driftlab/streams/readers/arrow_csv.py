"""Arrow's CSV parser, on one chunk of a table whose columns are known."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from pyarrow import csv

from driftlab.streams.readers.columns import Cells, Coded, Column
from driftlab.streams.readers.tables import Wanted

_WORDS = pa.dictionary(pa.int32(), pa.string())


class ArrowParser:
    def __init__(
        self, separator: str, value: Callable[[str], str | None], width: int, wanted: Wanted
    ) -> None:
        self._separator, self._value, self._wanted = separator, value, wanted
        self._names = list(map(str, range(width)))
        # Whole numbers without gaps are quicker, so they are hoped for until a chunk has others.
        self._hoping = True
        self._fractional: set[int] | None = None

    def parse(self, chunk: str, rows: int) -> dict[int, Cells] | None:
        """None unless each line is one row, in which each number can be read."""
        content = pa.py_buffer(chunk.encode())
        # As a whole number Arrow would take 0x10 for 16.
        hoping = self._hoping and not any(x in chunk and f"0{x}" in chunk for x in "xX")
        table = self._table(content, hoping)
        if table is None and hoping:
            self._hoping = False
            table = self._table(content, False)
        if table is None or len(table) != rows:
            return None
        arrays = (column.chunk(0) for column in table.columns)
        cells = dict(zip(self._wanted, map(self._cells, arrays), strict=True))
        if self._fractional is None:
            self._fractional = {at for at, each in cells.items() if not _are_whole(each)}
        return None if all(map(_has_gap, cells.values())) else cells  # a row may be blank

    def _table(self, content: pa.Buffer, hoping: bool) -> pa.Table | None:
        types = {str(at): self._type(at, column, hoping) for at, column in self._wanted.items()}
        notations = [c.notation for c in self._wanted.values() if c.kind == "numeric"]
        # A column's own further gaps are left to the slower way.
        gaps = frozenset.intersection(*{n.gaps_among_numbers for n in notations} or [frozenset()])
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
                    null_values=[] if hoping else sorted(gaps),
                    decimal_point="," if any(n.decimal_comma for n in notations) else ".",
                ),
            ).combine_chunks()
        except pa.ArrowInvalid:
            return None

    def _type(self, at: int, column: Column, hoping: bool) -> pa.DataType:
        notation = column.notation
        if (
            column.kind != "numeric"
            or column.undecided
            or any(notation.unit)
            or notation.further_gaps
        ):
            return _WORDS
        whole = hoping and self._fractional is not None and at not in self._fractional
        return pa.int32() if whole else pa.float64()

    def _cells(self, array: pa.Array) -> Cells:
        if array.type == _WORDS:
            return Coded(list(map(self._value, array.dictionary.to_pylist())), _view(array.indices))
        if not array.null_count:
            return _view(array)
        known = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
        return np.where(known[: len(array)], _view(array), np.nan)


def _view(array: pa.Array) -> np.ndarray:
    """Arrow's own `to_numpy` imports pandas."""
    kind = np.float64 if array.type == pa.float64() else np.int32
    return np.frombuffer(array.buffers()[1], kind, len(array))


def _are_whole(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and bool(
        ((cells == cells.round()) & (abs(cells) < 1e8)).all()
    )


def _has_gap(cells: Cells) -> bool:
    if isinstance(cells, Coded):
        return not all(cell and cell.strip() for cell in cells.cells)
    return bool(np.isnan(np.asarray(cells)).any())
