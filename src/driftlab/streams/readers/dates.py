"""Reading the columns of times: numbers, or dates in the usual spellings."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab._utils.errors import UserError
from driftlab.streams.readers.columns import CellError, Cells, Coded, Column
from driftlab.streams.times import DATES, NUMBERS, ZONED

_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b,?(.*)")
_SHORT_HOUR = re.compile(r"(?<= )(?=\d:)")
_BEFORE_AN_OFFSET = re.compile(r"(GMT|UTC)(?=[-+])")  # dateutil would turn the sign round
_EPOCHS = {DATES: datetime(1970, 1, 1), ZONED: datetime(1970, 1, 1, tzinfo=UTC)}
_MICROSECOND = timedelta(microseconds=1)


class TimeReader:
    """All the times of a model are of one kind, and have their day and month in one order.

    That order may show only at the end of a table, so each date is read in both.
    """

    def __init__(self, kind: str, day_first: bool | None) -> None:
        self.kind, self.day_first, self._doubtful = kind, day_first, ""

    def read(self, cells: Cells, column: Column) -> Floats:
        """Two times for each cell, with the month first and with the day first. A gap is NaN."""
        if isinstance(cells, np.ndarray):
            is_date = cells.dtype.kind == "M"
            times = cells.astype("M8[us]").astype(float) if is_date else cells.astype(float)
            times[~np.isfinite(cells)] = np.nan
            for row in np.flatnonzero(~np.isnan(times))[:1].tolist():
                self._agree((ZONED if column.zoned else DATES) if is_date else NUMBERS, row)
            return np.column_stack([times, times])
        cells = Coded.of(cells)
        with suppress(ValueError, TypeError):  # the usual case, several times as fast
            return self._iso_dates(cells.cells)[cells.indices, None].repeat(2, axis=1)
        pairs, gaps = [], column.notation.numeric_missing_markers | {"NaT"}
        for code, cell in enumerate(cells.cells):
            try:
                text = (cell or "").strip()
                pairs.append((np.nan, np.nan) if text in gaps else self._times(text, column))
            except UserError as error:
                raise CellError(int(np.argmax(cells.indices == code)), str(error)) from None
        return np.array(pairs, float)[cells.indices]

    def decide(self, times: Floats) -> Floats:
        """One time for each pair, once the whole table has been read."""
        if self._doubtful and self.day_first is None:
            raise UserError(
                f"day and month could be swapped in {self._doubtful!r} and in every other date; "
                "write the dates as year-month-day"
            )
        return times[:, int(bool(self.day_first))].copy()

    def _iso_dates(self, texts: Any) -> Floats:
        if texts[0][4:5] != "-":
            raise ValueError("it may be a number")
        self._agree(ZONED if datetime.fromisoformat(texts[0]).tzinfo else DATES)
        epoch, moments = _EPOCHS[self.kind], map(datetime.fromisoformat, texts)
        return np.array([(moment - epoch) / _MICROSECOND for moment in moments])

    def _times(self, text: str, column: Column) -> tuple[float, float]:
        if ":" not in text and (number := column.notation.number(text)) is not None:
            if not np.isfinite(number):
                raise UserError(f"{text[:40]!r} is not a time")
            self._agree(NUMBERS)
            return number, number
        if not (match := _YEAR_LAST.fullmatch(text)):
            return (self._date(text, text),) * 2
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        year += 0 if year > 99 else 2000 if year < 69 else 1900  # as strptime does
        if max(first, second) > 12 and self.day_first is None:
            self.day_first = first > 12
        orders = (False, True) if self.day_first is None else (self.day_first,)
        dates = ((second, first) if day_first else (first, second) for day_first in orders)
        if self.day_first is not None and (second if self.day_first else first) > 12:
            leading = "day" if self.day_first else "month"
            raise UserError(f"{text[:40]!r} is not a date with the {leading} first, as others are")
        times = [self._date(f"{year}-{month:02}-{day:02}{match[5]}", text) for month, day in dates]
        if times[0] != times[-1]:
            self._doubtful = self._doubtful or text
        return times[0], times[-1]

    def _date(self, text: str, written: str) -> float:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _other_spelling(text, written)
        self._agree(ZONED if moment.tzinfo else DATES)
        return (moment - _EPOCHS[self.kind]) / _MICROSECOND

    def _agree(self, kind: str, row: int = 0) -> None:
        self.kind = self.kind or kind
        if kind != self.kind:
            raise CellError(
                row, f"the times so far are {self.kind}, and cannot be mixed with {kind}"
            )


def _other_spelling(text: str, written: str) -> datetime:
    try:
        return datetime.fromisoformat(_SHORT_HOUR.sub("0", text.replace("/", "-")))
    except ValueError:
        from dateutil import parser

    try:
        with warnings.catch_warnings(action="error"):  # of a zone that it does not know
            moment = parser.parse(_BEFORE_AN_OFFSET.sub("", text), default=datetime.min)
    except parser.UnknownTimezoneWarning:
        raise UserError(f"{written[:40]!r} needs its zone as an offset, such as +01:00") from None
    except (ValueError, OverflowError):
        moment = datetime.min
    if moment.year == datetime.min.year:
        raise UserError(f"{written[:40]!r} is neither a number nor a date with its year")
    return moment
