"""The one test-then-train loop, which every entry calls."""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from time import perf_counter, thread_time

import numpy as np
from threadpoolctl import ThreadpoolController

from driftlab._utils.arrays import NO_LABEL, Columns
from driftlab.evaluation.probability_metrics import probability_scores
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.evaluation.schedule import steps
from driftlab.model.model import Model, PendingLabels
from driftlab.model.relearning import keep
from driftlab.streams.stream import Stream

_BLOCK_CELLS = 500_000


def evaluate(
    model: Model,
    stream: Stream,
    protocol: Protocol,
    progress: Callable[[int], object] = lambda rows: None,
) -> Result:
    """Predict each row, and train the model on it when its label arrives.

    The stream goes on from the model's pending rows, and may leave others pending.
    """
    learner = model.prepare(stream)
    features = stream.features[: protocol.max_rows]
    labels = np.array(stream.labels[: protocol.max_rows])  # the result outlives the mapped file
    stream.release()
    before = model.pending or PendingLabels(0, features[:0], labels[:0])
    training, carried = protocol.training_labels(labels, before.seen), len(before.labels)
    rows, learned = carried + len(labels), 0
    predictions = np.empty(rows, np.int32)
    voting = protocol.probabilities and learner.has_probabilities
    probabilities = np.zeros((rows * voting, len(learner.schema.classes)))
    pieces: dict[str, list[Columns]] = defaultdict(list, alarms=[{"row": np.zeros(0, np.int64)}])

    learner.prepare(rows)
    learner.listener = (lambda name, table: pieces[name].append(table)) if protocol.events else None
    size = min(max(_BLOCK_CELLS // features.shape[1], 1), learner.block_size)
    seconds, clock = 0.0, thread_time if learner.threads == 1 else perf_counter
    with _thread_pools(len(sys.modules)).limit(limits=1):
        # An external model has no place to keep pending rows, so it learns them at the end.
        for test, train in steps(protocol, rows, size, finish=model.spec.is_external):
            x = _take(before.rows, features, train or test)
            y = _take(before.labels, training, train) if train else np.full(len(x), NO_LABEL)
            queries = (
                _take(before.rows, features, test) if train and test and test != train else None
            )
            began = clock()
            output = learner.test_then_train(x, y, queries, voting)
            seconds += clock() - began
            if test:
                predictions[test] = output.predictions
                if output.probabilities is not None:
                    probabilities[test] = output.probabilities
                progress(len(x))
            predicted = np.flatnonzero(output.alarms) + (test.start + 1 if test else rows)
            pieces["alarms"].append({"row": (predicted - carried).clip(0, len(labels))})
            if train and (learned := train.stop) in protocol.snapshots:
                for name, table in learner.snapshot().items():
                    length = len(next(iter(table.values())))
                    pieces[name].append({"row": np.full(length, learned), **table})
            stream.release()
    learner.listener = None

    assert model.fitted
    rest = slice(learned, rows)
    left = _take(before.rows, features, rest), _take(before.labels, training, rest)
    model.pending = PendingLabels(before.seen + len(labels), *left)
    model.fitted = replace(model.fitted, latest=features[-1].copy())
    model.fitted, model.kept = keep(model.fitted, model.kept, features, training)

    tables = {
        name: {column: np.concatenate([piece[column] for piece in parts]) for column in parts[0]}
        for name, parts in pieces.items()
        if name != "alarms" or learner.reports_alarms
    }
    kept = probabilities[carried:] if voting and learner.has_probabilities else None
    if kept is not None:  # scored here, because a run's file has no room for them
        tables["scores"] = probability_scores(labels[protocol.warmup :], kept[protocol.warmup :])
    classes = list(learner.schema.classes)
    result = Result(protocol, classes, seconds, labels, predictions[carried:], tables, kept)
    return replace(result, rows_before=before.seen).with_notices(learner.diagnostics())


@lru_cache(maxsize=1)
def _thread_pools(_modules: int) -> ThreadpoolController:
    """Finding the pools takes as long as a short run. Only an import can add one."""
    return ThreadpoolController()


def _take(pending: np.ndarray, new: np.ndarray, rows: slice | None) -> np.ndarray:
    """Rows of the two arrays joined. It is a copy, so a mapped file is not read on the clock."""
    assert rows
    later = slice(max(rows.start - len(pending), 0), max(rows.stop - len(pending), 0))
    return np.concatenate([pending[rows], new[later]])
