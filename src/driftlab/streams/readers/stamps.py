"""What a table says about its rows besides their features and labels: see `Stream.stamps`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b

import numpy as np

from driftlab._utils.arrays import Columns, Flags, Floats, Ints
from driftlab.streams.layout import ColumnLayout
from driftlab.streams.readers.columns import CellError, Cells, Coded, Column
from driftlab.streams.readers.dates import TimeReader
from driftlab.streams.readers.notation import BLANKS
from driftlab.streams.readers.tables import CellBlock, RawTable, Wanted
from driftlab.streams.times import check_label_times, check_order


class StampReader:
    """`roles` has the positions of the columns for `time`, `label_time` and `id`, if present."""

    def __init__(self, table: RawTable, roles: dict[str, int], layout: ColumnLayout) -> None:
        self._table, self._roles, self._layout = table, roles, layout
        self._times = TimeReader(layout.time_kind, layout.day_first)
        self._parts: dict[str, list[np.ndarray]] = defaultdict(list)

    def read(self, block: CellBlock, features: Wanted) -> Flags | None:
        """Returns which rows have an id and no features, if there are such."""
        for role, at in self._roles.items():
            read = _read_ids if role == "id" else self._times.read
            convert = partial(read, column=self._table.columns[at])
            self._parts[role].append(self._table.encode(block, at, convert))
        if self._roles:
            self._parts["line"].append(np.array(block.lines))
        if "id" not in self._roles:
            return None
        bare = np.ones(len(block.lines), bool)
        for at, column in features.items():
            if bare.any():
                bare &= _are_gaps(block.cells[at], column)
        self._parts["bare"].append(bare)
        return bare if bare.any() else None

    def add_keys(self, features: Floats, without: list[int], needed: bool) -> None:
        """Without ids, a row is known by its time, and its cells before their gaps are filled."""
        if "id" not in self._roles:
            keys = hash_rows(features, without) if needed else np.broadcast_to(0, len(features))
            self._parts["key"].append(keys)

    def finish(self, is_first: bool) -> tuple[Columns, ColumnLayout]:
        if not any(part.any() for part in self._parts["key"]):
            del self._parts["key"]
        stamps = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        for role in stamps.keys() & {"time", "label_time"}:
            stamps[role] = self._times.decide(stamps[role])
        if "key" in stamps and "time" in stamps:  # the same flight leaves again a week later
            keys = hash_rows(stamps["time"][:, None]) ^ stamps["key"] | 1
            stamps["key"] = np.where(stamps["key"], keys, 0)
        kind = self._times.kind

        def place(row: int) -> str:
            return f"{self._table.unit} {stamps['line'][row]}"

        if "id" in stamps:
            digests = (blake2b(text.encode(), digest_size=8).digest() for text in stamps["id"])
            stamps["key"] = np.frombuffer(b"".join(digests), "<i8") | 1
        elif is_first and "time" in stamps:  # otherwise some rows may only bring a label
            check_order(stamps["time"], -np.inf, kind, place)
            if "label_time" in stamps:
                check_label_times(stamps["label_time"], stamps["time"], kind, place)
        return stamps, replace(self._layout, time_kind=kind, day_first=self._times.day_first)


def hash_rows(features: Floats, without: Sequence[int] = ()) -> Ints:
    """A key for each row, never 0. Saved models hold such keys, so this must not change."""
    cells = np.add(features, 0.0, order="C")  # -0.0 becomes 0.0
    cells[np.isnan(cells)] = cells[:, list(without)] = np.inf
    bits = cells.view(np.uint64)
    bits += np.arange(1, bits.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)  # SplitMix64's mixing
        bits *= np.uint64(factor)
    return bits.sum(axis=1).view(np.int64) | 1


def _read_ids(cells: Cells, column: Column) -> np.ndarray:
    """One gap in a pandas column would have given each whole number a point."""
    cells = Coded.of(cells)
    texts = [(cell or "").strip() for cell in cells.cells]
    if not BLANKS.isdisjoint(texts):
        row = np.argmax(np.array([text in BLANKS for text in texts])[cells.indices])
        raise CellError(int(row), "the id is missing")
    texts = [text[:-2] if text[-2:] == ".0" and text[:-2].isdigit() else text for text in texts]
    return np.array(texts, np.dtypes.StringDType())[cells.indices]


def _are_gaps(cells: Cells, column: Column) -> Flags:
    if isinstance(cells, np.ndarray):
        return np.isnan(cells)
    cells, markers = Coded.of(cells), column.notation.numeric_missing_markers
    return np.array([(cell or "").strip() in markers for cell in cells.cells])[cells.indices]
