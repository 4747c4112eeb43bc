"""From a table's cells to a stream's arrays, in blocks."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Labels
from driftlab._utils.errors import UserError
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.readers import remarks
from driftlab.streams.readers.columns import MAX_VALUES, CellError, Cells, Coded, Column
from driftlab.streams.readers.guessing import guess_column
from driftlab.streams.readers.matching import (
    apply_column_types,
    as_fitted,
    as_nominal,
    first_layout,
    match_columns,
)
from driftlab.streams.readers.notation import parse_number
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.readers.tables import CellBlock, RawTable
from driftlab.streams.schema import Feature, Schema

MAX_CLASSES = 1000


class Converted(NamedTuple):
    schema: Schema
    layout: ColumnLayout
    # The columns of this table that were read.
    positions: list[int]
    label_position: int | None
    table: RawTable  # with its columns as they were read
    gaps: list[int]  # in each feature


def with_fitted_gaps(options: ReadOptions, fitted: FittedSchema | None) -> ReadOptions:
    """What was a gap in the earlier table still is one."""
    return replace(options, missing=options.missing or fitted.layout.missing) if fitted else options


def convert(
    table: RawTable,
    target: str | None,
    fitted: FittedSchema | None,
    append: Callable[[Floats, Labels], object],
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Converted:
    """A table for a `fitted` model needs no labels."""
    apply_column_types(table, options)
    columns = table.columns
    if fitted:
        layout, (positions, label_at) = fitted.layout, match_columns(table, target, fitted)
        for at, feature in zip(positions, fitted.schema.features, strict=True):
            columns[at] = as_fitted(columns[at], feature.values)
        label = as_fitted(
            Column("") if label_at is None else columns[label_at], fitted.schema.classes
        )
    else:
        layout = first_layout(table, target, options)
        positions, label_at = list(layout.positions), layout.label_position
        label = as_nominal(columns[label_at])  # labels are names, however they are spelt
    wanted = {at: columns[at] for at in positions}
    used = list(wanted.values())
    if label_at is not None:
        wanted[label_at] = columns[label_at] = label

    latest = fitted.latest if fitted else np.zeros(len(used))
    rows, unlabelled, gaps = 0, 0, np.zeros(len(used), np.int64)
    for block in table.blocks(wanted):
        # Whole numbers stay such until they are stored, which halves the bytes to move.
        features = np.array([_encode(table, block, at) for at in positions]).T
        labels = np.full(len(features), np.nan)
        if label_at is not None:
            labels = _encode(table, block, label_at)
        _check_values(used, label)
        gaps += fill_gaps(features, latest)
        if not (rows or fitted):
            remarks.flag_counters(used, features)
        rows, unlabelled = rows + len(features), unlabelled + int(np.isnan(labels).sum())
        append(features, np.nan_to_num(labels, nan=NO_LABEL).astype(np.int32))
        latest = features[-1]
    if not rows or (rows == unlabelled and not fitted):
        raise UserError("there are no labelled rows")

    described = (Feature(column.name, tuple(column.values) or None) for column in used)
    schema = Schema(tuple(described), tuple(label.values))
    remarks.log_size(schema, rows, None if label_at is None else label.name)
    remarks.warn_of_features(used, int(gaps.sum()))
    if label_at is not None:
        remarks.warn_of_label(table, label, unlabelled, first=not fitted)
    if fitted:
        remarks.warn_of_new_values([*used, label], fitted.schema)
    return Converted(schema, layout, positions, label_at, table, gaps.tolist())


def fill_gaps(features: Floats, latest: Floats) -> np.ndarray | int:
    """Carry each column's previous value over its gaps, so that no later row is consulted.

    Returns how many each had.
    """
    if features.dtype.kind != "f" or not np.isnan(features.min()):
        return 0
    missing, rows = np.isnan(features), np.arange(1, len(features) + 1)[:, None]
    last_known = np.maximum.accumulate(np.where(missing, 0, rows))
    features[:] = np.take_along_axis(np.vstack([latest, features]), last_known, axis=0)
    return missing.sum(axis=0)


def _encode(table: RawTable, block: CellBlock, at: int) -> np.ndarray:
    column, cells = table.columns[at], block.cells[at]
    if column.undecided:
        _decide(column, cells)
    try:
        return column.encode(cells)
    except CellError as error:
        line = block.lines[error.row]
        heading = "; if this line is the header, say --header" * (line == 1 and not table.named)
        cause = f"{error}{heading * (table.unit == 'line')}"
        raise UserError(f"{table.unit} {line}, column {column.name!r}: {cause}") from None


def _decide(column: Column, cells: Cells) -> None:
    """Guess the kind of a column that began with gaps, from its first other cells."""
    if isinstance(cells, Coded):
        cells = [cells.cells[index] for index in cells.indices.tolist()]
    texts = [str(cell).strip() for cell in cells if cell is not None]
    guess = guess_column(column.name, texts, column.notation)
    if guess.kind == "left out":
        raise UserError(
            f"column {column.name!r} starts empty, and later {guess.remark}; "
            "say --drop or --nominal"
        )
    column.kind, column.notation = guess.kind, guess.notation
    column.remark, column.undecided = guess.remark, guess.undecided


def _check_values(features: list[Column], label: Column) -> None:
    for column in features:
        if len(column.values) > MAX_VALUES:
            raise UserError(
                f"column {column.name!r} has more than the limit of {MAX_VALUES:,} different "
                "values; --drop leaves it out"
            )
    numbers = [parse_number(value.replace(",", ".")) for value in islice(label.values, 100)]
    fractions = sum(number is not None and not number.is_integer() for number in numbers)
    column_name = f"the label column {label.name!r}" if label.name else "the label"
    advice = "; name the column of classes with --target" * bool(label.name)
    if fractions > 10 and not label.declared:
        raise UserError(f"{column_name} is continuous{advice}")
    if len(label.values) > MAX_CLASSES:
        raise UserError(
            f"{column_name} has more than the limit of {MAX_CLASSES:,} "
            f"classes, and may be continuous{advice}"
        )
