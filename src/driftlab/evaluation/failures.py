"""Telling the user that a learner has failed, and what may be behind it."""

from driftlab._utils.errors import warn
from driftlab.evaluation.protocol import Trial
from driftlab.learners.base import Learner

_LEAST_SCORED = 30  # fewer rows say nothing about a learner


def report_failures(name: str, learner: Learner, trial: Trial) -> None:
    for doubt in learner.diagnostics():
        warn(f"{name}: {doubt}")
    if not learner.ignores_features:
        report_guessing(name, trial)


def report_guessing(name: str, trial: Trial) -> None:
    card, accuracy = trial.card, trial.scores["accuracy"]
    guesses = {
        "the majority class": card.majority_accuracy,
        "the previous label": trial.scores["no_change_accuracy"],
    }
    unbeaten = [f"{guess} ({score:.4f})" for guess, score in guesses.items() if accuracy <= score]
    if unbeaten and trial.scores["scored"] >= _LEAST_SCORED:
        warn(f"{name} ({accuracy:.4f}) is no better than guessing {' or '.join(unbeaten)}")
