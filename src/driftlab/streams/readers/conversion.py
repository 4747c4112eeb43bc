"""From a table's cells to a stream's arrays, in blocks."""

import logging
import unicodedata
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from driftlab.arrays import NO_LABEL, Floats, Labels
from driftlab.errors import UserError, listed
from driftlab.streams.layout import ColumnLayout, Earlier
from driftlab.streams.readers.columns import MOST_VALUES, Column, RawTable, parse_number
from driftlab.streams.readers.guessing import LABEL_NAMES
from driftlab.streams.readers.matching import continued, first_layout, matched
from driftlab.streams.schema import Feature, Schema

MOST_CLASSES = 1000

log = logging.getLogger(__name__)


class Converted(NamedTuple):
    schema: Schema
    layout: ColumnLayout
    # The columns of this table that were read.
    positions: list[int]
    label_position: int | None


def convert(
    table: RawTable,
    target: str | None,
    earlier: Earlier | None,
    append: Callable[[Floats, Labels], object],
) -> Converted:
    """A table that continues an `earlier` one needs no labels."""
    columns, unit = table.columns, table.unit
    if earlier:
        layout, (positions, label_at) = earlier.layout, matched(table, target, earlier)
        known = zip(positions, earlier.schema.features, strict=True)
        used, latest = [continued(columns[at], f.values) for at, f in known], earlier.latest
        label = Column("") if label_at is None else columns[label_at]
        label = continued(label, earlier.schema.classes)
    else:
        layout = first_layout(table, target)
        positions, label_at = list(layout.positions), layout.label_position
        used, latest = [columns[at] for at in positions], np.zeros(len(positions))
        label = columns[label_at]
        label.kind = "nominal"  # labels are names, however they are spelt
    rows = gaps = unlabelled = 0
    for lines, cells in table.blocks:
        pairs = zip(used, positions, strict=True)
        features = np.column_stack([column.encode(cells[at], lines, unit) for column, at in pairs])
        labels = np.full(len(lines), np.nan)
        if label_at is not None:
            labels = label.encode(cells[label_at], lines, unit)
        _check_values(used, label)
        gaps += fill_gaps(features, latest)
        rows, unlabelled = rows + len(lines), unlabelled + int(np.isnan(labels).sum())
        append(features, np.nan_to_num(labels, nan=NO_LABEL).astype(np.int32))
        latest = features[-1]
    if not rows or (rows == unlabelled and not earlier):
        raise UserError("there are no labelled rows")
    if gaps:
        log.warning("missing cells, each given its column's previous value: %d", gaps)
    if label_at is None:
        log.info("there is no column of labels, so the %s rows are only predicted", f"{rows:,}")
    else:
        if unlabelled:
            log.warning("rows without a label, predicted but not scored or learned: %d", unlabelled)
        _remark_on_label(table, label, len(used), rows)
    if earlier:
        _remark_on_new_values([*used, label], earlier.schema)
    described = (Feature(column.name, tuple(column.values) or None) for column in used)
    return Converted(Schema(tuple(described), tuple(label.values)), layout, positions, label_at)


def fill_gaps(features: Floats, latest: Floats) -> int:
    """Carry each column's previous value over its gaps, so that no later row is consulted."""
    missing = np.isnan(features)
    if missing.any():
        rows = np.arange(1, len(features) + 1)[:, None]
        last_known = np.maximum.accumulate(np.where(missing, 0, rows))
        features[:] = np.take_along_axis(np.vstack([latest, features]), last_known, axis=0)
    return int(missing.sum())


def _remark_on_label(table: RawTable, label: Column, features: int, rows: int) -> None:
    """A wrong label column or a misspelt class is no error that a reader could be sure of."""
    counts = f"{rows:,} rows, {features:,} features, {len(label.values)} classes"
    log.info("%s in the column %r", counts, label.name)
    likelier = [c.name for c in table.columns if c.name.lower() in LABEL_NAMES]
    if likelier and label.name not in likelier and table.label_position is None:
        log.warning(
            "the label is taken from %r, not from %r; see --target", label.name, likelier[0]
        )
    first_spellings: dict[str, str] = {}
    for name in label.values:
        plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".0").rstrip(".")
        if first_spellings.setdefault(plain, name) != name:
            log.warning("%r and %r count as two classes", first_spellings[plain], name)


def _remark_on_new_values(columns: list[Column], known: Schema) -> None:
    """One of them may be an old one, spelt otherwise."""
    for column, count in zip(columns, [*known.value_counts, len(known.classes)], strict=True):
        if new := list(column.values)[count:]:
            log.warning("new to the model in column %r: %s", column.name, listed(new))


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
