"""Values so far from all others that they ruin a learner's ranges and deviations."""

import numpy as np

from driftlab._utils.errors import warn
from driftlab.streams.stream import Stream

_SAMPLE_ROWS = 1000
_LEAST_DIFFERENT = 10  # values, for a feature to have a usual range
_FAR = 30  # times the usual range
_BLOCK_CELLS = 500_000


def report_outliers(stream: Stream) -> None:
    """A long tail is no outlier, so nothing may lie between an eighth and half of the way to it."""
    sample = np.vstack([_rows(stream, span) for span in _sampled_spans(stream)])
    suspects = []
    for j, feature in enumerate(stream.schema.features):
        different = np.unique(sample[:, j])
        if feature.values or not feature.bounds or len(different) < _LEAST_DIFFERENT:
            continue
        low, high = different[len(different) // 10], different[-1 - len(different) // 10]
        for edge, extreme in zip((low, high), feature.bounds, strict=True):
            if abs(extreme - edge) > _FAR * (high - low):
                suspects.append((j, edge, extreme))
    if not suspects:
        return
    columns, edges, extremes = map(np.array, zip(*suspects, strict=True))
    alone, rows = np.ones(len(suspects), bool), np.full(len(suspects), len(stream))
    size = _BLOCK_CELLS // stream.features.shape[1]
    for start in range(0, len(stream), size):
        values = _rows(stream, slice(start, start + size))[:, columns]
        way = (values - edges) / (extremes - edges)
        alone &= ~((way > 1 / 8) & (way < 1 / 2)).any(axis=0)
        there = values == extremes
        rows = np.where(there.any(axis=0), np.minimum(rows, start + there.argmax(axis=0)), rows)
    if alone.any():
        first, others = alone.argmax(), len(set(columns[alone])) - 1
        value = f"{extremes[first]:.15g}"
        warn(
            f"column {stream.schema.features[columns[first]].name!r} has the outlier {value} in "
            f"row {rows[first] + 1:,}{f' (further columns with one: {others})' * bool(others)}, "
            f"which can ruin a learner for good; if it marks a gap, say --missing={value}, "
            "or else try knn, which forgets it"
        )


def _sampled_spans(stream: Stream) -> list[slice]:
    size = min(_SAMPLE_ROWS, 20 * _BLOCK_CELLS // stream.features.shape[1]) // 10
    starts = range(0, len(stream), max(size, len(stream) // 10))
    return [slice(start, start + size) for start in starts]


def _rows(stream: Stream, span: slice) -> np.ndarray:
    rows = stream.features[span].copy()
    stream.release()
    return rows
