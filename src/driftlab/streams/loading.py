"""Opening a stream by the name that a user gives: a file, a data set, or a recipe."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from driftlab._utils import atomic, folders
from driftlab._utils.arrays import NO_LABEL, Labels
from driftlab._utils.errors import UserError
from driftlab.streams.cache import cached_stream
from driftlab.streams.generators.registry import RECIPES, parse_recipe
from driftlab.streams.generators.writing import LABEL, write_stream
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.outliers import report_outliers
from driftlab.streams.readers.conversion import with_fitted_roles
from driftlab.streams.readers.files import examine_file
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.sources.catalogue import Edition, catalogue
from driftlab.streams.sources.editions import derive_table, examine_edition
from driftlab.streams.sources.retrieval import DataSources, retrieve
from driftlab.streams.stream import Stream

STANDARD_STREAM = "-"

T = TypeVar("T")


def prepare_data_set(name: str, search: DataSources, folder: Path) -> Stream:
    def read(path: Path, edition: Edition) -> Stream:
        return examine_edition(path, edition, folder, lasting=True)[0]

    return retrieve(catalogue()[name], search, read)


def write_data_set(name: str, out: Path) -> None:
    """Only for one that is derived. Any other is the very file that was downloaded."""
    if not all(edition.derived for edition in catalogue()[name].editions):
        raise UserError(f"{name} is not generated; its first use puts it in {folders.downloads()}")
    if out.suffix.lower() != ".csv":
        raise UserError(f"{out} must end in .csv")
    with atomic.replacing(out.resolve()) as draft:
        search = DataSources.from_environment()
        retrieve(catalogue()[name], search, lambda path, _: derive_table(path, draft))


def is_catalogued(name: str) -> bool:
    """A file of the same name comes first."""
    return name in catalogue() and not Path(name).exists()


def read_source(name: str, folder: Path, read: Callable[[Path | None, Edition | None], T]) -> T:
    """`read` gets the file, or None for standard input. A recipe's file is written in `folder`."""
    if is_catalogued(name):
        return retrieve(catalogue()[name], DataSources.from_environment(), read)
    if is_recipe(name):
        write_stream(parse_recipe(name), folder / "generated.arff")
        return read(folder / "generated.arff", None)
    if name != STANDARD_STREAM and not (name and Path(name).exists()):
        known = ", ".join([*catalogue(), *RECIPES])
        raise UserError(f"{name!r} is neither a file nor one of: {known}")
    return read(None if name == STANDARD_STREAM else Path(name), None)


@contextmanager
def open_stream(
    data: Any,
    target: Any = None,
    warmup: int = 0,
    fitted: FittedSchema | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Iterator[Stream]:
    """`data` is a name or a table. A file is prepared in a temporary folder, or in the cache."""
    options = with_fitted_roles(options, fitted)
    if not isinstance(data, str | os.PathLike):
        from driftlab.streams.readers.frames import encode_rows  # pandas is slow to load
        from driftlab.streams.readers.iterables import comes_in_parts, gather

        if comes_in_parts(data):
            ((data, _),) = gather(data, whole=True)
        stream = encode_rows(data, target, fitted, options, needs_keys=True)
        report_outliers(stream)
        yield _check_warmup("the table", stream, warmup)
        return
    name, target = os.fspath(data), None if target is None else str(target)
    with TemporaryDirectory(prefix="driftlab-") as folder:
        yield _check_warmup(name, _prepare(name, Path(folder), target, fitted, options), warmup)


def _prepare(
    name: str, folder: Path, target: str | None, fitted: FittedSchema | None, options: ReadOptions
) -> Stream:
    if target is not None and is_recipe(name) and name.split(",")[0] == "injected":
        name, target = f"{name},target={target}", None  # the changes go into that label
    is_default = (target, fitted, options) == (None, None, DEFAULT_OPTIONS)
    recipe = parse_recipe(name) if is_recipe(name) else None
    if recipe and is_default:
        stream = recipe.prepare(folder, lasting=False)
        names = tuple(feature.name for feature in stream.schema.features)
        return replace(stream, layout=ColumnLayout.plain(len(names), names, LABEL))

    def read(path: Path | None, edition: Edition | None) -> Stream:
        if path and edition:
            cached = cached_stream(name, path, edition) if is_default else None
            return cached or examine_edition(path, edition, folder, target, fitted, options)[0]
        stream, _ = examine_file(path, folder, target, None, fitted, options)
        report_outliers(stream)
        return stream

    stream = read_source(name, folder, read)
    return stream.with_changes(recipe.true_changes(), recipe.change_width()) if recipe else stream


def is_recipe(name: str) -> bool:
    # Unlike Path's, this `exists` bears a name that is too long for a file.
    return name.split(",")[0] in RECIPES and not os.path.exists(name)  # noqa: PTH110


def check_warmup(name: str, labels: Labels, warmup: int) -> None:
    if labels[warmup:].max(initial=NO_LABEL) == NO_LABEL < labels.max():
        raise UserError(
            f"{name}: a warm-up of {warmup} leaves none of the {len(labels)} rows to score"
        )


def _check_warmup(name: str, stream: Stream, warmup: int) -> Stream:
    check_warmup(name, stream.labels, warmup)
    stream.release()
    return stream
