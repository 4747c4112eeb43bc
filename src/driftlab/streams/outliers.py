"""Warning of outliers so extreme that they distort a learner's ranges and standard deviations."""

import numpy as np

from driftlab._utils.errors import warn
from driftlab.streams.stream import Stream

_SAMPLE_ROWS = 1000
_MIN_DISTINCT = 10  # distinct values that a feature needs to have a usual range
_OUTLIER_FACTOR = 30  # an outlier lies this many times the usual range beyond that range
_BLOCK_CELLS = 500_000


def report_outliers(stream: Stream) -> None:
    """Warn if a feature's minimum or maximum is isolated far outside its usual range.

    A long tail should not count. So an extreme is isolated only if no value lies between an eighth
    and a half of the distance from the usual range to that extreme.
    """
    sample = np.vstack([_read_rows(stream, span) for span in _sample_slices(stream)])
    suspects = []
    for j, feature in enumerate(stream.schema.features):
        distinct = np.unique(sample[:, j])
        if feature.values or not feature.bounds or len(distinct) < _MIN_DISTINCT:
            continue
        low, high = distinct[len(distinct) // 10], distinct[-1 - len(distinct) // 10]
        for edge, extreme in zip((low, high), feature.bounds, strict=True):
            if abs(extreme - edge) > _OUTLIER_FACTOR * (high - low):
                suspects.append((j, edge, extreme))
    if not suspects:
        return
    columns, edges, extremes = map(np.array, zip(*suspects, strict=True))
    isolated, rows = np.ones(len(suspects), bool), np.full(len(suspects), len(stream))
    block_rows = _BLOCK_CELLS // stream.features.shape[1]
    for start in range(0, len(stream), block_rows):
        values = _read_rows(stream, slice(start, start + block_rows))[:, columns]
        relative_distance = (values - edges) / (extremes - edges)
        isolated &= ~((relative_distance > 1 / 8) & (relative_distance < 1 / 2)).any(axis=0)
        hits = values == extremes
        rows = np.where(hits.any(axis=0), np.minimum(rows, start + hits.argmax(axis=0)), rows)
    if isolated.any():
        first, others = isolated.argmax(), len(set(columns[isolated])) - 1
        value = f"{extremes[first]:.15g}"
        warn(
            f"column {stream.schema.features[columns[first]].name!r} has the outlier {value} in "
            f"row {rows[first] + 1:,}{f' (further columns with one: {others})' * bool(others)}, "
            "which can ruin a baseline such as hat for good, though not syncstream, knn or "
            f"mixture; if it marks a gap, say --missing={value}"
        )


def _sample_slices(stream: Stream) -> list[slice]:
    size = min(_SAMPLE_ROWS, 20 * _BLOCK_CELLS // stream.features.shape[1]) // 10
    starts = range(0, len(stream), max(size, len(stream) // 10))
    return [slice(start, start + size) for start in starts]


def _read_rows(stream: Stream, span: slice) -> np.ndarray:
    rows = stream.features[span].copy()
    stream.release()
    return rows
