"""Tables in memory, read as a file of the same cells would be."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from driftlab._utils.arrays import LARGEST, NO_LABEL, Floats, Labels
from driftlab._utils.errors import UserError
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.readers.columns import Cells, Column, index_values
from driftlab.streams.readers.conversion import convert, with_fitted_gaps
from driftlab.streams.readers.guessing import DATES, guess_column, mark_row_numbers
from driftlab.streams.readers.notation import GAP, Notation
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions
from driftlab.streams.readers.tables import CellBlock, RawTable, Wanted
from driftlab.streams.readers.text import SAMPLE_LINES
from driftlab.streams.spelling import as_text, other_spellings, typed
from driftlab.streams.stream import Originals, Stream

_BLOCK_CELLS = 1_000_000


class CellTypeError(UserError, TypeError):
    """scikit-learn expects a TypeError here."""


def encode_rows(
    data: Any,
    target: Any = None,
    fitted: FittedSchema | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    classes: Any = None,
    keep_counters: bool = False,
    needs_keys: bool = False,
) -> Stream:
    """Encode a user's rows, whatever holds them. `classes` declares labels in advance.

    `data` is a table with its labels in the column `target`, or else in the last. Or it is a pair
    (X, y), matched by position, in which y may be None for a `fitted` model.
    """
    declared = [] if classes is None else np.asarray(classes, object).tolist()
    if not isinstance(data, tuple):
        name = None if target is None else str(target).strip()
        return _encode(_as_frame(data), None, name, fitted, options, declared, keep_counters)
    if len(data) != 2 or target is not None:
        raise UserError("a tuple is (X, y), and needs no target")
    if data[1] is None and not fitted:
        raise UserError("y is None, and only a trained model can do without labels")
    adds_something = options != DEFAULT_OPTIONS or (fitted and {*declared} - {*fitted.labels})
    if (
        fitted
        and not (adds_something or needs_keys)
        and (stream := _encode_numbers(data[0], data[1], fitted))
    ):
        return stream
    frame = _as_frame(data[0])
    labels = pd.DataFrame(index=frame.index) if data[1] is None else _as_labels(data[1])
    if len(labels) != len(frame) or labels.shape[1] > 1:
        raise UserError(f"X has {len(frame):,} rows, so y needs as many labels, not {labels.shape}")
    if fitted and not (_is_named(frame) and fitted.layout.names):
        fitted = replace(fitted, layout=_with_label_last(fitted.layout, frame.shape[1]))
    return _encode(frame, labels, None, fitted, options, declared, keep_counters)


def _encode_numbers(X: Any, y: Any, fitted: FittedSchema) -> Stream | None:
    """A shortcut for small batches: numbers without gaps and known labels need no conversion."""
    schema, layout = fitted.schema, fitted.layout
    has_our_names = isinstance(X, pd.DataFrame) and tuple(X.columns) == layout.names
    needs_reading = any(schema.value_counts) or layout.missing or layout.undecided or layout.unused
    if needs_reading or not (has_our_names or type(X) is np.ndarray):
        return None
    indices = {label: at for at, label in enumerate(fitted.labels)}
    with suppress(TypeError, ValueError, KeyError):  # the long way names the fault
        rows = np.asarray(X)
        fits = rows.shape == (len(rows if y is None else y), len(schema.features))
        if fits and rows.dtype.kind in "iuf" and float(abs(rows).max()) <= LARGEST:
            labels = [NO_LABEL] * len(rows) if y is None else [indices[label] for label in y]
            stream = Stream.of(schema, rows, np.array(labels))
            return replace(stream, originals=Originals((), (), fitted.labels))
    return None


def _with_label_last(layout: ColumnLayout, width: int) -> ColumnLayout:
    """For an X without names, which has either the model's features or all the first columns."""
    if width == len(layout.positions):
        positions = tuple(range(width))
    elif width == layout.width - 1:
        positions = tuple(at - (at > layout.label_position) for at in layout.positions)
    else:
        raise UserError(f"X has {width} features, not {len(layout.positions)}")
    return replace(
        layout, names=None, target=None, positions=positions, label_position=width, width=width + 1
    )


def _as_frame(table: Any) -> pd.DataFrame:
    if hasattr(table, "to_pandas"):  # polars and Arrow
        table = table.to_pandas()
    if hasattr(table, "toarray"):  # SciPy's sparse matrices
        table = table.toarray()
    if isinstance(table, pd.DataFrame | dict):
        return pd.DataFrame(table)
    if hasattr(table, "__array__"):
        table = np.asarray(table)
    if not (isinstance(table, list | tuple | np.ndarray) and len(table)):
        raise UserError(f"expected a file, a DataFrame or (X, y), not this {type(table).__name__}")
    if not isinstance(table[0], dict | np.void) and np.ndim(table[0]) != 1:
        raise UserError("X must have two dimensions, with a row for each label")
    return pd.DataFrame(table).infer_objects()


