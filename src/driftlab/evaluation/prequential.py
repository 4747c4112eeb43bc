"""The one test-then-train loop that every learner goes through."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from time import perf_counter, thread_time

import numpy as np
from threadpoolctl import ThreadpoolController

from driftlab._utils.arrays import NO_LABEL, Columns, Floats, Ints, Labels
from driftlab.learners.base import Learner, Output
from driftlab.model.pending import PendingLabels
from driftlab.streams.stream import Stream

_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Outcome:
    predictions: Labels
    seconds: float  # of the compiled learner alone: CPU time, or wall time if it has threads
    tables: dict[str, Columns]  # the learner's events and snapshots
    alarms: Ints  # for each, how many rows had been predicted by then
    probabilities: Floats | None
    backlog: PendingLabels


def run_prequential(
    learner: Learner,
    stream: Stream,
    *,
    delay: int = 0,
    backlog: PendingLabels | None = None,
    probabilities: bool = False,
    snapshots: Collection[int] = (),
    record_events: bool = True,
    progress: Callable[[int], object] | None = None,
) -> Outcome:
    """Predict every row, and learn each after `delay` further rows have been predicted.

    With a `backlog` the stream is one part of a longer one. The backlog's rows come first, and the
    last `delay` rows are left unlearned for the next part.
    A snapshot is taken after each of the given numbers of rows has been learned.
    """
    width, classes = stream.features.shape[1], len(learner.schema.classes)
    before = backlog or PendingLabels.empty(width)
    carried = len(before.labels)
    rows = carried + len(stream)
    predictions = np.empty(rows, np.int32)
    odds = np.zeros((rows if probabilities and learner.has_probabilities else 0, classes))
    alarms = [np.zeros(0, np.int64)]
    pieces: dict[str, list[Columns]] = defaultdict(list)

    def features(start: int, stop: int) -> Floats:
        return _joined(before.rows, stream.features, start, stop)

    def keep(response: Output, start: int) -> None:
        tested = slice(start, start + len(response.predictions))
        predictions[tested] = response.predictions
        if response.probabilities is not None:
            odds[tested] = response.probabilities

    learner.prepare(rows)
    if record_events:
        learner.listener = lambda name, table: pieces[name].append(table)
    waiting = min(delay, rows)
    paired = rows - waiting  # later rows are learned with nothing left to predict
    end = paired if backlog else rows
    block = min(max(_BLOCK_CELLS // width, 1), learner.block_size)
    cuts = {*range(0, end, block), paired, end, *(row for row in snapshots if row <= end)}
    seconds, clock = 0.0, thread_time if learner.threads == 1 else perf_counter
    with _thread_pools(len(sys.modules)).limit(limits=1):
        unlabelled = np.full(waiting, NO_LABEL)
        keep(learner.test_then_train(features(0, waiting), unlabelled, None, probabilities), 0)
        for start, stop in pairwise(sorted(cuts)):
            ahead = features(start + delay, stop + delay) if delay and start < paired else None
            learned = features(start, stop), _joined(before.labels, stream.labels, start, stop)
            began = clock()
            response = learner.test_then_train(*learned, ahead, probabilities)
            seconds += clock() - began
            if start < paired:
                keep(response, start + delay)
            alarms.append(np.flatnonzero(response.alarms) + start + 1 + delay - carried)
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
    left = features(end, rows), _joined(before.labels, stream.labels, end, rows)
    return Outcome(
        predictions[carried:],
        seconds,
        tables,
        np.concatenate(alarms).clip(0, len(stream)),
        odds[carried:] if probabilities and learner.has_probabilities else None,
        PendingLabels(before.seen + len(stream), *left),
    )


@lru_cache(maxsize=1)
def _thread_pools(_modules: int) -> ThreadpoolController:
    """Finding them takes as long as a short run. Only an import can add one."""
    return ThreadpoolController()


def _joined(first: np.ndarray, second: np.ndarray, start: int, stop: int) -> np.ndarray:
    """A part of the two in a row. It is a copy, so a mapped file is not read on the clock."""
    later = slice(max(start - len(first), 0), max(stop - len(first), 0))
    return np.concatenate([first[start:stop], second[later]])
