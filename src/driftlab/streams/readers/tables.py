"""What the reader of any format hands over: columns, and their cells in blocks of rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from driftlab._utils.errors import UserError
from driftlab.streams.readers.columns import CellError, Cells, Coded, Column

MAX_COLUMNS = 100_000

# A line's number in its file, and its cells.
Record = tuple[int, list[Any]]
# The columns that are needed, by position.
Wanted = Mapping[int, Column]


class CellBlock(NamedTuple):
    lines: Sequence[int]
    cells: Mapping[int, Cells] | Sequence[Cells]  # by the column's position

    def take(self, rows: np.ndarray, positions: Iterable[int]) -> "CellBlock":
        """Without the other rows' cells, from which a nominal column would learn values."""
        cells: dict[int, Cells] = {}
        for at in positions:
            if isinstance(column := self.cells[at], np.ndarray):
                cells[at] = column[rows]
            else:
                texts, indices = Coded.of(column)
                cells[at] = [texts[index] for index in indices[rows].tolist()]
        return CellBlock(np.array(self.lines)[rows].tolist(), cells)


@dataclass
class RawTable:
    columns: list[Column]
    blocks: Callable[[Wanted], Iterable[CellBlock]]  # each call starts at the first row
    unit: str = "line"  # what the numbers in its blocks count
    named: bool = True  # or else its columns are only numbered
    label_position: int | None = None  # after the features, if y was given apart; it may be absent
    form: dict[str, Any] = field(default_factory=dict)  # the format and its dialect, to be shown
    default_label: int | None = None  # if it is not the last column
    declared: bool = False  # if so, a counter or a clock is a feature like any other
    untyped: bool = False  # if so, only a word such as NA can mark a missing label
    notices: dict[str, str] = field(default_factory=dict)  # on its rows, the first of each kind

    def __post_init__(self) -> None:
        check_width(len(self.columns))

    def encode(
        self, block: CellBlock, at: int, convert: Callable[[Cells], np.ndarray] | None = None
    ) -> np.ndarray:
        """One column of the block. An error names the cell."""
        column = self.columns[at]
        try:
            return (convert or column.encode)(block.cells[at])
        except CellError as error:
            line = block.lines[error.row]
            heading = "; if this line is the header, say --header" * (line == 1 and not self.named)
            cause = f"{error}{heading * self.untyped}"
            raise UserError(f"{self.unit} {line}, column {column.name!r}: {cause}") from None


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"there are {columns:,} columns, and the limit is {MAX_COLUMNS:,}")


def block_rows(width: int) -> int:
    """Rows in a block: few enough for the processor's cache, but more in a very wide table."""
    return max(30_000 // width, min(200, 2_000_000 // width))


def blocks_of(records: Iterator[Record], width: int) -> Iterator[CellBlock]:
    while block := list(islice(records, block_rows(width))):
        for line, cells in block:
            if len(cells) != width:
                if len(cells) < width or any(c is None or c.strip() for c in cells[width:]):
                    raise UserError(
                        f"line {line} has {len(cells)} cells, not {width}: "
                        f"column {min(len(cells), width) + 1} is "
                        + ("missing" if len(cells) < width else "one too many")
                    )
                del cells[width:]
        lines, rows = zip(*block, strict=True)
        yield CellBlock(lines, list(zip(*rows, strict=True)))
