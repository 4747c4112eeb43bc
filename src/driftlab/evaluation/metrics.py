"""Scores of predictions against labels. A row without a prediction counts as wrong."""

import math
from collections.abc import Sequence

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints, Labels

METRICS = ("accuracy", "precision", "recall", "f1", "kappa", "kappa_t")


def score(labels: Labels, predictions: Labels, previous: Labels) -> dict[str, float]:
    """`scored` and METRICS over the rows that have a label. NaN stands for undefined.

    Precision and recall are macro averages over the classes that occur or are predicted, and
    F1 is their harmonic mean, as in SyncStream's Table 1. `previous` is the reference of kappa_t.
    """
    classes = int(max(labels.max(initial=0), predictions.max(initial=0))) + 1
    return scores_of_counts(_counts(labels, predictions, previous, classes))


def scores_from(
    starts: Sequence[int], labels: Labels, predictions: Labels, previous: Labels
) -> list[dict[str, float]]:
    """Like `score` on the rows from each start on. The long tail is counted only once."""
    classes = int(max(labels.max(initial=0), predictions.max(initial=0))) + 1
    whole = _counts(labels, predictions, previous, classes)
    heads = (_counts(labels[:n], predictions[:n], previous[:n], classes) for n in starts)
    return [scores_of_counts(whole - head) for head in heads]


def _counts(labels: Labels, predictions: Labels, previous: Labels, classes: int) -> Ints:
    """For each class: its rows, its predictions, the right ones, and the previous label's."""
    known = labels != NO_LABEL
    groups = (labels, predictions[known], labels[labels == predictions], labels[labels == previous])
    return np.array([np.bincount(group + 1, minlength=classes + 1)[1:] for group in groups])


def scores_of_counts(counts: Ints) -> dict[str, float]:
    """From the rows of `_counts`."""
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
        "kappa": gain(accuracy, int(actual @ claimed) / scored**2),
        "kappa_t": gain(accuracy, int(repeated.sum()) / scored),
    }


def gain(accuracy: float, reference: float) -> float:
    """The share of the reference's errors that is avoided, as in every kind of kappa."""
    return (accuracy - reference) / (1 - reference) if reference < 1 else math.nan
