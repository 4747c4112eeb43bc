"""All the scores of one run, for `evaluate` and `compare`."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab.evaluation.metrics import gain, scores_of_counts
from driftlab.evaluation.references import reference_blocks
from driftlab.streams.stream import Stream

FURTHER_METRICS = ("kappa_m", "balanced_accuracy", "g_mean")
PROBABILITY_METRICS = ("log_loss", "auc")

_LEAST_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn


@dataclass(frozen=True)
class Scorecard:
    scores: dict[str, float]  # NaN stands for undefined
    confusion: Ints  # actual x predicted, with a last column for no prediction
    majority_accuracy: float  # of the commonest label so far

    @classmethod
    def of(
        cls,
        stream: Stream,
        predictions: Labels,
        warmup: int,
        delay: int,
        taught: Labels | None = None,
    ) -> Self:
        """From row `warmup` on, in constant memory. The references learn only from `taught`."""
        classes = len(stream.schema.classes)
        confusion, repeated = (
            np.zeros((classes, classes + 1), np.int64),
            np.zeros(classes, np.int64),
        )
        by_majority = 0
        taught = stream.labels if taught is None else taught
        for span, previous, commonest in reference_blocks(taught, classes, delay):
            scored = stream.labels[span] != NO_LABEL
            scored[: max(warmup - span.start, 0)] = False
            labels = stream.labels[span][scored]
            np.add.at(confusion, (labels, predictions[span][scored]), 1)
            repeated += np.bincount(labels[labels == previous[scored]], minlength=classes)
            by_majority += int(np.count_nonzero(labels == commonest[scored]))
            stream.release()
        actual, right = confusion.sum(axis=1), confusion.diagonal()
        scores = scores_of_counts(np.array([actual, confusion.sum(axis=0)[:-1], right, repeated]))
        total, recalls = scores["scored"] or math.nan, right[actual > 0] / actual[actual > 0]
        with np.errstate(all="ignore"):
            further = {
                "no_change_accuracy": repeated.sum() / total,
                "kappa_m": gain(scores["accuracy"], by_majority / total),
                "balanced_accuracy": recalls.sum() / len(recalls),
                "g_mean": np.exp(np.log(recalls).sum() / len(recalls)),
            }
        further = {name: float(value) for name, value in further.items()}
        return cls({"rows": len(stream), **scores, **further}, confusion, by_majority / total)

    @property
    def recalls(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.confusion.diagonal() / self.confusion.sum(axis=1)


def probability_scores(labels: Labels, probabilities: Floats) -> dict[str, float]:
    """The AUC is the mean over the classes that occur, each against the rest."""
    scored = np.flatnonzero(labels != NO_LABEL)
    if not len(scored):
        return dict.fromkeys(PROBABILITY_METRICS, math.nan)
    labels = labels[scored]
    given = probabilities[scored, labels].clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    present = np.unique(labels)
    areas = (_area(probabilities[scored, label], labels == label) for label in present)
    auc = sum(areas) / len(present) if len(present) > 1 else math.nan
    return {"log_loss": float(-np.log(given).mean()), "auc": auc}


def _area(odds: Floats, positive: np.ndarray) -> float:
    """How often a positive row has higher odds than a negative one, with ties counting half."""
    positives, negatives = np.sort(odds[positive]), np.sort(odds[~positive])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean()) / 2 / len(negatives)
