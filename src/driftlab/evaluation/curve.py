"""Accuracy along a stream."""

import numpy as np

from driftlab.arrays import NO_LABEL, Columns
from driftlab.evaluation.references import previous_labels
from driftlab.evaluation.trial import Trial

MOST_WINDOWS = 100
LEAST_WINDOW_ROWS = 100


def accuracy_curve(trial: Trial) -> Columns:
    """Over consecutive windows of equally many scored rows."""
    labels, warmup = trial.stream.labels, trial.conditions.warmup
    scored = warmup + np.flatnonzero(labels[warmup:] != NO_LABEL)
    windows = min(max(len(scored) // LEAST_WINDOW_ROWS, 1), MOST_WINDOWS, len(scored))
    edges = np.linspace(0, len(scored), windows + 1).round().astype(int)
    curve = {"row": scored[edges[1:] - 1] + 1}
    previous = previous_labels(trial.taught, trial.conditions.delay)
    for name, guesses in (
        ("accuracy", trial.outcome.predictions),
        ("no_change_accuracy", previous),
    ):
        right = np.r_[0, np.cumsum((guesses == labels)[scored])]
        curve[name] = np.diff(right[edges]) / np.diff(edges)
    return curve
