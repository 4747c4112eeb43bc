"""Accuracy along a stream."""

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Columns, Floats, Ints, Labels
from driftlab.evaluation.protocol import Trial
from driftlab.evaluation.references import previous_labels

MOST_WINDOWS = 100
LEAST_WINDOW_ROWS = 100


def accuracy_curve(trial: Trial) -> Columns:
    windows = min(max(int(trial.scores["scored"]) // LEAST_WINDOW_ROWS, 1), MOST_WINDOWS)
    ends, accuracies = window_accuracies(trial, trial.outcome.predictions, windows)
    previous = previous_labels(trial.taught, trial.conditions.delay)
    no_change = window_accuracies(trial, previous, windows)[1]
    return {"row": ends, "accuracy": accuracies, "no_change_accuracy": no_change}


def window_accuracies(trial: Trial, guesses: Labels, windows: int) -> tuple[Ints, Floats]:
    """The ends and accuracies of up to so many windows, of equally many scored rows."""
    labels, warmup = trial.stream.labels, trial.conditions.warmup
    scored = warmup + np.flatnonzero(labels[warmup:] != NO_LABEL)
    edges = np.unique(np.linspace(0, len(scored), windows + 1).round().astype(int))
    right = np.r_[0, np.cumsum((guesses == labels)[scored])]
    return scored[edges[1:] - 1] + 1, np.diff(right[edges]) / np.diff(edges)
