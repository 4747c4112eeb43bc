"""From a user's or the catalogue's file to a prepared stream, in blocks."""

import logging
import unicodedata
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from driftlab.arrays import NO_LABEL, Floats
from driftlab.errors import UserError, unknown
from driftlab.streams.arff import is_arff, read_arff
from driftlab.streams.columns import MOST_VALUES, Column, RawTable, parse_number
from driftlab.streams.compression import unpacked
from driftlab.streams.delimited import read_delimited, read_described
from driftlab.streams.guessing import LABEL_NAMES
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream, StreamWriter, stream_writer
from driftlab.streams.text import text_lines

MOST_CLASSES = 1000

_LEFT_OUT = {"text": "dates or free text", "row numbers": "row numbers"}

log = logging.getLogger(__name__)


def read_file(
    path: Path, folder: Path, target: str | None = None, columns: list[Column] | None = None
) -> Stream:
    """Prepare the table at `path` in `folder`. `columns` describes a file that has no header."""
    try:
        with unpacked(path) as content, stream_writer(folder) as writer:
            table = _recognise(content, target, columns)
            _convert(table, _label_position(table.columns, target), writer)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    return Stream.open(folder)


def fill_gaps(features: Floats, latest: Floats) -> int:
    """Carry each column's previous value over its gaps, so that no later row is consulted."""
    missing = np.isnan(features)
    if missing.any():
        rows = np.arange(1, len(features) + 1)[:, None]
        last_known = np.maximum.accumulate(np.where(missing, 0, rows))
        features[:] = np.take_along_axis(np.vstack([latest, features]), last_known, axis=0)
    return int(missing.sum())


def _recognise(content: IO[bytes], target: str | None, columns: list[Column] | None) -> RawTable:
    start = content.peek(4)  # type: ignore[attr-defined]
    if start.startswith(b"PAR1"):
        from driftlab.streams.parquet import read_parquet

        return read_parquet(content)
    opening, lines = text_lines(content, start)
    if columns:
        return read_described(lines, columns)
    return read_arff(lines) if is_arff(opening) else read_delimited(opening, lines, target)


def _label_position(columns: list[Column], target: str | None) -> int:
    names = [column.name for column in columns]
    if target is None:
        return len(names) - 1
    if names.count(target) > 1:
        raise UserError(f"{names.count(target)} columns are named {target!r}")
    if target not in names:
        raise unknown("column", target, names)
    return names.index(target)


def _feature_positions(columns: list[Column], label_at: int) -> list[int]:
    positions = []
    for position, column in enumerate(columns):
        if position != label_at and column.kind in _LEFT_OUT:
            name = repr(column.name) if column.name else position + 1
            log.warning("column %s holds %s and is left out", name, _LEFT_OUT[column.kind])
        elif position != label_at:
            positions.append(position)
    if not positions:
        raise UserError("there is no numeric or nominal column besides the label")
    return positions


def _convert(table: RawTable, label_at: int, writer: StreamWriter) -> None:
    columns, unit = table.columns, table.unit
    positions = _feature_positions(columns, label_at)
    used, label = [columns[at] for at in positions], columns[label_at]
    label.kind = "nominal"  # labels are names, however they are spelt
    latest = np.zeros(len(positions))
    gaps = unlabelled = 0
    for lines, cells in table.blocks:
        features = np.column_stack([columns[at].encode(cells[at], lines, unit) for at in positions])
        labels = label.encode(cells[label_at], lines, unit)
        _check_values(used, label)
        gaps += fill_gaps(features, latest)
        unlabelled += int(np.isnan(labels).sum())
        writer.append(features, np.nan_to_num(labels, nan=NO_LABEL).astype(np.int32))
        latest = features[-1]
    if writer.rows == unlabelled:
        raise UserError("the file has no labelled rows")
    if gaps:
        log.warning("missing cells, each given its column's previous value: %d", gaps)
    if unlabelled:
        log.warning("rows without a label, predicted but not scored or learned: %d", unlabelled)
    _remark_on_label(columns, label, len(used), writer.rows)
    described = (Feature(column.name, tuple(column.values) or None) for column in used)
    writer.finish(Schema(tuple(described), tuple(label.values)))


def _remark_on_label(columns: list[Column], label: Column, features: int, rows: int) -> None:
    """A wrong label column or a misspelt class is no error that a reader could be sure of."""
    counts = f"{rows:,} rows, {features:,} features, {len(label.values)} classes"
    log.info("%s in the column %r", counts, label.name)
    likelier = [c.name for c in columns if c.name.lower() in LABEL_NAMES]
    if likelier and label.name not in likelier:
        log.warning(
            "the label is taken from %r, not from %r; see --target", label.name, likelier[0]
        )
    first_spellings: dict[str, str] = {}
    for name in label.values:
        plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".0").rstrip(".")
        if first_spellings.setdefault(plain, name) != name:
            log.warning("%r and %r count as two classes", first_spellings[plain], name)


def _check_values(features: list[Column], label: Column) -> None:
    for column in features:
        if len(column.values) > MOST_VALUES:
            raise UserError(f"column {column.name!r} has more than {MOST_VALUES:,} different words")
    numbers = [parse_number(value.replace(",", ".")) for value in islice(label.values, 100)]
    fractions = sum(number is not None and not number.is_integer() for number in numbers)
    advice = "name the column of classes with --target"
    if fractions > 10 and not label.declared:
        raise UserError(f"the label column {label.name!r} is continuous; {advice}")
    if len(label.values) > MOST_CLASSES:
        raise UserError(
            f"the label column {label.name!r} has more than the limit of {MOST_CLASSES:,} "
            f"classes, and may be continuous; {advice}"
        )
