"""Gathering an iterable of (x, y) pairs, or of DataFrames, into tables for `encode_rows`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import pandas as pd
from pandas.api import types

from driftlab._utils.errors import UserError
from driftlab.streams.readers.text import SAMPLE_LINES

# A part ends at either. The first part decides the kinds of the columns.
PART_ROWS, _PART_CELLS = 10_000, 1_000_000


def comes_in_parts(data: Any) -> bool:
    if isinstance(data, list | tuple):
        is_x_and_y = isinstance(data, tuple) and len(data) == 2
        return bool(data) and not is_x_and_y and (_is_frame(data[0]) or _is_pair(data[0]))
    is_table = any(hasattr(data, name) for name in ("to_pandas", "toarray", "__array__"))
    return isinstance(data, Iterable) and not (is_table or isinstance(data, str | bytes | Mapping))


def gather(items: Iterable[Any], whole: bool = False) -> Iterator[tuple[Any, bool]]:
    """Each table, and whether it is the last."""
    rest = iter(items)
    for first in rest:
        part = _Frames() if _is_frame(first) else _Pairs()
        for item in chain([first], rest):
            is_large = part.rows >= SAMPLE_LINES and part.rows * len(part.keys) >= _PART_CELLS
            is_empty = _is_frame(item) and not len(item)
            if (is_large or part.rows >= PART_ROWS) and not (whole or is_empty):
                yield part.take(), False
            if not is_empty:
                part.add(item)
        if part.rows:
            yield part.take(), True
            return
    raise UserError("the stream has no rows; an iterator can be consumed only once")


@contextmanager
def counting_rows_from(before: int) -> Iterator[None]:
    """An error names a row by its number in the whole stream, and not in its part."""
    try:
        yield
    except UserError as error:
        if before:
            text, found = re.subn(r"(?<=^row )\d+", lambda n: str(before + int(n[0])), str(error))
            error.args = (text if found else f"after row {before}: {text}",)
        raise


class _Frames:
    def __init__(self) -> None:
        self.rows = self._before = 0
        self.keys: dict[Any, None] = {}
        self._frames: list[pd.DataFrame] = []

    def add(self, item: Any) -> None:
        if not _is_frame(item):
            row = self._before + self.rows + 1
            raise UserError(f"row {row}: expected a DataFrame, not this {type(item).__name__}")
        self._frames.append(item.to_pandas() if hasattr(item, "to_pandas") else item.copy())
        self.keys |= dict.fromkeys(self._frames[-1].columns)
        self.rows += len(item)

    def take(self) -> Any:
        table = pd.concat(self._frames, ignore_index=True)
        self._frames, self._before, self.rows = [], self._before + self.rows, 0
        return _with_keys(table, self.keys)


class _Pairs:
    def __init__(self) -> None:
        self.rows = self._before = 0
        self.keys: dict[Any, None] = {}
        self._xs, self._ys, self._form = list[Any](), list[Any](), ""

    def add(self, item: Any) -> None:
        row = self._before + self.rows + 1
        if not _is_pair(item) or not types.is_hashable(item[1]):
            raise UserError(
                f"row {row} is not a pair (x, y) of a dict or a sequence, and a label: {item!r:.60}"
            )
        x, y = item
        # A copy, as a generator may use its own again.
        x = dict(x) if isinstance(x, Mapping | pd.Series) else list(x)
        form = "a dict" if isinstance(x, dict) else f"a sequence of {len(x)}"
        self._form = self._form or form
        if form != self._form:
            raise UserError(f"row {row} has {form} for x, and row 1 has {self._form}")
        if len(x) > len(self.keys) and isinstance(x, list):
            self.keys = dict.fromkeys(range(len(x)))
        elif isinstance(x, dict) and not x.keys() <= self.keys.keys():
            self.keys |= dict.fromkeys(x)
        self._xs.append(x)
        self._ys.append(y)
        self.rows += 1

    def take(self) -> Any:
        # Beside a None, pandas would make floats of whole numbers.
        labels = pd.Series(self._ys, dtype=object if any(y is None for y in self._ys) else None)
        table = _with_keys(pd.DataFrame(self._xs).infer_objects(), self.keys)
        self._xs, self._ys, self._before, self.rows = [], [], self._before + self.rows, 0
        return table, labels


def _with_keys(table: pd.DataFrame, keys: dict[Any, None]) -> pd.DataFrame:
    """A column that only earlier parts had is all gaps, as it would be in one table."""
    return table.reindex(columns=list(keys)) if table.columns.is_unique else table


def _is_frame(item: Any) -> bool:
    return isinstance(item, pd.DataFrame) or hasattr(item, "to_pandas")


def _is_pair(item: Any) -> bool:
    if not (isinstance(item, tuple | list) and len(item) == 2):
        return False
    return types.is_list_like(item[0], allow_sets=False) and getattr(item[0], "ndim", 1) == 1
