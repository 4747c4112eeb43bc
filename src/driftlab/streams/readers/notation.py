"""How a table writes numbers and missing values."""

from dataclasses import dataclass
from functools import cached_property

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"})


@dataclass(frozen=True)
class Notation:
    missing: tuple[str, ...] = ()  # the user's markers for missing values
    decimal_comma: bool = False
    # These two apply only to numeric columns.
    extra_missing: frozenset[str] = frozenset()
    unit: tuple[str, str] = ("", "")  # prefix and suffix
    # True if the format has its own mark for missing values, so that a text like "NA" is a value.
    exact: bool = False

    @cached_property
    def missing_numbers(self) -> list[float]:
        numbers = (parse_number(text.replace(",", ".")) for text in self.missing)
        return [number for number in numbers if number is not None]

    @cached_property
    def numeric_missing_markers(self) -> frozenset[str]:
        return MISSING | self.extra_missing | set(self.missing)

    @cached_property
    def nominal_missing_markers(self) -> frozenset[str]:
        """The markers for missing values in a nominal column.

        If the user names any words, they replace the default markers, so that NA can be a value.
        """
        if self.exact:
            return frozenset(self.missing)
        only_numbers = len(self.missing_numbers) == len(self.missing)
        return frozenset({"", *self.missing, *(MISSING if only_numbers else ())})

    def number(self, cell: str) -> float | None:
        bare = cell.removeprefix(self.unit[0]).removesuffix(self.unit[1])
        return parse_number(bare, self.decimal_comma)


def parse_number(cell: str, decimal_comma: bool = False) -> float | None:
    # With decimal commas, a point may separate thousands. And `float` would read 1_2 as 12.
    if "_" in cell or (decimal_comma and "." in cell):
        return None
    try:
        return float((cell.replace(",", ".") if decimal_comma else cell).replace("−", "-"))
    except ValueError:
        return None
