"""Opening a stream by the name that a user gives: a file, or a data set of the catalogue."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab.arrays import NO_LABEL
from driftlab.errors import UserError
from driftlab.streams.kept import kept_stream
from driftlab.streams.layout import Earlier
from driftlab.streams.outliers import report_outliers
from driftlab.streams.readers.files import examine_file, read_file
from driftlab.streams.readers.options import GUESSED, Reading
from driftlab.streams.sources.catalogue import Edition, catalogue
from driftlab.streams.sources.retrieval import Search, retrieve
from driftlab.streams.stream import Stream

STANDARD_STREAM = "-"


def prepare_data_set(name: str, search: Search, folder: Path) -> Stream:
    path, edition = retrieve(catalogue()[name], search)
    return read_file(path, folder, columns=edition.described_columns())


def located(name: str) -> tuple[Path | None, Edition | None]:
    """The file, or None for standard input. For a file named like a data set, say ./spam."""
    if name in catalogue():
        return retrieve(catalogue()[name], Search.from_environment())
    if name != STANDARD_STREAM and not (name and Path(name).exists()):
        raise UserError(f"{name!r} is neither a file nor one of: {', '.join(catalogue())}")
    return None if name == STANDARD_STREAM else Path(name), None


@contextmanager
def opened_stream(
    name: str,
    target: str | None = None,
    warmup: int = 0,
    earlier: Earlier | None = None,
    reading: Reading = GUESSED,
) -> Iterator[Stream]:
    """The stream, prepared in a temporary folder unless the cache has it."""
    path, edition = located(name)
    with TemporaryDirectory(prefix="driftlab-") as folder:
        stream = None
        if path and edition and (target, earlier, reading) == (None, None, GUESSED):
            stream = kept_stream(name, path, edition)
        if stream is None:
            columns = edition.described_columns() if edition else None
            stream, _ = examine_file(path, Path(folder), target, columns, earlier, reading)
        if not edition:
            report_outliers(stream)
        check_warmup(name, stream, warmup)
        stream.release()
        yield stream


def check_warmup(name: str, stream: Stream, warmup: int) -> None:
    if stream.labels[warmup:].max(initial=NO_LABEL) == NO_LABEL < stream.labels.max():
        raise UserError(
            f"{name}: a warm-up of {warmup} leaves none of the {len(stream)} rows to score"
        )
