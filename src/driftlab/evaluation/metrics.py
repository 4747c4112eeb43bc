"""Scores of predictions against labels. A row without a prediction counts as wrong."""

import math

import numpy as np

from driftlab.arrays import NO_LABEL, Ints, Labels

METRICS = ("accuracy", "precision", "recall", "f1", "kappa", "kappa_t")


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
    known = labels != NO_LABEL
    labels, predictions = labels[known], predictions[known]
    scored = len(labels)
    if not scored:
        return {"scored": 0} | dict.fromkeys(METRICS, math.nan)
    classes = int(max(labels.max(), predictions.max())) + 1
    actual, claimed = _tally(labels, classes), _tally(predictions, classes)
    right = _tally(labels[labels == predictions], classes)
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
        "kappa_t": _gain(accuracy, float((previous[known] == labels).mean())),
    }


def _tally(labels: Labels, classes: int) -> Ints:
    counts = np.zeros(classes + 1, np.int64)  # NO_LABEL indexes the last
    np.add.at(counts, labels, 1)
    return counts[:classes]


def _gain(accuracy: float, reference: float) -> float:
    return (accuracy - reference) / (1 - reference) if reference < 1 else math.nan
