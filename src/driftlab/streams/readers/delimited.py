"""Tables with one row to a line: CSV, TSV and their kin. The layout is read off the first rows."""

import csv
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice, takewhile

from driftlab.errors import UserError
from driftlab.streams.layout import Earlier
from driftlab.streams.readers.columns import Column, RawTable, Record, check_width, parse_number
from driftlab.streams.readers.guessing import guess_column, is_header, is_index, uses_decimal_commas
from driftlab.streams.readers.text import LONGEST_LINE

# On equal evidence the earlier wins: "1,5;2,5" has decimal commas.
_SEPARATORS = "\t;|, "

log = logging.getLogger(__name__)


def read_described(lines: Iterator[str], columns: list[Column]) -> RawTable:
    """A comma-separated table without a header, of which nothing has to be guessed."""
    return RawTable.of_records(columns, _records(lines, ","))


def read_delimited(
    opening: list[str], lines: Iterator[str], target: str | None, earlier: Earlier | None = None
) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    separator = _separator(opening, may_be_alone=bool(earlier and earlier.layout.width == 2))
    records = _records(lines, separator)
    sample = [(n, [cell.strip() for cell in cells]) for n, cells in islice(records, len(opening))]
    width = _usual_width(sample)
    check_width(width)
    sample = _without_titles(sample, width)
    # R's write.table gives the row names no heading.
    if len(sample) > 1 and len(sample[0][1]) == width - 1 and _all_words(sample[0][1]):
        sample[0][1].insert(0, "")
    rows = [cells[:width] for _, cells in sample if len(cells) >= width]
    while width > 2 and not any(row[width - 1] for row in rows):  # separators at the lines' ends
        width -= 1
    first, *body = (row[:width] for row in rows)

    comma = uses_decimal_commas({cell for row in rows for cell in row}, separator)
    by_column = list(zip(*body, strict=True)) or [()] * width
    named = _is_header_again(first, earlier) if earlier else None
    if named is None:
        named = is_header(first, by_column, comma, target)
    if named:
        names = first
        del sample[next(at for at, (_, cells) in enumerate(sample) if cells[:width] == first)]
    else:
        names = [str(n + 1) for n in range(width)]
        by_column = [(cell, *below) for cell, below in zip(first, by_column, strict=True)]
    pairs = list(zip(names, by_column, strict=True))
    columns = [guess_column(name, cells, comma) for name, cells in pairs]
    if any(names[1:]):
        for column, _ in zip(columns, takewhile(lambda pair: is_index(*pair), pairs), strict=False):
            column.kind = "row numbers"
    return RawTable.of_records(columns, chain(sample, records), named)


def _is_header_again(first: list[str], earlier: Earlier) -> bool | None:
    """What the earlier table says of a first row, if anything. A short table says little itself."""
    values = {value for feature in earlier.schema.features for value in feature.values or ()}
    if earlier.layout.names:
        names = set(earlier.layout.names)
        words = {name for name in names - values if name and parse_number(name) is None}
        return True if names <= set(first) or words & set(first) else None
    words = {value for value in values if parse_number(value) is None}
    return False if first[-1] in earlier.schema.classes or words & set(first) else None


def _records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for cells in reader:
            if reader.line_num > number + 100:
                raise csv.Error("a quotation mark is not closed")
            if "".join(cells).strip(" \t\x1a"):
                yield number + 1, cells
            number = reader.line_num
    except csv.Error as error:
        raise UserError(f"line {number + 1}: {error}") from error


def _usual_width(records: list[Record]) -> int:
    """The most common number of cells; of equally common ones the later, as titles come first."""
    return Counter(len(cells) for _, cells in reversed(records)).most_common(1)[0][0]


def _separator(lines: list[str], may_be_alone: bool) -> str:
    """The separator that splits the most lines into the same number of cells."""
    if not "".join(lines).strip():
        raise UserError("the file has no rows")
    if "".join(lines[:5]).lstrip().lower().startswith(("{", "[", "<!doctype", "<html", "<?xml")):
        raise UserError("this looks like JSON, HTML or XML; use CSV, ARFF or Parquet")
    shares = {}
    for separator in _SEPARATORS:
        records: list[Record] = []
        with suppress(UserError):
            records.extend(_records(lines[:100], separator))
        if records and (width := _usual_width(records)) > 1:
            shares[separator] = sum(len(cells) == width for _, cells in records) / len(records)
    if not shares and may_be_alone:  # one feature, and no label
        return ","
    if not shares:
        raise UserError("no table with at least one feature and a label was found")
    # A title or a faulty line lowers the true separator's share, so near the best is enough.
    return next(each for each, share in shares.items() if share >= 0.6 * max(shares.values()))


def _without_titles(sample: list[Record], width: int) -> list[Record]:
    """Drop the lines above the table: comments, and text that does not fill a row."""
    if sample[0][1][0] == "#" and len(sample[0][1]) == width + 1:  # a header from NumPy's savetxt
        del sample[0][1][0]

    def is_title(record: Record) -> bool:
        cells = record[1]
        filled = [cell for cell in cells if cell]
        if len(cells) != width:
            is_r_header = (
                len(cells) == width - 1 and _all_words(cells) and _numbered(sample, record)
            )
            return not is_r_header and parse_number(filled[0] if filled else "") is None
        # A spreadsheet pads a title with separators.
        return len(filled) == 1 and width > 2 and bool(cells[0]) and _all_words(filled)

    table = list(dropwhile(is_title, sample))
    if not any(len(cells) >= width for _, cells in table):
        raise UserError("no table with at least one feature and a label was found")
    if len(table) < len(sample):
        log.warning("the table starts on line %d; the text above it is left out", table[0][0])
    table[0][1][0] = table[0][1][0].removeprefix("# ")
    return table


def _all_words(cells: list[str]) -> bool:
    return all(cell and parse_number(cell) is None for cell in cells)


def _numbered(sample: list[Record], header: Record) -> bool:
    """Whether the rows after `header` start with names for rows, none of which repeats."""
    starts = [cells[0] for number, cells in sample if number > header[0]]
    return all(map(str.isdecimal, starts)) and len(set(starts)) == len(starts)
