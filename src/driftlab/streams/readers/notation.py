"""How a table writes its numbers and its gaps."""

from dataclasses import dataclass
from functools import cached_property

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"})


@dataclass(frozen=True)
class Notation:
    missing: tuple[str, ...] = ()  # as the user gave them
    decimal_comma: bool = False
    # Among numbers only.
    further_gaps: frozenset[str] = frozenset()
    unit: tuple[str, str] = ("", "")  # before and after
    # Whether a value is exactly what its cell holds, because the format marks a gap otherwise.
    exact: bool = False

    @cached_property
    def missing_numbers(self) -> list[float]:
        numbers = (parse_number(text.replace(",", ".")) for text in self.missing)
        return [number for number in numbers if number is not None]

    @cached_property
    def gaps_among_numbers(self) -> frozenset[str]:
        return MISSING | self.further_gaps | set(self.missing)

    @cached_property
    def gaps_among_words(self) -> frozenset[str]:
        """The user's words replace the usual ones, so that NA can be a value."""
        if self.exact:
            return frozenset(self.missing)
        only_numbers = len(self.missing_numbers) == len(self.missing)
        return frozenset({"", *self.missing, *(MISSING if only_numbers else ())})

    def number(self, cell: str) -> float | None:
        bare = cell.removeprefix(self.unit[0]).removesuffix(self.unit[1])
        return parse_number(bare, self.decimal_comma)


def parse_number(cell: str, decimal_comma: bool = False) -> float | None:
    # Beside decimal commas a point may separate thousands. Python would read 1_2 as 12.
    if "_" in cell or (decimal_comma and "." in cell):
        return None
    try:
        return float((cell.replace(",", ".") if decimal_comma else cell).replace("−", "-"))
    except ValueError:
        return None
