"""driftlab drift"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from driftlab.cli import options as shared
from driftlab.cli.overwriting import check_writable
from driftlab.shifts import FILES, drift


def main(
    file: Annotated[str, Argument(metavar="FILE", help=f"A file of {shared.STREAMS}")],
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's time: dates, or numbers.")
    ] = None,
    every: Annotated[
        str | None,
        Option(
            metavar="N|DURATION",
            help="A period's length in rows, or as a duration such as 7d. 20 periods by default.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the whole table and its heat map here.")
    ] = None,
    as_json: shared.AsJson = False,
    target: shared.Target = None,
    separator: shared.Separator = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    nominal: shared.Nominal = None,
    numeric: shared.Numeric = None,
    drop: shared.Drop = None,
    missing: shared.Missing = None,
) -> None:
    written = [out / name for name in FILES] if out else []
    for path in written:
        check_writable(path, [file])
    reading = {"separator": separator, "encoding": encoding, "header": header, "missing": missing}
    columns = {"time": time, "nominal": nominal, "numeric": numeric, "drop": drop}
    result = drift(file, every=every, target=target, **reading, **columns)
    if out:
        result.save(out)
    if as_json:
        parts = {"findings": result.findings, "table": result.table}
        texts = {
            name: part.to_json(orient="records", date_format="iso") for name, part in parts.items()
        }
        print(json.dumps({name: json.loads(text) for name, text in texts.items()}))
    else:
        print(result, *(f"Wrote {path}" for path in written), sep="\n")
