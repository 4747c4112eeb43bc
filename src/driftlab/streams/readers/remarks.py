"""What the reader reports about a table: its size, and whatever may mislead."""

import logging
import unicodedata

from driftlab._utils.errors import listed, warn
from driftlab.streams.readers.columns import MAX_VALUES, Column
from driftlab.streams.readers.guessing import DATES, LABEL_NAMES, ROW_NUMBERS
from driftlab.streams.readers.matching import SET_ASIDE
from driftlab.streams.readers.tables import RawTable
from driftlab.streams.schema import Schema

log = logging.getLogger(__name__)


def log_size(schema: Schema, rows: int, label: str | None) -> None:
    if label is None:
        log.info("there is no column of labels, so the %s rows are only predicted", f"{rows:,}")
    else:
        counts = f"{rows:,} rows, {len(schema.features):,} features, {len(schema.classes)} classes"
        log.info("%s in the column %r", counts, label)
    if nominal := [f"{f.name!r} ({len(f.values):,})" for f in schema.features if f.values]:
        log.info("taken as nominal, with their numbers of values: %s", listed(nominal))


def warn_of_left_out(columns: list[Column], rows: int) -> None:
    """An option is named only if it is sure to work."""
    for number, column in enumerate(columns, 1):
        if column.kind == "left out" and column.remark not in SET_ASIDE:
            fits = column.kept_as == "numeric" or (column.kept_as and rows <= MAX_VALUES)
            keeping = f"; --{column.kept_as} would keep it" if fits and column.name else ""
            warn(f"column {column.name or number!r} {column.remark}, and is left out{keeping}")


def warn_of_features(columns: list[Column], gaps: list[int]) -> None:
    for column in columns:
        if column.remark:
            warn(f"column {column.name!r} {column.remark}")
    own = sum(count for column, count in zip(columns, gaps, strict=True) if column.gap_is_a_value)
    if filled := sum(gaps) - own:
        warn(f"missing cells, each given its column's previous value: {filled}")
    if own:
        warn(f"missing cells in nominal columns, where a gap is a value of its own: {own}")


def warn_of_label(table: RawTable, label: Column, unlabelled: int, first: bool) -> None:
    """These are warnings, because a reader cannot be sure of a wrong column or a typo."""
    if word := min(label.words_taken_for_gaps, default=None):
        warn(
            f"the label {word!r} is taken for a gap; if it is a class, name the real gaps with "
            "--missing, as in --missing '?'"
        )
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
        plain = unicodedata.normalize("NFKC", name).strip().casefold().rstrip(".")
        if first_spellings.setdefault(plain, name) != name:
            warn(f"{first_spellings[plain]!r} and {name!r} count as two classes")


def warn_of_new_values(columns: list[Column], known: Schema) -> None:
    """A new value may be a known one, spelt differently."""
    for column, count in zip(columns, [*known.value_counts, len(known.classes)], strict=True):
        if new := list(column.values)[count:]:
            warn(
                f"new to the model in column {column.name!r}: {listed([v or 'a gap' for v in new])}"
            )
