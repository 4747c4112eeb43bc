"""From a user's or the catalogue's file to a prepared stream, in blocks."""

import codecs
import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import numpy as np

from driftlab.arrays import NO_LABEL, Floats
from driftlab.errors import UserError, unknown
from driftlab.streams.arff import is_arff, read_arff
from driftlab.streams.columns import Column, Record, TextTable, parse_number
from driftlab.streams.compression import unpacked
from driftlab.streams.delimited import SAMPLE_ROWS, read_delimited
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream, StreamWriter, stream_writer

MOST_CLASSES = 1000

_BLOCK_CELLS = 30_000  # a block's strings should stay in the processor's cache
_LEAST_BLOCK_ROWS = 200
_ROW_NUMBER_NAMES = ("", "Unnamed: 0")  # as R and pandas save their index

log = logging.getLogger(__name__)


def read_file(
    path: Path, folder: Path, target: str | None = None, columns: list[Column] | None = None
) -> Stream:
    """Prepare the table at `path` in `folder`. `columns` describes a file that has no header."""
    try:
        with _text_lines(path) as lines, stream_writer(folder) as writer:
            opening = list(islice(lines, SAMPLE_ROWS))
            lines = chain(opening, lines)
            table = read_arff(lines) if is_arff(opening) else read_delimited(lines, columns)
            _convert(table, _label_position(table.columns, target), writer)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    return Stream.open(folder)


@contextmanager
def _text_lines(path: Path) -> Iterator[Iterator[str]]:
    with unpacked(path) as content:
        start = content.peek(2)  # type: ignore[attr-defined]
        wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            yield io.TextIOWrapper(content, "utf-16" if wide else "utf-8-sig")
        except UnicodeError as error:
            raise UserError("this is not UTF-8 text; save it as CSV or ARFF in UTF-8") from error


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
        if position == label_at:
            continue
        if column.kind == "text":
            log.warning("column %r holds dates or free text and is left out", column.name)
        elif position == 0 and column.name in _ROW_NUMBER_NAMES:
            log.warning("the first column has no name; it is taken for row numbers and left out")
        else:
            positions.append(position)
    if not positions:
        raise UserError("there is no numeric or nominal column besides the label")
    return positions


def _convert(table: TextTable, label_at: int, writer: StreamWriter) -> None:
    columns = table.columns
    positions = _feature_positions(columns, label_at)
    label = columns[label_at]
    label.kind = "nominal"  # labels are names, however they are spelt
    latest = np.zeros(len(positions))
    gaps = unlabelled = 0
    for lines, cells in _blocks(table.records, len(columns)):
        features = np.column_stack([columns[at].encode(cells[at], lines) for at in positions])
        labels = label.encode(cells[label_at], lines)
        _check_classes(label)
        gaps += _fill_gaps(features, latest)
        unlabelled += int(np.isnan(labels).sum())
        writer.append(features, np.nan_to_num(labels, nan=NO_LABEL).astype(np.int32))
        latest = features[-1]
    if writer.rows == unlabelled:
        raise UserError("the file has no labelled rows")
    if gaps:
        log.warning("missing cells, each given its column's previous value: %d", gaps)
    if unlabelled:
        log.warning("rows without a label, predicted but not scored or learned: %d", unlabelled)
    described = (
        Feature(column.name, tuple(column.values) if column.kind == "nominal" else None)
        for column in (columns[at] for at in positions)
    )
    writer.finish(Schema(tuple(described), tuple(label.values)))


def _blocks(
    records: Iterator[Record], width: int
) -> Iterator[tuple[tuple[int, ...], list[tuple[str, ...]]]]:
    """Each block's line numbers, and its cells by column."""
    while block := list(islice(records, max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // width))):
        for line, cells in block:
            if len(cells) != width:
                raise UserError(f"line {line} has {len(cells)} cells, not {width}")
        lines, rows = zip(*block, strict=True)
        yield lines, list(zip(*rows, strict=True))


def _check_classes(label: Column) -> None:
    numbers = [parse_number(value.replace(",", ".")) for value in islice(label.values, 100)]
    fractions = sum(number is not None and not number.is_integer() for number in numbers)
    if len(label.values) > MOST_CLASSES or (fractions > 20 and not label.declared):
        raise UserError(
            f"the label column {label.name!r} looks continuous (many fractions, or more than "
            f"{MOST_CLASSES} values); name the column of classes with --target"
        )


def _fill_gaps(features: Floats, latest: Floats) -> int:
    """Carry each column's previous value over its gaps, so that no later row is consulted."""
    missing = np.isnan(features)
    if missing.any():
        rows = np.arange(1, len(features) + 1)[:, None]
        last_known = np.maximum.accumulate(np.where(missing, 0, rows))
        features[:] = np.take_along_axis(np.vstack([latest, features]), last_known, axis=0)
    return int(missing.sum())
