"""The order of predictions and labels. No other module knows when a label arrives.

The learner follows `steps`, and the two baselines of kappa follow `arrivals`.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Labels
from driftlab.evaluation.protocol import Protocol

_BLOCK_ROWS = 100_000


def steps(
    protocol: Protocol, rows: int, size: int, finish: bool
) -> Iterator[tuple[slice | None, slice | None]]:
    """Up to `size` rows to test and as many to train on, to be taken in turns.

    Unless it is told to `finish`, the labels that are due after the last row stay pending.
    """
    delay = min(protocol.delay, rows)
    paired = rows - delay  # later rows are learned with nothing left to predict
    end = rows if finish else paired
    if delay:
        yield slice(0, delay), None
    cuts = {*range(0, end, size), paired, end, *(row for row in protocol.snapshots if row <= end)}
    for start, stop in pairwise(sorted(cuts)):
        test = slice(start + delay, stop + delay) if start < paired else None
        yield test, slice(start, stop)


def arrivals(
    protocol: Protocol, labels: Labels, rows_before: int
) -> Iterator[tuple[slice, Labels]]:
    """Blocks of rows, each with the label that arrives just before each row is predicted."""
    for start in range(0, len(labels), _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, len(labels))
        first, last = (max(row - protocol.delay - 1, 0) for row in (start, stop))
        arriving = protocol.training_labels(labels[first:last], rows_before + first)
        padding = np.full(stop - start - len(arriving), NO_LABEL, np.int32)
        yield slice(start, stop), np.concatenate([padding, arriving])
