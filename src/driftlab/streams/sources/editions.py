"""From a catalogued file to a prepared stream."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab.streams.layout import FittedSchema
from driftlab.streams.readers.conversion import Converted
from driftlab.streams.readers.files import examine_file
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.sources.catalogue import Edition
from driftlab.streams.stream import Stream


def derive_table(path: Path, out: Path) -> None:
    """Write the stream of an edition that is `derived`, as CSV."""
    from driftlab.streams.sources.flights import write_flights  # pandas is slow to load

    write_flights(path, out)


def examine_edition(
    path: Path,
    edition: Edition,
    folder: Path,
    target: str | None = None,
    fitted: FittedSchema | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    lasting: bool = False,
) -> tuple[Stream, Converted]:
    """Like `examine_file`, with what the catalogue says of the file's columns."""
    options = replace(options, roles=edition.roles | options.roles)
    columns = edition.described_columns()
    with TemporaryDirectory(prefix="driftlab-") as scratch:
        table = Path(scratch, edition.file) if edition.derived else path
        if edition.derived:
            derive_table(path, table)
        return examine_file(table, folder, target, columns, fitted, options, lasting)