def _as_labels(labels: Any) -> pd.DataFrame:
    """One column, with an empty name unless it has a real one."""
    if hasattr(labels, "to_pandas"):
        labels = labels.to_pandas()
    if hasattr(labels, "__array__") and not hasattr(labels, "ndim"):
        labels = np.asarray(labels)
    if not types.is_list_like(labels):
        raise UserError(f"y must hold a label for each row, and is {labels!r}")
    frame = pd.DataFrame(labels) if getattr(labels, "ndim", 1) > 1 else pd.Series(labels).to_frame()
    if frame.isin([np.inf, -np.inf]).any(axis=None):
        raise UserError("y holds infinity, which is no label")
    return frame.rename(columns=lambda name: name if isinstance(name, str) else "")


def _is_named(frame: pd.DataFrame) -> bool:
    return list(frame.columns) != list(range(frame.shape[1]))


def _encode(
    frame: pd.DataFrame,
    labels: pd.DataFrame | None,
    target: str | None,
    fitted: FittedSchema | None,
    options: ReadOptions,
    declared: list[Any],
    keep_counters: bool,
) -> Stream:
    series = [column for part in (frame, labels) if part is not None for _, column in part.items()]
    if not frame.shape[1]:
        raise UserError("the table has no columns")
    options = with_fitted_gaps(options, fitted)
    columns = [describe_column(each, Notation(options.missing)) for each in series]
    samples = (_texts(each.iloc[:SAMPLE_LINES]) for each in series[: frame.shape[1] - 1])
    mark_row_numbers(columns, samples)
    if declared:
        columns[-1].values = index_values(map(as_text, declared))
    given = None if labels is None else frame.shape[1]
    table = RawTable(columns, partial(_blocks, series), "row", _is_named(frame), given)
    table.declared = keep_counters or not table.named  # a bare array
    parts: list[tuple[Floats, Labels]] = []
    converted = convert(table, target, fitted, lambda *part: parts.append(part), options)
    schema, _, positions, label_at, *_ = converted
    known = fitted.labels if fitted else ()
    originals = Originals(
        tuple(series[at].name for at in positions),
        tuple(
            _originals(series[at], feature.values or ())
            for at, feature in zip(positions, schema.features, strict=False)
        ),
        known
        if label_at is None
        else _originals(series[label_at], schema.classes, known, declared),
    )
    features, classes = map(np.concatenate, zip(*parts, strict=True))
    return replace(converted.describe(Stream.of(schema, features, classes)), originals=originals)


def describe_column(series: pd.Series, notation: Notation) -> Column:
    name = str(series.name).strip()
    if types.is_bool_dtype(series) or isinstance(series.dtype, pd.CategoricalDtype):
        return Column(name, "nominal", notation)
    if _holds_numbers(series):
        return Column(name, "numeric", notation)
    if series.dtype.kind == "M":
        return Column(name, "left out", notation, remark=DATES, zoned=series.dt.tz is not None)
    if types.is_string_dtype(series.dtype):
        return guess_column(name, _texts(series.iloc[:SAMPLE_LINES]), notation)
    return Column(name, "left out", notation, remark=f"has the type {series.dtype}")


def _holds_numbers(series: pd.Series) -> bool:
    return types.is_any_real_numeric_dtype(series.dtype) or series.dtype.kind == "m"


def _blocks(series: list[pd.Series], wanted: Wanted) -> Iterator[CellBlock]:
    rows, size = len(series[0]), max(_BLOCK_CELLS // len(series), 1000)
    for start in range(0, rows, size):
        cells = {at: _cells(series[at].iloc[start : start + size], c) for at, c in wanted.items()}
        yield CellBlock(range(start + 1, min(start + size, rows) + 1), cells)


def _cells(series: pd.Series, column: Column) -> Cells:
    if column.kind == "numeric" and (_holds_numbers(series) or types.is_bool_dtype(series)):
        series = series.dt.total_seconds() if series.dtype.kind == "m" else series
        return series.to_numpy(np.float64, na_value=np.nan)
    if column.kind == "left out" and series.dtype.kind == "M":
        return (series.dt.tz_convert(None) if column.zoned else series).to_numpy()
    return _texts(series)


def _texts(series: pd.Series) -> list[str]:
    try:
        codes, values = series.factorize()
    except TypeError as error:
        raise CellTypeError(
            f"column {series.name!r} has a list or the like in a cell; each cell of the argument "
            "must be a string or a number"
        ) from error
    return np.array([*map(as_text, values), ""], object)[codes].tolist()


def _originals(
    series: pd.Series,
    names: tuple[str, ...],
    known: tuple[Any, ...] = (),
    declared: Sequence[Any] = (),
) -> tuple[Any, ...]:
    """A name that this table lacks is its `known` object, in this table's type."""
    present = [*declared, *series.dropna().drop_duplicates().tolist()] if names else []
    by_name, originals = {as_text(value): value for value in present}, []
    has_no_words = bool(present) and not any(isinstance(value, str) for value in present)
    for name, before in zip(names, (*known, *names[len(known) :]), strict=True):
        before = typed([before])[0] if has_no_words and isinstance(before, str) else before
        same = (by_name[each] for each in (name, *other_spellings(name)) if each in by_name)
        # A model may sort a column's values, which it could not do with text among numbers.
        originals.append(next(same, np.nan if name == GAP and has_no_words else before))
    return tuple(originals)
