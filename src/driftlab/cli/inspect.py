"""driftlab inspect"""

import json
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument

from driftlab._utils.errors import DriftlabWarning
from driftlab.cli import options as shared
from driftlab.streams.loading import read_source
from driftlab.streams.outliers import report_outliers
from driftlab.streams.readers.conversion import Converted
from driftlab.streams.readers.files import examine_file
from driftlab.streams.readers.options import SEPARATOR_NAMES, ReadOptions
from driftlab.streams.sources.catalogue import Edition
from driftlab.streams.stream import Stream

_MAX_SHOWN = 8  # values of a column


def main(
    file: Annotated[str, Argument(metavar="FILE", help=f"A file of {shared.STREAMS}")],
    target: shared.Target = None,
    as_json: shared.AsJson = False,
    separator: shared.Separator = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    nominal: shared.Nominal = None,
    numeric: shared.Numeric = None,
    drop: shared.Drop = None,
    missing: shared.Missing = None,
) -> None:
    options = ReadOptions.of(separator, encoding, header, nominal, numeric, drop, missing)
    # The whole file is read, so that whatever `evaluate` would refuse is refused here.
    with (
        TemporaryDirectory(prefix="driftlab-") as folder,
        warnings.catch_warnings(record=True) as met,
    ):
        warnings.simplefilter("always", DriftlabWarning)

        def read(path: Path | None, edition: Edition | None) -> tuple[Stream, Converted]:
            columns = edition.described_columns() if edition else None
            return examine_file(path, Path(folder), target, columns, None, options)

        stream, converted = read_source(file, Path(folder), read)
        report_outliers(stream)
    bounds = [feature.bounds for feature in stream.schema.features]
    found = {
        "file": file,
        **{"format": None, "separator": None, "encoding": None, "header": None},
        **converted.table.form,
        "rows": len(stream),
        "target": converted.table.columns[converted.layout.label_position].name,
        "classes": stream.schema.classes,
        "columns": _columns(converted, bounds),
        "notices": [str(each.message) for each in met if each.category is DriftlabWarning],
    }
    print(json.dumps(found) if as_json else as_text(found))


def as_text(found: dict[str, Any]) -> str:
    names = {mark: name for name, mark in SEPARATOR_NAMES.items()}
    facts = {
        "format": found["format"],
        "separator": names.get(found["separator"], found["separator"]),
        "encoding": found["encoding"],
        "header": {True: "yes", False: "no", None: None}[found["header"]],
        "rows": f"{found['rows']:,}",
    }
    columns = [(repr(c["name"]), c["kind"], _content(c)) for c in found["columns"]]
    width = min(max(len(name) for name, _, _ in columns), 40)
    parts = (
        [f"{name:<10} {fact}" for name, fact in facts.items() if fact],
        [f"{name:<{width}}  {kind:<8}  {content}" for name, kind, content in columns],
        [f"notice: {notice}" for notice in found["notices"]],
    )
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _columns(converted: Converted, bounds: list[Any]) -> list[dict[str, Any]]:
    features = dict(zip(converted.positions, zip(converted.gaps, bounds, strict=True), strict=True))
    described = []
    for at, column in enumerate(converted.table.columns):
        kind = "label" if at == converted.label_position else column.kind
        entry: dict[str, Any] = {"name": column.name, "kind": kind}
        if kind == "left out":
            entry["reason"] = column.remark
        elif kind == "numeric":
            entry["range"] = features[at][1]
        else:
            entry["values"] = list(column.values)
        described.append(entry | ({"missing": features[at][0]} if at in features else {}))
    return described


def _content(column: dict[str, Any]) -> str:
    if "reason" in column:
        return column["reason"]
    gaps = f"; {column['missing']:,} missing" if column.get("missing") else ""
    if "range" in column:
        return "{:g} to {:g}".format(*column["range"]) + gaps
    values = column["values"]
    shown = ", ".join(map(repr, values[:_MAX_SHOWN])) + ", ..." * (len(values) > _MAX_SHOWN)
    return f"{len(values):,} values: {shown}{gaps}"
