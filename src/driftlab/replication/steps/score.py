"""driftlab step score"""

import csv
import logging
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.errors import UserError
from driftlab._utils.options import Json, Location
from driftlab.evaluation.detection import detection_scores
from driftlab.evaluation.metrics import METRICS, POSITIVE_METRICS, count, score, score_counts
from driftlab.evaluation.result import Result
from driftlab.replication.steps.digests import Digest, save_digests

COLUMNS = ("stream", "method", "scope", "first_row", "last_row", "metric", "value")

# The paper scores the MOA learners from row 1, PASC from 51 and SyncStream from 101. We compare
# methods from row 501.
FIRST_ROWS = (1, 51, 101, 501)
WINDOWS = 50  # along the stream, from the last of FIRST_ROWS on

log = logging.getLogger(__name__)


def main(runs: list[Path], out: Location, hashes: Location, codes: Json) -> None:
    """Turn runs, and folders of runs, into a long table of metrics, and hash their predictions.

    Each run must have been made by code with one of these hashes.
    """
    paths = [
        file for run in runs for file in (sorted(run.glob("*.npz")) if run.is_dir() else [run])
    ]
    digests = []
    with atomic.replacing(out) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for path in paths:
            run = Result.load(path)
            if run.code not in codes:
                raise UserError(f"{path} was made by other code; delete it to redo it")
            digests.append(Digest.of(run))
            if run.was_run:
                writer.writerows((run.stream, run.method, *row) for row in _metrics(run))
    save_digests(digests, hashes)
    log.info("scored %d runs", len(paths))


def _metrics(run: Result) -> Iterator[tuple[str, int, int, str, float | None]]:
    rows = len(run.labels)
    yield "total", 1, rows, "seconds", run.seconds
    yield from (("total", 1, rows, name, v[0]) for name, v in run.tables.get("scores", {}).items())
    if run.times is not None and run.positive is not None:
        whole = score(run)
        yield from (("total", 1, rows, name, whole[name]) for name in POSITIVE_METRICS)
    if scores_alarms := run.protocol.tolerance is not None:
        yield from (("total", 1, rows, *each) for each in detection_scores(run).items())
    yield from _commonest_class(run)
    yield from _concept_counts(run)
    yield from _strategy_metrics(run)
    *starts, last = (min(first - 1, rows) for first in FIRST_ROWS)
    # Such runs are many, and need only totals.
    windows = 1 if "truth" in run.tables or scores_alarms else WINDOWS
    edges = np.unique(np.linspace(last, rows, windows + 1).round().astype(int)).tolist()
    counts = count(run, [*starts, *edges])
    spans = [("total", first, rows, counts[at:].sum(axis=0)) for at, first in enumerate(FIRST_ROWS)]
    if windows > 1:
        each = zip(pairwise(edges), counts[len(starts) :], strict=True)
        spans += [("window", start + 1, stop, own) for (start, stop), own in each]
    for scope, first, stop, own in spans:
        scores = score_counts(own)
        yield from ((scope, first, stop, name, scores[name]) for name in ("scored", *METRICS))


def _commonest_class(run: Result) -> Iterator[tuple[str, int, int, str, float]]:
    """Table 1 gives PASC's precision, recall and F1 for one class."""
    first, rows = FIRST_ROWS[1], len(run.labels)
    labels, predictions = run.labels[first - 1 :], run.predictions[first - 1 :]
    if run.learner == "pasc" and (known := labels >= 0).any():
        commonest = np.bincount(labels[known]).argmax()
        actual, claimed = labels == commonest, known & (predictions == commonest)
        right = (actual & claimed).sum()
        yield "total", first, rows, "commonest_precision", right / max(claimed.sum(), 1)
        yield "total", first, rows, "commonest_recall", right / actual.sum()
        yield "total", first, rows, "commonest_f1", 2 * right / (actual.sum() + claimed.sum())


def _concept_counts(run: Result) -> Iterator[tuple[str, int, int, str, float]]:
    """How many concepts SyncStream stored, and how many of them on an alarm."""
    if run.learner == "syncstream":
        stored = run.tables.get("concepts")
        on_alarm = dict(zip(stored["row"], stored["alarm"], strict=True)) if stored else {}
        yield "total", 1, len(run.labels), "concepts", len(on_alarm)
        yield "total", 1, len(run.labels), "concepts_on_alarm", int(sum(on_alarm.values()))


def _strategy_metrics(run: Result) -> Iterator[tuple[str, int, int, str, float]]:
    """The measures of the cellular-automata paper, for the runs that have them."""
    first, rows = FIRST_ROWS[-1], len(run.labels)
    if "truth" in run.tables:
        right = run.predictions == run.tables["truth"]["label"]
        yield "total", first, rows, "clean_accuracy", float(right[first - 1 :].mean())
    if "fits" in run.tables:
        yield "total", 1, rows, "fits", len(run.tables["fits"]["row"])
    if "fits" in run.tables and "horizon" in run.parameters:
        # Not above: the other paper's jobs should not wait for numba.
        from driftlab.replication.convergence import convergence_time

        rule = (run.parameters["horizon"], run.parameters["tolerance"], len(run.classes))
        fixed = run.parameters["threshold"]
        yield "total", 1, rows, "ct", convergence_time(run.labels, run.predictions, *rule, fixed)
    if run.learner == "ca":
        yield "total", 1, rows, "changes", len(run.tables.get("changes", {}).get("row", ()))
