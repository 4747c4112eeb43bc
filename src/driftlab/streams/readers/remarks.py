"""What the reader reports about a table: its size, and whatever may mislead."""

import logging
import re
import unicodedata

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab._utils.errors import listed, warn
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.guessing import DATES, LABEL_NAMES, ROW_NUMBERS
from driftlab.streams.readers.tables import RawTable
from driftlab.streams.schema import Schema

_ENOUGH_ROWS = 20  # for a column not to count by chance
_ID_NAME = re.compile(r"(?i:(.*[ _.])?id)|.*[a-z]I[Dd]")

log = logging.getLogger(__name__)


def log_size(schema: Schema, rows: int, label: str | None) -> None:
    if label is None:
        log.info("there is no column of labels, so the %s rows are only predicted", f"{rows:,}")
    else:
        counts = f"{rows:,} rows, {len(schema.features):,} features, {len(schema.classes)} classes"
        log.info("%s in the column %r", counts, label)
    if nominal := [f"{f.name!r} ({len(f.values):,})" for f in schema.features if f.values]:
        log.info("taken as nominal, with their numbers of values: %s", listed(nominal))


def flag_counters(columns: list[Column], rows: Floats) -> None:
    """Mark the columns that look like an id or a clock."""
    if len(rows) < _ENOUGH_ROWS:
        return
    for column, numbers in zip(columns, rows[:1000].T, strict=True):
        if column.kind != "numeric" or column.set_by_user:
            continue
        named = _ID_NAME.fullmatch(column.name) and len(set(numbers.round())) == len(numbers)
        if named or (np.diff(numbers) > 0).all():
            column.remark = (
                "looks like an id or a clock, and is used as a feature; --drop leaves it out, "
                "and --numeric confirms it"
            )


def warn_of_features(columns: list[Column], gaps: int) -> None:
    for column in columns:
        if column.remark:
            warn(f"column {column.name!r} {column.remark}")
    _warn_of_gap_words(columns)
    if gaps:
        warn(f"missing cells, each given its column's previous value: {gaps}")


def warn_of_label(table: RawTable, label: Column, unlabelled: int, first: bool) -> None:
    """These are warnings, because a reader cannot be sure of a wrong column or a typo."""
    _warn_of_gap_words([label])
    if unlabelled:
        warn(f"rows without a label, predicted but not scored or learned: {unlabelled}")
    likelier = [c.name for c in table.columns if c.name.lower() in LABEL_NAMES]
    if likelier and label.name not in likelier and table.label_position is None:
        warn(f"the label is taken from {label.name!r}, not from {likelier[0]!r}; see --target")
    if label.remark in (DATES, ROW_NUMBERS):
        warn(f"the label's column, {label.name!r}, {label.remark}; see --target")
    elif len(label.values) == 1 and first and table.label_position is None:
        warn(f"the label's column, {label.name!r}, has only one class; see --target")
    first_spellings: dict[str, str] = {}
    for name in label.values:
        plain = (
            unicodedata.normalize("NFKC", name).strip().casefold().removesuffix(".0").rstrip(".")
        )
        if first_spellings.setdefault(plain, name) != name:
            warn(f"{first_spellings[plain]!r} and {name!r} count as two classes")


def warn_of_new_values(columns: list[Column], known: Schema) -> None:
    """A new value may be a known one, spelt differently."""
    for column, count in zip(columns, [*known.value_counts, len(known.classes)], strict=True):
        if new := list(column.values)[count:]:
            warn(f"new to the model in column {column.name!r}: {listed(new)}")


def _warn_of_gap_words(columns: list[Column]) -> None:
    if names := [repr(column.name) for column in columns if column.words_taken_for_gaps]:
        word = min(word for column in columns for word in column.words_taken_for_gaps)
        warn(
            f"{word!r} is taken for a gap in column {listed(names)}; if it is a value, "
            "name the real gaps with --missing, as in --missing '?'"
        )
