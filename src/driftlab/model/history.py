"""What a model remembers of its earlier runs, besides what it has learned."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import eq
from pathlib import Path
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np

from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.durations import parse_span
from driftlab.state import require
from driftlab.streams.stream import Stream

_MAX_TABLES = 10_000
# Of a row from the one before. A table with fewer may come again by chance, and is not remembered.
_MIN_CHANGES = 10
_BLOCK_CELLS = 100_000


class TableDigest(NamedTuple):
    """Tells a table by its encoded rows, so its name, format and order of columns do not matter.

    A column's first gaps are filled from whatever table came before. So only the columns that vary
    count, and only from the row by which all of those have varied.
    """

    rows: int  # up to its last label
    start: int
    columns: str  # a bit for each, in hexadecimal
    # Checksums. The first rules out most other tables at once.
    last_row: int
    labels: int
    features: int


@dataclass
class History:
    # The fields of `Protocol` that last from run to run. Empty before format 4.
    protocol: dict[str, Any] = field(default_factory=dict)
    tables: deque[TableDigest] = field(default_factory=lambda: deque(maxlen=_MAX_TABLES))
    # The file that it was loaded from, with its checksum. This is not saved.
    origin: dict[Path, bytes] = field(default_factory=dict)

    def add(self, stream: Stream) -> None:
        if len(stream) <= _MIN_CHANGES or stream.labels.max() == NO_LABEL:
            return
        rows = len(stream) - int((stream.labels[::-1] != NO_LABEL).argmax())
        start, changes, has_varied = 0, 0, np.zeros(stream.features.shape[1], bool)
        for block in _blocks(stream, 1, rows):
            changed = stream.features[block] != stream.features[block.start - 1 : block.stop - 1]
            if changes < _MIN_CHANGES:
                changes += int(changed.any(axis=1).sum())
            if len(firsts := np.flatnonzero(~has_varied & changed.any(axis=0))):
                start = block.start + int(changed[:, firsts].argmax(axis=0).max())
                has_varied[firsts] = True
            if changes >= _MIN_CHANGES and has_varied.all():
                break
        if changes >= _MIN_CHANGES:
            columns = np.packbits(has_varied).tobytes().hex()
            self.tables.append(
                TableDigest(rows, start, columns, *_checksums(stream, rows, start, columns))
            )

    def learned_rows(self, stream: Stream) -> int:
        """How many of its first rows are remembered tables, one after another."""
        known = 0
        while rows := self._longest_opening(stream.part(slice(known, None))):
            known += rows
        return known

    def _longest_opening(self, stream: Stream) -> int:
        for rows, start, columns, *stored in sorted(set(self.tables), reverse=True):
            if rows <= len(stream) and all(
                map(eq, stored, _checksums(stream, rows, start, columns))
            ):
                return rows
        return 0

    def state(self) -> dict[str, Any]:
        return {"protocol": self.protocol, "tables": list(map(list, self.tables))}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        history = cls(dict(state.get("protocol", {})))
        require(parse_span(delay := history.protocol.get("delay", 0)) == delay, "delay")
        require(isinstance(history.protocol.get("positive"), str | None), "positive")
        require(0 <= history.protocol.get("label_rate", 1) <= 1, "label_rate")
        history.tables.extend(TableDigest(*table) for table in state.get("tables", ()))
        require(
            all(0 < t.start < t.rows and bytes.fromhex(t.columns) for t in history.tables), "rows"
        )
        return history


def _checksums(stream: Stream, rows: int, start: int, columns: str) -> Iterator[int]:
    bits = np.frombuffer(bytes.fromhex(columns), np.uint8)
    wanted = np.flatnonzero(np.unpackbits(bits, count=stream.features.shape[1]))
    yield crc32(stream.features[rows - 1, wanted].astype("<f8").data)
    yield crc32(stream.labels[:rows].astype("<i4").data)
    checksum = 0
    for block in _blocks(stream, start, rows):
        cells = stream.features[block].take(wanted, axis=1)
        checksum = crc32(np.ascontiguousarray(cells, "<f8").data, checksum)
    yield checksum


def _blocks(stream: Stream, start: int, stop: int) -> Iterator[slice]:
    size = max(_BLOCK_CELLS // stream.features.shape[1], 1)
    for first in range(start, stop, size):
        yield slice(first, min(first + size, stop))
        stream.release()
