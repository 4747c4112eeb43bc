"""A stream as arrays, and its prepared form on disk."""

import json
import mmap
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from driftlab._utils.arrays import Columns, Floats, Labels
from driftlab._utils.errors import UserError
from driftlab.streams.layout import ColumnLayout
from driftlab.streams.schema import Schema

FORMAT_VERSION = 1

_CELLS_AT_ONCE = 32_768  # so that columns become rows within the processor's cache
_BLOCK_CELLS = 1_000_000
_TIMES = ("time", "label_time")  # the stamps that a prepared stream keeps


class DamagedStreamError(UserError):
    pass


@dataclass(frozen=True)
class Originals:
    """The objects that a table in memory has where the schema has text."""

    keys: tuple[Any, ...]  # of the features
    values: tuple[tuple[Any, ...], ...]  # of each feature; none for a numeric one
    labels: tuple[Any, ...]


@dataclass(frozen=True)
class Stream:
    schema: Schema
    features: Floats  # rows x features, all finite
    labels: Labels  # indices into schema.classes, or NO_LABEL
    maps: tuple[mmap.mmap, ...] = ()
    layout: ColumnLayout | None = None  # of the table that it was just read from
    originals: Originals | None = None
    changes: tuple[int, ...] = ()  # of a synthetic stream: the rows before each
    change_width: int | None = None  # 1 if they are abrupt; None if others may be unlisted
    # What else is known of each row: its `time` and `label_time`, its `id` as text, the `key` by
    # which a later label finds it, whether it is `bare` of features, and its `line` in the table.
    stamps: Columns = field(default_factory=dict)
    time_kind: str = ""  # see `times`
    unit: str = "row"  # what `line` counts
    lacks: str = ""  # a feature that a table of labels lacks, while it has others

    def __len__(self) -> int:
        return len(self.labels)

    def part(self, rows: slice) -> Self:
        stamps = {name: column[rows] for name, column in self.stamps.items()}
        return replace(self, features=self.features[rows], labels=self.labels[rows], stamps=stamps)

    def with_changes(self, changes: Sequence[int], width: int | None) -> Self:
        return replace(self, changes=tuple(changes), change_width=width)

    def place(self, row: int) -> str:
        """Where the user finds a row."""
        return f"{self.unit} {self.stamps['line'][row] if 'line' in self.stamps else row + 1}"

    def release(self) -> None:
        """Give back the memory of the rows read so far. They are read again when needed."""
        for mapped in self.maps:
            mapped.madvise(mmap.MADV_DONTNEED)

    @classmethod
    def of(cls, schema: Schema, features: Floats, labels: np.ndarray) -> Self:
        """A stream in memory, with its bounds measured."""
        bounded = _with_bounds(schema, features.min(axis=0), features.max(axis=0))
        return cls(bounded, np.ascontiguousarray(features, np.float64), labels.astype(np.int32))

    @classmethod
    def open(cls, folder: Path, verify: bool = False) -> Self:
        """Map a prepared stream into memory. `verify` first reads all of it, for its checksum."""
        try:
            header = json.loads((folder / "stream.json").read_bytes())
            if header["format"] != FORMAT_VERSION:
                raise ValueError(f"it has format {header['format']}")
            if verify and header.pop("checksum") != _checksum(folder, header):
                raise ValueError("its checksum is wrong")
            schema, rows = Schema.from_json(header["schema"]), header["rows"]
            buffers = (_load(folder / "features.f64"), _load(folder / "labels.i32"))
            features = np.frombuffer(buffers[0], "<f8").reshape(rows, len(schema.features))
            labels = np.frombuffer(buffers[1], "<i4").reshape(rows)
            stamps = {
                name: np.fromfile(folder / f"{name}.f64", "<f8").reshape(rows)
                for name in header.get("times", ())
            }
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise DamagedStreamError(
                f"the prepared stream {folder} is damaged ({error})"
            ) from error
        maps = tuple(buffer for buffer in buffers if isinstance(buffer, mmap.mmap))
        kind = header.get("time_kind", "")
        stream = cls(schema, features, labels, maps, stamps=stamps, time_kind=kind)
        return stream.with_changes(header.get("changes", ()), header.get("change_width"))

    def save(self, folder: Path) -> None:
        with stream_writer(folder) as writer:
            for block in self._blocks():
                writer.append(*block)
            writer.add_times(self.stamps, self.time_kind)
            writer.finish(self.schema, changes=self.changes, change_width=self.change_width)

    def digest(self) -> str:
        """A hash of all that a learner can see, and that its run is scored against."""
        digest = sha256(json.dumps([asdict(self.schema), self.changes, self.change_width]).encode())
        for features, labels in self._blocks():
            digest.update(features.data)
            digest.update(labels.data)
        for name in filter(self.stamps.__contains__, _TIMES):
            digest.update(f"{name} in {self.time_kind}".encode() + self.stamps[name].tobytes())
        return digest.hexdigest()[:16]

    def _blocks(self) -> Iterator[tuple[Floats, Labels]]:
        size = max(_BLOCK_CELLS // self.features.shape[1], 1)
        for start in range(0, len(self), size):
            yield self.features[start : start + size], self.labels[start : start + size]
            self.release()


class StreamWriter:
    """Takes rows in blocks, and the schema last: a file's classes are known only at its end."""

    def __init__(self, folder: Path, features: BinaryIO, labels: BinaryIO) -> None:
        self._folder, self._features, self._labels = folder, features, labels
        self._low, self._high = np.array(np.inf), np.array(-np.inf)
        self._times: dict[str, Any] = {}
        self.rows = 0

    def append(self, features: Floats, labels: Labels) -> None:
        size = max(_CELLS_AT_ONCE // features.shape[1], 1)
        for start in range(0, len(features), size):
            self._features.write(np.ascontiguousarray(features[start : start + size], "<f8").data)
        self._labels.write(np.ascontiguousarray(labels, "<i4").data)
        self._low = np.minimum(self._low, features.min(axis=0))
        self._high = np.maximum(self._high, features.max(axis=0))
        self.rows += len(labels)

    def add_times(self, stamps: Columns, kind: str) -> None:
        if names := [name for name in _TIMES if name in stamps]:
            self._times = {"times": names, "time_kind": kind}
        for name in names:
            stamps[name].astype("<f8").tofile(self._folder / f"{name}.f64")

    def finish(
        self,
        schema: Schema,
        lasting: bool = True,
        changes: Sequence[int] = (),
        change_width: int | None = None,
    ) -> None:
        """A stream that is not `lasting` is used at once and deleted, and needs no checksum."""
        bounded = _with_bounds(schema, self._low, self._high)
        header = {"format": FORMAT_VERSION, "rows": self.rows, "schema": asdict(bounded)}
        header |= {"changes": list(changes), "change_width": change_width, **self._times}
        self._features.flush()
        self._labels.flush()
        header["checksum"] = _checksum(self._folder, header) if lasting else None
        (self._folder / "stream.json").write_text(json.dumps(header))


@contextmanager
def stream_writer(folder: Path) -> Iterator[StreamWriter]:
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "features.f64").open("wb") as features,
        (folder / "labels.i32").open("wb") as labels,
    ):
        yield StreamWriter(folder, features, labels)


def _checksum(folder: Path, header: dict[str, Any]) -> int:
    checksum = zlib.crc32(json.dumps(header).encode())
    for name in ("features.f64", "labels.i32", *(f"{n}.f64" for n in header.get("times", ()))):
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 18):
                checksum = zlib.crc32(block, checksum)
    return checksum


def _load(path: Path) -> mmap.mmap | bytes:
    # Windows cannot give back a mapped file's pages, nor move or delete its folder.
    if not hasattr(mmap, "MADV_DONTNEED"):
        return path.read_bytes()
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _with_bounds(schema: Schema, low: Floats, high: Floats) -> Schema:
    features = (
        replace(feature, bounds=(float(least), float(most)))
        for feature, least, most in zip(schema.features, low, high, strict=True)
    )
    return replace(schema, features=tuple(features))
