"""Scores of predictions against labels. A row without a prediction counts as wrong."""

import math

import numpy as np

from driftlab.arrays import NO_LABEL, Ints, Labels
from driftlab.streams.stream import Stream

METRICS = ("accuracy", "precision", "recall", "f1", "kappa", "kappa_t")

_BLOCK_ROWS = 100_000


def previous_labels(labels: Labels, delay: int = 0) -> Labels:
    """The latest label that is known when each row is predicted."""
    late = np.full(len(labels), NO_LABEL, np.int32)
    late[delay + 1 :] = labels[: max(len(labels) - delay - 1, 0)]
    gaps = np.flatnonzero(late == NO_LABEL)
    # A gap takes the value before its run of gaps. Row 0 is always a gap, and stays one.
    starts = np.diff(gaps, prepend=-2) > 1
    late[gaps] = late[np.maximum(gaps[starts] - 1, 0)][np.cumsum(starts) - 1]
    return late


def score(labels: Labels, predictions: Labels, previous: Labels) -> dict[str, float]:
    """`scored` and METRICS over the rows that have a label. NaN stands for undefined.

    Precision and recall are macro averages over the classes that occur or are predicted, and
    F1 is their harmonic mean, as in SyncStream's Table 1. `previous` is the reference of kappa_t.
    """
    classes = int(max(labels.max(initial=0), predictions.max(initial=0))) + 1
    return _scores(_counts(labels, predictions, previous, classes))


def score_stream(stream: Stream, predictions: Labels, warmup: int, delay: int) -> dict[str, float]:
    """`score` from row `warmup` on, in constant memory, with `rows` and `no_change_accuracy`."""
    counts, latest = np.zeros((4, len(stream.schema.classes)), np.int64), NO_LABEL
    for start in range(0, len(stream), _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, len(stream))
        arriving = stream.labels[max(start - delay - 1, 0) : max(stop - delay - 1, 0)]
        previous = previous_labels(np.r_[latest, arriving, NO_LABEL].astype(np.int32))[2:]
        previous = np.pad(previous, (stop - start - len(previous), 0), constant_values=NO_LABEL)
        latest, span = previous[-1], slice(max(start, warmup), stop)
        previous = previous[span.start - start :]
        counts += _counts(stream.labels[span], predictions[span], previous, counts.shape[1])
        stream.release()
    no_change = float(counts[3].sum() / counts[0].sum())
    return {"rows": len(stream), **_scores(counts), "no_change_accuracy": no_change}


def _counts(labels: Labels, predictions: Labels, previous: Labels, classes: int) -> Ints:
    """For each class: its rows, its predictions, the right ones, and the previous label's."""
    known = labels != NO_LABEL
    groups = (labels, predictions[known], labels[labels == predictions], labels[labels == previous])
    return np.array([np.bincount(group + 1, minlength=classes + 1)[1:] for group in groups])


def _scores(counts: Ints) -> dict[str, float]:
    actual, claimed, right, repeated = counts
    scored = int(actual.sum())
    if not scored:
        return {"scored": 0} | dict.fromkeys(METRICS, math.nan)
    present = actual + claimed > 0
    accuracy = int(right.sum()) / scored
    precision = float((right / np.maximum(claimed, 1))[present].mean())
    recall = float((right / np.maximum(actual, 1))[present].mean())
    return {
        "scored": scored,
        "accuracy": accuracy,
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if accuracy else 0.0,
        "kappa": _gain(accuracy, int(actual @ claimed) / scored**2),
        "kappa_t": _gain(accuracy, int(repeated.sum()) / scored),
    }


def _gain(accuracy: float, reference: float) -> float:
    return (accuracy - reference) / (1 - reference) if reference < 1 else math.nan
