"""The one test-then-train loop that every learner goes through."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise
from time import thread_time

import numpy as np
from threadpoolctl import threadpool_limits

from driftlab.arrays import Labels, Table
from driftlab.learners.base import Learner
from driftlab.streams.stream import Stream

_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Outcome:
    predictions: Labels
    seconds: float  # CPU time of the learner alone, on one thread, after compilation
    tables: dict[str, Table]  # the learner's events and snapshots


def run_prequential(
    learner: Learner,
    stream: Stream,
    *,
    delay: int = 0,
    snapshots: Collection[int] = (),
    record_events: bool = True,
    progress: Callable[[int], object] | None = None,
) -> Outcome:
    """Predict every row, and learn each after `delay` further rows have been predicted.

    A snapshot is taken after each of the given numbers of rows has been learned.
    """
    rows, features = len(stream), stream.features
    predictions = np.empty(rows, np.int32)
    pieces: dict[str, list[Table]] = defaultdict(list)
    learner.compile()
    if record_events:
        learner.listener = lambda name, table: pieces[name].append(table)

    waiting = min(delay, rows)
    paired = rows - waiting  # later rows are learned with nothing left to predict
    block = min(max(_BLOCK_CELLS // features.shape[1], 1), learner.rows_at_once)
    cuts = {*range(0, rows, block), paired, rows, *(row for row in snapshots if row <= rows)}
    seconds = 0.0
    with threadpool_limits(1):
        predictions[:waiting] = learner.predict(features[:waiting])
        for start, stop in pairwise(sorted(cuts)):
            tested = slice(start + delay, stop + delay)
            # Copied, so that reading a mapped file is not on the learner's clock.
            ahead = features[tested].copy() if delay and start < paired else None
            learned = features[start:stop].copy()
            began = thread_time()
            predicted = learner.run(learned, stream.labels[start:stop], ahead)
            seconds += thread_time() - began
            if start < paired:
                predictions[tested] = predicted
            if stop in snapshots:
                for name, table in learner.snapshot().items():
                    length = len(next(iter(table.values())))
                    pieces[name].append({"row": np.full(length, stop), **table})
            stream.release()
            if progress:
                progress(stop - start)
    learner.listener = None
    tables = {
        name: {column: np.concatenate([piece[column] for piece in parts]) for column in parts[0]}
        for name, parts in pieces.items()
    }
    return Outcome(predictions, seconds, tables)
