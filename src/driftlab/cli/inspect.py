"""driftlab inspect"""

import json
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
from typer import Argument

from driftlab._utils.errors import DriftlabWarning, UserError
from driftlab.cli import options as shared
from driftlab.streams.layout import ROLES
from driftlab.streams.loading import read_source
from driftlab.streams.outliers import report_outliers
from driftlab.streams.readers.conversion import Converted
from driftlab.streams.readers.files import examine_file
from driftlab.streams.readers.options import SEPARATOR_NAMES, ReadOptions
from driftlab.streams.sources.catalogue import Edition
from driftlab.streams.sources.editions import examine_edition
from driftlab.streams.stream import Stream
from driftlab.streams.times import as_texts

_MAX_SHOWN = 8  # values of a column


def main(
    file: Annotated[str, Argument(metavar="FILE", help=f"A file of {shared.STREAMS}")],
    target: shared.Target = None,
    time: shared.Time = None,
    label_time: shared.LabelTime = None,
    row_id: shared.RowId = None,
    as_json: shared.AsJson = False,
    separator: shared.Separator = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    nominal: shared.Nominal = None,
    numeric: shared.Numeric = None,
    drop: shared.Drop = None,
    missing: shared.Missing = None,
) -> None:
    options = ReadOptions.of(
        separator, encoding, header, nominal, numeric, drop, missing, time, label_time, row_id
    )
    # The whole file is read, so that whatever `evaluate` would refuse is refused here.
    with (
        TemporaryDirectory(prefix="driftlab-") as folder,
        warnings.catch_warnings(record=True) as met,
    ):
        warnings.simplefilter("always", DriftlabWarning)

        def read(path: Path | None, edition: Edition | None) -> tuple[Stream, Converted]:
            if path and edition:
                return examine_edition(path, edition, Path(folder), target, None, options)
            return examine_file(path, Path(folder), target, None, None, options)

        stream, converted = read_source(file, Path(folder), read)
        if "label_time" in stream.stamps and "time" not in stream.stamps and row_id is None:
            raise UserError("a label time needs the rows' times; name their column with --time")
        report_outliers(stream)
    found = {
        "file": file,
        **{"format": None, "separator": None, "encoding": None, "header": None},
        **converted.table.form,
        "rows": len(stream),
        "target": converted.table.columns[converted.layout.label_position].name,
        "classes": stream.schema.classes,
        "columns": _columns(converted, stream),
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
    kinds = max(8, *(len(kind) for _, kind, _ in columns))
    parts = (
        [f"{name:<10} {fact}" for name, fact in facts.items() if fact],
        [f"{name:<{width}}  {kind:<{kinds}}  {content}" for name, kind, content in columns],
        [f"notice: {notice}" for notice in found["notices"]],
    )
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _columns(converted: Converted, stream: Stream) -> list[dict[str, Any]]:
    bounds = [feature.bounds for feature in stream.schema.features]
    roles = {remark: role for role, remark in ROLES.items()}
    features = dict(zip(converted.positions, zip(converted.gaps, bounds, strict=True), strict=True))
    described = []
    for at, column in enumerate(converted.table.columns):
        kind = "label" if at == converted.label_position else column.kind
        entry: dict[str, Any] = {"name": column.name, "kind": kind}
        if role := roles.get(column.remark):
            entry |= _stamps(stream, role)
        elif kind == "left out":
            entry["reason"] = column.remark
        elif kind == "numeric":
            entry["range"] = features[at][1]
        else:
            entry["values"] = list(column.values)
        described.append(entry | ({"missing": features[at][0]} if at in features else {}))
    return described


def _stamps(stream: Stream, role: str) -> dict[str, Any]:
    stamps = stream.stamps[role]
    if role == "id":
        return {"kind": role, "distinct": len(np.unique(stream.stamps["key"]))}
    known = np.sort(stamps[~np.isnan(stamps)])
    span = as_texts(known[[0, -1]], stream.time_kind) if len(known) else []
    gaps = len(stamps) - len(known)
    return {"kind": role.replace("_", " "), "span": span, "of": stream.time_kind, "missing": gaps}


def _content(column: dict[str, Any]) -> str:
    if "reason" in column:
        return column["reason"]
    gaps = f"; {column['missing']:,} missing" if column.get("missing") else ""
    if "distinct" in column:
        return f"{column['distinct']:,} different"
    if "span" in column:
        return f"{' to '.join(column['span']) or 'none'} ({column['of']}){gaps}"
    if "range" in column:
        return "{:g} to {:g}".format(*column["range"]) + gaps
    values = column["values"]
    shown = ", ".join(map(repr, values[:_MAX_SHOWN])) + ", ..." * (len(values) > _MAX_SHOWN)
    return f"{len(values):,} values: {shown}{gaps}"
