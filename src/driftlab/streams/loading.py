"""Opening a stream by the name that a user gives: a file, or a data set of the catalogue."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab.arrays import NO_LABEL
from driftlab.errors import UserError
from driftlab.streams.layout import Earlier
from driftlab.streams.readers.files import read_file
from driftlab.streams.sources.catalogue import catalogue
from driftlab.streams.sources.retrieval import Search, retrieve
from driftlab.streams.stream import Stream


def prepare_data_set(
    name: str,
    search: Search,
    folder: Path,
    target: str | None = None,
    earlier: Earlier | None = None,
) -> Stream:
    path, edition = retrieve(catalogue()[name], search)
    return read_file(path, folder, target, edition.described_columns(), earlier)


@contextmanager
def opened_stream(
    name: str, target: str | None = None, warmup: int = 0, earlier: Earlier | None = None
) -> Iterator[Stream]:
    """The stream, prepared in a temporary folder. For a file named like a data set, say ./spam."""
    with TemporaryDirectory(prefix="driftlab-") as folder:
        if name in catalogue():
            search = Search.from_environment()
            stream = prepare_data_set(name, search, Path(folder), target, earlier)
        elif Path(name).exists():
            stream = read_file(Path(name), Path(folder), target, earlier=earlier)
        else:
            raise UserError(f"{name!r} is neither a file nor one of: {', '.join(catalogue())}")
        check_warmup(name, stream, warmup)
        stream.release()
        yield stream


def check_warmup(name: str, stream: Stream, warmup: int) -> None:
    if stream.labels[warmup:].max(initial=NO_LABEL) == NO_LABEL < stream.labels.max():
        raise UserError(
            f"{name}: a warm-up of {warmup} leaves none of the {len(stream)} rows to score"
        )
