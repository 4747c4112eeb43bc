"""From a table's cells to a stream's arrays, in blocks."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Labels
from driftlab._utils.errors import UserError, warn
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.readers import remarks
from driftlab.streams.readers.columns import MAX_VALUES, Column, index_values
from driftlab.streams.readers.gaps import fill_gaps, set_gap_rules
from driftlab.streams.readers.matching import (
    apply_column_types,
    as_fitted,
    as_nominal,
    find_label,
    first_layout,
    match_columns,
)
from driftlab.streams.readers.notation import GAP, parse_number
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.readers.survey import survey
from driftlab.streams.readers.tables import RawTable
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
        layout, positions, label_at, latest = _go_on(table, target, fitted)
    else:
        label_at = find_label(table, target)
        columns[label_at] = as_nominal(columns[label_at])  # labels are names, however spelt
        numeric = [at for at, column in enumerate(columns) if column.kind == "numeric"]
        firsts = survey(table, numeric, label_at, find_counters=not table.declared)
        layout = first_layout(table, label_at, options)
        positions = list(layout.positions)
        empty = (j for j, at in enumerate(positions) if _is_empty(table, at, firsts))
        layout = replace(layout, undecided=tuple(empty))
        latest = np.array([firsts.get(at, 0.0) for at in positions])
    used, idle = [columns[at] for at in positions], {*layout.undecided, *layout.unused}
    label = Column("") if label_at is None else columns[label_at]
    set_gap_rules(table, used, label, layout.old_rules)
    wanted = {at: columns[at] for j, at in enumerate(positions) if j not in idle}
    if label_at is not None:
        wanted[label_at] = label

    rows, unlabelled, gaps = 0, 0, np.zeros(len(used), np.int64)
    for block in table.blocks(wanted):
        blank = np.full(len(block.lines), np.nan)
        # Whole numbers stay such until they are stored, which halves the bytes to move.
        features = np.array([table.encode(block, a) if a in wanted else blank for a in positions]).T
        labels = blank if label_at is None else table.encode(block, label_at)
        _check_values(used, label)
        gaps += fill_gaps(features, latest)
        for j, column in enumerate(used):
            if column.gap_is_a_value and GAP in column.values:
                gaps[j] += np.count_nonzero(features[:, j] == column.values[GAP])
        rows, unlabelled = rows + len(features), unlabelled + int(np.isnan(labels).sum())
        append(features, np.nan_to_num(labels, nan=NO_LABEL).astype(np.int32))
        latest = features[-1]
    if not rows or (rows == unlabelled and not fitted):
        raise UserError("there are no labelled rows")

    described = (Feature(column.name, tuple(column.values) or None) for column in used)
    classes = fitted.schema.classes if fitted and label_at is None else tuple(label.values)
    schema = Schema(tuple(described), classes)
    remarks.log_size(schema, rows, None if label_at is None else label.name)
    for notice in table.notices.values():
        warn(notice)
    if fitted:
        remarks.warn_of_new_values([*used, label], fitted.schema)
    else:
        remarks.warn_of_left_out(columns, rows)
    remarks.warn_of_features(used, gaps.tolist())
    if label_at is not None:
        remarks.warn_of_label(table, label, unlabelled, first=not fitted)
    return Converted(schema, layout, positions, label_at, table, gaps.tolist())


def _go_on(
    table: RawTable, target: str | None, fitted: FittedSchema
) -> tuple[ColumnLayout, list[int], int | None, Floats]:
    """Give the columns the model's kinds. Also returns the row that fills the first gaps."""
    columns, layout, latest = table.columns, fitted.layout, fitted.latest.copy()
    positions, label_at = match_columns(table, target, fitted)
    undecided = {j: positions[j] for j in layout.undecided}
    if label_at is not None:  # without labels, nothing can be learned about a new feature
        columns[label_at] = as_fitted(columns[label_at], fitted.schema.classes)
        numeric = [at for at in undecided.values() if columns[at].kind == "numeric"]
        firsts = survey(table, numeric, label_at, find_counters=False)
        undecided = {j: at for j, at in undecided.items() if _is_empty(table, at, firsts)}
        latest[list(layout.undecided)] = [firsts.get(positions[j], 0) for j in layout.undecided]
    for j, (at, feature) in enumerate(zip(positions, fitted.schema.features, strict=True)):
        if j in undecided or j in layout.unused:
            columns[at] = Column(columns[at].name, values=index_values(feature.values or ()))
        elif j in layout.undecided and columns[at].kind == "nominal":
            columns[at] = as_fitted(columns[at], feature.values or (GAP,))  # as 0, until now
        else:
            columns[at] = as_fitted(columns[at], feature.values)
    return replace(layout, undecided=tuple(undecided)), positions, label_at, latest


def _is_empty(table: RawTable, at: int, firsts: dict[int, float]) -> bool:
    return table.columns[at].kind != "nominal" and at not in firsts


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
