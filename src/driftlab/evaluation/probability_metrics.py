"""The scores of probabilities."""

import math
from dataclasses import replace

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Flags, Floats
from driftlab.evaluation.result import Result

_MIN_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn


def with_probability_scores(result: Result) -> Result:
    """They are stored with a run, whose file has no room for the probabilities themselves.

    The AUC is the mean over the classes, each against the rest.
    """
    if (probabilities := result.probabilities) is None or result.shares is None:
        return result
    warmup = result.protocol.warmup
    scored = warmup + np.flatnonzero(result.labels[warmup:] != NO_LABEL)
    labels, present = result.labels[scored], np.unique(result.labels[scored])
    areas = (_auc(probabilities[scored, label], labels == label) for label in present)
    scores = {
        "log_loss": _log_loss(probabilities[scored, labels]),
        "prior_log_loss": _log_loss(result.shares[scored]),
        "auc": sum(areas) / len(present) if len(present) > 1 else math.nan,
    }
    if (positive := result.positive) is not None:
        given, is_positive = probabilities[scored, positive], labels == positive
        scores["average_precision"] = _average_precision(given, is_positive)
        scores["brier"] = _mean((given - is_positive) ** 2)
    table = {name: np.array([value]) for name, value in scores.items()}
    return replace(result, tables=result.tables | {"scores": table})


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _log_loss(given: Floats) -> float:
    return _mean(-np.log(given.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)))


def _auc(probabilities: Floats, positive: Flags) -> float:
    """How often a positive row ranks above a negative one, with ties counting half."""
    positives, negatives = np.sort(probabilities[positive]), np.sort(probabilities[~positive])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean()) / 2 / len(negatives)


def _average_precision(probabilities: Floats, positive: Flags) -> float:
    """The mean, over the positive rows, of the precision among the rows that rank as high."""
    positives, everything = np.sort(probabilities[positive]), np.sort(probabilities)
    hits = len(positives) - positives.searchsorted(positives)
    return _mean(hits / (len(everything) - everything.searchsorted(positives)))
