"""The loop that the three strategies share: predict, watch the accuracy, refit when it drops."""

from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Columns, Flags, Floats, Ints, Labels
from driftlab._utils.settings import Settings
from driftlab.learners.base import Block, Learner
from driftlab.learners.batch.base_learner import Base, BaseLearner
from driftlab.learners.batch.model import FittedModel
from driftlab.learners.batch.stored import load_model
from driftlab.learners.retraining.trigger import LONG_RUN_HORIZONS, first_drop
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

# Rows predicted at once. Those after a refit are predicted again, so this affects only speed.
BLOCK_ROWS = 400


class StrategySettings(Settings):
    base: Base = "dt"
    """dt (C4.5), svm (linear), anfis, or the import path of a scikit-learn classifier, such as
    sklearn.svm.SVC."""
    horizon: int = Field(default=100, ge=5, le=100_000)
    """m: the window for recent accuracy, in rows, and the minimum number of rows between fits."""
    gap: int = Field(default=0, ge=0, le=1_000_000)
    """The minimum number of rows between two fits, if it is larger than the horizon."""
    threshold: float = Field(default=0, ge=0, le=1)
    """Refit when recent accuracy falls below this; 0 to use the tolerance instead."""
    tolerance: float = Field(default=1.5, ge=0)
    """Refit when recent accuracy is this many standard errors below the long-run accuracy."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the base learners that draw random numbers."""


class RetrainingLearner(Learner):
    """Refits a batch classifier when its accuracy drops. It predicts nothing before the first fit.

    Event `fits`: the row at which each fit happened, and the number of training rows.
    """

    settings: StrategySettings
    first_chunk = "horizon"
    uses_class_count = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._base = BaseLearner(self.settings.base, schema, self.settings.seed)
        self._model: FittedModel | None = None
        self._outcomes: Flags = np.zeros(0, bool)  # whether each recent prediction was correct
        self._threshold = 0.0
        self._seen = self._last_fit = 0
        self._training: Ints = np.zeros(0, np.int64)

    def compile(self) -> None:
        super().compile()
        self._base.load()
        first_drop(np.ones(1, bool), 0, 1, 0.0, 2, 0.0)

    def snapshot(self) -> dict[str, Columns]:
        return {"training": {"used_row": self._training.copy()}}

    def state(self) -> State:
        return {
            "seen": self._seen,
            "last_fit": self._last_fit,
            "threshold": self._threshold,
            "outcomes": self._outcomes,
            "training": self._training,
            "models": [self._model.state()] if self._model else [],
        }

    def restore(self, saved: SavedState) -> None:
        self._seen = saved.integer("seen")
        self._last_fit = saved.integer("last_fit", below=self._seen + 1)
        self._threshold = float(saved.floats("threshold"))
        self._outcomes = saved.flags("outcomes", "n")
        self._training = saved.integers("training", "used", below=self._seen)
        for part in saved.parts("models", most=1):
            self._model = load_model(part, self.schema)

    @abstractmethod
    def _store_rows(self, rows: Floats, labels: Labels) -> None:
        """Store labelled rows. The first is row number `self._seen`, counting from 0."""

    @abstractmethod
    def _refit(self) -> tuple[FittedModel | None, Ints]:
        """The new model, and the numbers of the rows that it was fitted on."""

    def _handle_change(self) -> bool:
        """Called before each refit. Returns whether the drop in accuracy is a change of concept."""
        return False

    def _period(self) -> int | None:
        """The fixed number of rows until the next fit, or None to wait for a drop in accuracy."""
        return self.settings.horizon if self._model is None else None

    def _run(self, block: Block) -> None:
        rows, labels, queries, delayed, predictions, votes, alarms = block
        start = 0
        while start < len(rows):
            part = slice(start, start + BLOCK_ROWS)
            predictions[part] = self._classify(queries[part], votes[part])
            labelled = start + (labels[part] != NO_LABEL).nonzero()[0]
            start = part.stop
            if not len(labelled):
                continue
            predicted = (
                self._classify(rows[labelled], votes[:0]) if delayed else predictions[labelled]
            )
            correct = predicted == labels[labelled]
            count = self._rows_until_refit(correct)
            labelled, correct = labelled[:count], correct[:count]
            if self._model:
                outcomes = np.concatenate([self._outcomes, correct])
                self._outcomes = outcomes[-LONG_RUN_HORIZONS * self.settings.horizon :]
            self._store_rows(rows.take(labelled, axis=0), labels[labelled])
            self._seen += len(labelled)
            if count:
                alarms[labelled[-1]] = self._handle_change()
                self._fit()
                start = labelled[-1] + 1

    def _classify(self, rows: Floats, votes: Floats) -> np.ndarray:
        if self._model is None:
            return np.full(len(rows), NO_LABEL)
        probabilities = self._model.probabilities(rows)
        votes[:] = probabilities[: len(votes)]
        return probabilities.argmax(axis=1)

    def _rows_until_refit(self, correct: Flags) -> int | None:
        """How many of the rows with these outcomes come before the next fit; None if all do."""
        settings, since_fit = self.settings, self._seen - self._last_fit
        if period := self._period():
            due = max(period - since_fit, 1)
            return due if due <= len(correct) else None
        recorded, min_wait = len(self._outcomes), max(settings.horizon, settings.gap) - since_fit
        drop, self._threshold = first_drop(
            np.concatenate([self._outcomes, correct]),
            recorded + max(min_wait - 1, 0),
            settings.horizon,
            float(settings.tolerance),
            len(self.schema.classes),
            float(settings.threshold),
        )
        return drop - recorded + 1 if drop >= 0 else None

    def _fit(self) -> None:
        self._model, self._training = self._refit()
        self._last_fit = self._seen
        if self.listener and len(self._training):
            self.listener(
                "fits", {"row": np.array([self._seen]), "size": np.array([len(self._training)])}
            )
