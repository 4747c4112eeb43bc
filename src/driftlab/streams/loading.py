"""Opening a stream by the name that a user gives: a file, or a data set of the catalogue."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab.arrays import NO_LABEL
from driftlab.errors import UserError
from driftlab.streams.catalogue import catalogue
from driftlab.streams.reader import read_file
from driftlab.streams.retrieval import Search, retrieve
from driftlab.streams.stream import Stream


def prepare_data_set(name: str, search: Search, folder: Path, target: str | None = None) -> Stream:
    path, edition = retrieve(catalogue()[name], search)
    return read_file(path, folder, target, edition.described_columns())


@contextmanager
def opened_stream(name: str, target: str | None = None, warmup: int = 0) -> Iterator[Stream]:
    """The stream, prepared in a temporary folder. For a file named like a data set, say ./spam."""
    with TemporaryDirectory(prefix="driftlab-") as folder:
        if name in catalogue():
            stream = prepare_data_set(name, Search.from_environment(), Path(folder), target)
        elif Path(name).exists():
            stream = read_file(Path(name), Path(folder), target)
        else:
            raise UserError(f"{name!r} is neither a file nor one of: {', '.join(catalogue())}")
        if stream.labels[warmup:].max(initial=NO_LABEL) == NO_LABEL:
            raise UserError(
                f"{name}: a warm-up of {warmup} leaves none of the {len(stream)} rows to score"
            )
        stream.release()
        yield stream
