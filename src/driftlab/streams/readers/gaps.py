"""What becomes of a gap: among numbers the previous value, among words a value of its own."""

import re

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.notation import BLANKS, MISSING
from driftlab.streams.readers.tables import RawTable

# The rows that a model keeps while a feature has had nothing but gaps, to learn them again.
MAX_KEPT_CELLS = 1_000_000
NEVER_FILLED = "has had nothing but gaps for so long that this model will never use it"

_CODE = re.compile(r"[A-Z]{2}")


def set_gap_rules(table: RawTable, features: list[Column], label: Column, old_rules: bool) -> None:
    """Tell the nominal columns what a gap is, and which spellings are one value.

    The `old_rules` are those by which a learner saved in formats 1 to 3 has learned: NA and the
    like are gaps, a gap takes the previous word, and the labels 1 and 1.0 are two classes.
    """
    for column in (*features, label):
        if column.kind != "nominal":
            continue
        notation, usual = column.notation, MISSING if old_rules else BLANKS
        if column is label and table.untyped and not old_rules:
            usual = _missing_labels(label)
        column.is_label, column.old_rules = column is label, old_rules
        column.gap_words = notation.nominal_missing_markers(usual)
        if old_rules and notation.exact:
            column.gap_words = frozenset(notation.missing)


def fill_gaps(features: Floats, latest: Floats) -> np.ndarray | int:
    """Carry each column's previous value over its gaps. Returns how many each had."""
    if features.dtype.kind != "f" or not np.isnan(features.min()):
        return 0
    missing, rows = np.isnan(features), np.arange(1, len(features) + 1)[:, None]
    last_known = np.maximum.accumulate(np.where(missing, 0, rows))
    features[:] = np.take_along_axis(np.vstack([latest, features]), last_known, axis=0)
    return missing.sum(axis=0)


def _missing_labels(label: Column) -> frozenset[str]:
    """R writes NA for a missing label, but among codes such as EU and AS it is one of them."""
    others = {*label.sample, *label.values} - MISSING
    among_codes = 2 * sum(bool(_CODE.fullmatch(name)) for name in others) > len(others)
    return MISSING - {"NA"} if among_codes else MISSING
