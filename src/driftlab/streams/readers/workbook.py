"""A spreadsheet, read as the CSV file that its sheet would be saved as."""

import csv
import io
from dataclasses import replace
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from driftlab._utils.errors import UserError, warn
from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.delimited import read_delimited
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.readers.tables import RawTable
from driftlab.streams.readers.text import Text
from driftlab.streams.spelling import as_text


def read_workbook(
    content: IO[bytes], target: str | None, options: ReadOptions, fitted: FittedSchema | None
) -> RawTable:
    try:
        book = CalamineWorkbook.from_filelike(content)
        sheets = [
            book.get_sheet_by_name(each.name)
            for each in book.sheets_metadata
            if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except CalamineError as error:
        raise UserError(f"this is no spreadsheet that can be read ({error})") from error
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise UserError("the file has no rows")
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(sheets) > 1:
        warn(f"of {len(sheets)} sheets, only the largest is read: {sheet.name!r}")
    columns = zip(*sheet.to_python(skip_empty_area=False), strict=True)
    rows = zip(*(cells for cells in columns if any(cell != "" for cell in cells)), strict=True)
    # Each row is one line, so that an error has the row's number.
    lines = ([" ".join(as_text(cell).splitlines()) for cell in row] for row in rows)
    csv.writer(written := io.StringIO()).writerows(lines)
    text = Text(io.BytesIO(written.getvalue().encode()), "utf-8")
    table = read_delimited(text, text.opening(), target, replace(options, separator=","), fitted)
    return replace(
        table, unit="row", form=table.form | {"format": "spreadsheet", "separator": None}
    )
