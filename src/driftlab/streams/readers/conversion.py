"""From a table's cells to a stream's arrays, in blocks."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Columns, Flags, Floats, Labels
from driftlab._utils.errors import NoRowsError, UserError, warn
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
    set_roles,
)
from driftlab.streams.readers.notation import GAP, parse_number
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.readers.stamps import StampReader
from driftlab.streams.readers.survey import survey
from driftlab.streams.readers.tables import CellBlock, RawTable, Wanted
from driftlab.streams.schema import Feature, Schema
from driftlab.streams.stream import Stream

MAX_CLASSES = 1000


class Converted(NamedTuple):
    schema: Schema
    layout: ColumnLayout
    # The columns of this table that were read.
    positions: list[int]
    label_position: int | None
    table: RawTable  # with its columns as they were read
    gaps: list[int]  # in each feature
    stamps: Columns

    def describe(self, stream: Stream) -> Stream:
        """The stream of its arrays, with all else that the table has shown."""
        layout, names = self.layout, {column.name for column in self.table.columns}
        absent = [] if self.positions else [n for n in layout.names or () if n not in names]
        lacks = absent[0] if 0 < len(absent) < len(layout.positions) else ""
        shown = replace(stream, layout=layout, stamps=self.stamps, time_kind=layout.time_kind)
        return replace(shown, unit=self.table.unit, lacks=lacks)


def with_fitted_roles(options: ReadOptions, fitted: FittedSchema | None) -> ReadOptions:
    return replace(options, roles=fitted.layout.roles | options.roles) if fitted else options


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
    roles = set_roles(table, options.roles, fitted.layout.roles if fitted else {})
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
    layout = replace(layout, roles=layout.roles | options.roles)
    used, idle = [columns[at] for at in positions], {*layout.undecided, *layout.unused}
    label = Column("") if label_at is None else columns[label_at]
    set_gap_rules(table, used, label, layout.old_rules)
    active = {at: columns[at] for j, at in enumerate(positions) if j not in idle}
    wanted = active | {at: columns[at] for at in (label_at, *roles.values()) if at is not None}
    stamper = StampReader(table, roles, layout)
    # These had no values when the row was predicted, and must not tell it from its later self.
    unkeyed = list(fitted.layout.undecided) if fitted else []

    rows, unlabelled, gaps = 0, 0, np.zeros(len(latest), np.int64)
    for block in table.blocks(wanted):
        bare = stamper.read(block, active)
        features = _encode_features(table, block, positions, active, bare, len(latest))
        labels = (
            np.full(len(features), np.nan) if label_at is None else table.encode(block, label_at)
        )
        stamper.add_keys(features, unkeyed, needed=bool(fitted or np.isnan(labels).any()))
        _check_values(used, label)
        gaps += fill_gaps(features, latest) - (0 if bare is None else bare.sum())
        for j, column in enumerate(used):
            if column.gap_is_a_value and GAP in column.values:
                gaps[j] += np.count_nonzero(features[:, j] == column.values[GAP])
        rows, unlabelled = rows + len(features), unlabelled + int(np.isnan(labels).sum())
        append(features, np.nan_to_num(labels, nan=NO_LABEL).astype(np.int32))
        latest = features[-1]
    if fitted and not rows:
        raise NoRowsError("there are no rows")
    if rows == unlabelled and not fitted:
        raise UserError("there are no labelled rows")

    described = (Feature(column.name, tuple(column.values) or None) for column in used)
    classes = fitted.schema.classes if fitted and label_at is None else tuple(label.values)
    schema = Schema(tuple(described) or (fitted.schema.features if fitted else ()), classes)
    stamps, layout = stamper.finish(is_first=not fitted)
    remarks.log_size(schema, rows, None if label_at is None else label.name)
    for notice in table.notices.values():
        warn(notice)
    if fitted:
        known = fitted.schema if used else replace(fitted.schema, features=())
        remarks.warn_of_new_values([*used, label], known)
    else:
        remarks.warn_of_left_out(columns, rows)
    remarks.warn_of_features(used, gaps[: len(used)].tolist())
    if label_at is not None:
        remarks.warn_of_label(table, label, unlabelled, first=not fitted)
    return Converted(schema, layout, positions, label_at, table, gaps.tolist(), stamps)


def _encode_features(
    table: RawTable,
    block: CellBlock,
    positions: list[int],
    active: Wanted,
    bare: Flags | None,
    width: int,
) -> Floats:
    """The `bare` rows, and the features that are not `active`, are gaps."""
    if bare is not None:
        features = np.full((len(bare), width), np.nan)
        if not bare.all():
            others = block.take(~bare, active)
            features[~bare] = _encode_features(table, others, positions, active, None, width)
        return features
    blank = np.full(len(block.lines), np.nan)
    # Whole numbers stay such until they are stored, which halves the bytes to move.
    return np.array([table.encode(block, at) if at in active else blank for at in positions]).T


def _go_on(
    table: RawTable, target: str | None, fitted: FittedSchema
) -> tuple[ColumnLayout, list[int], int | None, Floats]:
    """Give the columns the model's kinds. Also returns the row that fills the first gaps."""
    columns, layout, latest = table.columns, fitted.layout, fitted.latest.copy()
    positions, label_at = match_columns(table, target, fitted)
    if label_at is not None:
        columns[label_at] = as_fitted(columns[label_at], fitted.schema.classes)
    if not positions:
        return layout, positions, label_at, latest
    undecided = {j: positions[j] for j in layout.undecided}
    if label_at is not None:  # without labels, nothing can be learned about a new feature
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
