"""Opening a stream by the name that a user gives: a file, a data set, or a recipe."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.errors import UserError
from driftlab.streams.cache import cached_stream
from driftlab.streams.generators.registry import RECIPES, parse_recipe
from driftlab.streams.generators.writing import LABEL, write_stream
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.outliers import report_outliers
from driftlab.streams.readers.files import examine_file, read_file
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.sources.catalogue import Edition, catalogue
from driftlab.streams.sources.retrieval import DataSources, retrieve
from driftlab.streams.stream import Stream

STANDARD_STREAM = "-"


def prepare_data_set(name: str, search: DataSources, folder: Path) -> Stream:
    path, edition = retrieve(catalogue()[name], search)
    return read_file(path, folder, columns=edition.described_columns())


def is_catalogued(name: str) -> bool:
    """The papers' data sets come before a file of the same name, which is then ./spam."""
    return name in catalogue() and (catalogue()[name].in_papers or not Path(name).exists())


def located(name: str, folder: Path) -> tuple[Path | None, Edition | None]:
    """The file, or None for standard input. A recipe's file is written in `folder`."""
    if is_catalogued(name):
        return retrieve(catalogue()[name], DataSources.from_environment())
    if is_recipe(name):
        write_stream(parse_recipe(name), folder / "generated.arff")
        return folder / "generated.arff", None
    if name != STANDARD_STREAM and not (name and Path(name).exists()):
        known = ", ".join([*catalogue(), *RECIPES])
        raise UserError(f"{name!r} is neither a file nor one of: {known}")
    return None if name == STANDARD_STREAM else Path(name), None


@contextmanager
def opened_stream(
    name: str,
    target: str | None = None,
    warmup: int = 0,
    fitted: FittedSchema | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Iterator[Stream]:
    """The stream, prepared in a temporary folder unless the cache has it."""
    with TemporaryDirectory(prefix="driftlab-") as folder:
        stream = _prepared(name, Path(folder), target, fitted, options)
        check_warmup(name, stream, warmup)
        stream.release()
        yield stream


@contextmanager
def opened_data(
    stream: Any, target: Any, warmup: int, fitted: FittedSchema | None, options: ReadOptions
) -> Iterator[Stream]:
    """Like `opened_stream`, also for a DataFrame or a pair (X, y)."""
    if isinstance(stream, str | os.PathLike):
        target = None if target is None else str(target)
        with opened_stream(os.fspath(stream), target, warmup, fitted, options) as opened:
            yield opened
        return
    from driftlab.streams.readers.frames import read_frame, read_pair  # pandas is slow to load

    if not isinstance(stream, tuple):
        opened = read_frame(stream, target, fitted, options)
    elif len(stream) == 2 and target is None:
        opened = read_pair(stream[0], stream[1], fitted, options)
    else:
        raise UserError("a tuple is (X, y), and needs no target")
    report_outliers(opened)
    check_warmup("the table", opened, warmup)
    yield opened


def _prepared(
    name: str, folder: Path, target: str | None, fitted: FittedSchema | None, options: ReadOptions
) -> Stream:
    as_it_is = (target, fitted, options) == (None, None, DEFAULT_OPTIONS)
    recipe = parse_recipe(name) if is_recipe(name) else None
    if recipe and as_it_is:
        stream = recipe.prepare(folder, lasting=False)
        names = tuple(feature.name for feature in stream.schema.features)
        return replace(stream, layout=ColumnLayout.plain(len(names), names, LABEL))
    path, edition = located(name, folder)
    if path and edition and as_it_is and (kept := cached_stream(name, path, edition)):
        return kept
    columns = edition.described_columns() if edition else None
    stream, _ = examine_file(path, folder, target, columns, fitted, options)
    if not edition:
        report_outliers(stream)
    return replace(stream, changes=tuple(recipe.true_changes())) if recipe else stream


def is_recipe(name: str) -> bool:
    # Unlike Path's, this `exists` bears a name that is too long for a file.
    return name.split(",")[0] in RECIPES and not os.path.exists(name)  # noqa: PTH110


def check_warmup(name: str, stream: Stream, warmup: int) -> None:
    if stream.labels[warmup:].max(initial=NO_LABEL) == NO_LABEL < stream.labels.max():
        raise UserError(
            f"{name}: a warm-up of {warmup} leaves none of the {len(stream)} rows to score"
        )
