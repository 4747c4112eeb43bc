"""The scores of probabilities."""

import math

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Columns, Flags, Floats, Labels

_MIN_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn


def probability_scores(labels: Labels, probabilities: Floats) -> Columns:
    """A table of one row. The AUC is the mean over the classes, each against the rest."""
    scored = np.flatnonzero(labels != NO_LABEL)
    labels, present = labels[scored], np.unique(labels[scored])
    given = probabilities[scored, labels].clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
    areas = (_auc(probabilities[scored, label], labels == label) for label in present)
    return {
        "log_loss": np.array([-np.log(given).mean() if len(scored) else math.nan]),
        "auc": np.array([sum(areas) / len(present) if len(present) > 1 else math.nan]),
    }


def _auc(probabilities: Floats, positive: Flags) -> float:
    """How often a positive row ranks above a negative one, with ties counting half."""
    positives, negatives = np.sort(probabilities[positive]), np.sort(probabilities[~positive])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean()) / 2 / len(negatives)
