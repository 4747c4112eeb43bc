"""How a table writes numbers and missing values."""

import re
from dataclasses import dataclass
from functools import cached_property

GAP = ""  # the name of the value that a gap is in a nominal feature
# What marks a gap among words, and what does so among numbers.
BLANKS = frozenset({"", "?", "#N/A", "NaN", "nan"})
MISSING = BLANKS | {"NA", "N/A", "n/a", "null", "NULL"}
# These do so too, but are values beside a few whole numbers, as in "1, 2, none".
MISSING_WORDS = frozenset(
    {"-", "--", "–", "—", ".", "na", "n.a.", "<NA>"}
    | {case(w) for w in ("none", "unknown", "missing") for case in (str, str.title, str.upper)}
)

_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'\u2019 \xa0\u202f])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?")


@dataclass(frozen=True)
class Notation:
    missing: tuple[str, ...] = ()  # the user's markers for missing values
    decimal_comma: bool = False
    shows_decimal_mark: bool = False  # so that the other mark can only separate thousands
    # These two apply only to numeric columns.
    extra_missing: frozenset[str] = frozenset()
    unit: tuple[str, str] = ("", "")  # prefix and suffix
    # True if the format has its own mark for missing values.
    exact: bool = False

    @cached_property
    def missing_numbers(self) -> list[float]:
        numbers = (parse_number(text.replace(",", ".")) for text in self.missing)
        return [number for number in numbers if number is not None]

    @cached_property
    def numeric_missing_markers(self) -> frozenset[str]:
        return MISSING | self.extra_missing | set(self.missing)

    def nominal_missing_markers(self, usual: frozenset[str]) -> frozenset[str]:
        """If the user names any words, they replace the `usual` markers."""
        only_numbers = len(self.missing_numbers) == len(self.missing)
        return frozenset({"", *self.missing, *(usual if only_numbers else ())})

    def number(self, cell: str) -> float | None:
        bare = cell.removeprefix(self.unit[0]).removesuffix(self.unit[1])
        number = parse_number(bare, self.decimal_comma)
        if number is None and (grouped := _GROUPED.fullmatch(bare.strip())):
            mark, could_be_a_fraction = grouped[1], not (grouped[2] or grouped[3])
            if mark in ".," and could_be_a_fraction and not self.shows_decimal_mark:
                return None
            return parse_number(bare.replace(mark, ""), self.decimal_comma)
        return number


def parse_number(cell: str, decimal_comma: bool = False) -> float | None:
    # With decimal commas, a point may separate thousands. And `float` would read 1_2 as 12.
    if "_" in cell or (decimal_comma and "." in cell):
        return None
    try:
        return float((cell.replace(",", ".") if decimal_comma else cell).replace("−", "-"))
    except ValueError:
        return None
