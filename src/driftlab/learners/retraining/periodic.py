"""What practitioners do: refit a batch classifier on a schedule."""

import math
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field

from driftlab._utils.arrays import NO_LABEL, Floats, Ints, Labels
from driftlab._utils.durations import Span, parse_span, seconds
from driftlab._utils.errors import UserError, warn
from driftlab._utils.settings import Settings
from driftlab.learners.base import Block, Context
from driftlab.learners.batch.base_learner import Base, BaseLearner
from driftlab.learners.retraining.held_rows import HeldRows, appended, latest
from driftlab.learners.retraining.strategy import RetrainingLearner
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

_EVERY = 1000
_LARGEST_PART = 50_000  # rows predicted at once
_CHECKED_ROWS = 32  # whose probabilities are saved, to compare with those of the refitted model


def _span_or(*words: str) -> AfterValidator:
    def checked(given: Any) -> Span:
        if isinstance(given, str) and given in words:
            return given
        if (span := parse_span(given)) in (0, "0s"):
            raise UserError("it must be more than 0")
        return span

    return AfterValidator(checked)


class RetrainSettings(Settings):
    base: Base = "boosting"
    """boosting (scikit-learn's histogram gradient boosting), dt, svm, anfis, or any scikit-learn
    classifier or pipeline. Its parameters are written as in base.max_iter=50."""
    every: Annotated[Any, _span_or("never")] = _EVERY
    """The number of labels between two fits, or a duration such as 7d, or never to fit once."""
    window: Annotated[Any, _span_or()] = 100_000
    """The most rows in a fit, or a duration that is counted back from the newest labelled row."""
    first: Annotated[Any, _span_or("auto")] = "auto"
    """The number of labels, or the duration, before the first fit. auto is the same as every, and
    1000 for every=never. Until then it predicts the classes' shares."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the base learners that draw random numbers."""


class Retrain(RetrainingLearner):
    """Refits a batch classifier on the latest labelled rows, every so many rows or so long."""

    settings_class = RetrainSettings
    settings: RetrainSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        every, first = self.settings.every, self.settings.first
        self._every: Span | None = None if every == "never" else every
        self._first: Span = (self._every or _EVERY) if first == "auto" else first
        spans = (self._every, self._first, self.settings.window)
        self.needs_times = any(isinstance(span, str) for span in spans)
        self._fitted = HeldRows.empty(len(schema.features))  # the rows of the last fit
        self._since: tuple[HeldRows, ...] = ()
        self._counts = np.zeros(len(schema.classes), np.int64)  # they serve while no model does
        self._began = math.nan  # when the current period did; NaN until its first query

    def compile(self) -> None:
        BaseLearner(self.settings.base, self.schema, self.settings.seed).load()

    def diagnostics(self) -> list[str]:
        if self._last_fit or not self._seen:
            return []
        return [
            f"it has only predicted the classes' shares, as its first fit waits for "
            f"first={self._first}"
        ]

    def state(self) -> State:
        since = latest(
            (HeldRows.empty(len(self.schema.features)), *self._since), self.settings.window
        )
        return super().state() | {
            "fitted": self._fitted._asdict(),
            "since": since._asdict(),
            "counts": self._counts,
            "began": self._began,
            "answers": self._answers(),
        }

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        self._fitted = HeldRows.saved(saved.part("fitted"))
        self._since = (HeldRows.saved(saved.part("since")),)
        self._counts = saved.integers("counts", "classes")
        self._began = float(saved.floats("began"))
        require(not math.isinf(self._began), "began")
        self._fit_base()
        found = self._answers()
        if not np.allclose(found, saved.floats("answers", *found.shape)):
            warn(
                "the refitted base predicts otherwise than the saved one did; the base or the "
                "version of scikit-learn may have changed"
            )

    def widened(self, schema: Schema) -> Self:
        """The copy shares the model and the rows, so a new value costs no fit."""
        wider = type(self)(schema, **dict(self.settings))
        for name in ("_seen", "_last_fit", "_model", "_fitted", "_since", "_began"):
            setattr(wider, name, getattr(self, name))
        wider._counts = np.pad(self._counts, (0, len(schema.classes) - len(self._counts)))
        return wider

    def relearned(
        self, schema: Schema, rows: Floats, labels: Labels, filled: dict[int, float]
    ) -> Self:
        """From its own rows, since the given ones have no times."""
        learner = self.widened(schema)
        pieces = [piece._replace(rows=piece.rows.copy()) for piece in (self._fitted, *self._since)]
        for piece in pieces:
            piece.rows[:, list(filled)] = list(filled.values())
        learner._fitted, learner._since = pieces[0], tuple(pieces[1:])
        learner._fit_base()
        return learner

    def _period(self) -> Span | None:
        """From the last fit to the next. `every=never` tries again if it saw only one class."""
        if self._last_fit and (self._every or self._model):
            return self._every
        return self._first

    def _begin_part(self, block: Block, context: Context | None, start: int) -> int:
        stop = min(start + _LARGEST_PART, len(block.rows))
        labelled = start + np.flatnonzero(block.labels[start:stop] != NO_LABEL)
        if self.needs_times and np.isnan(_row_times(context, labelled)).any():
            raise UserError(
                "retrain was given a duration, and these rows have no times; evaluate them with a "
                "column of times, or give every, window and first in rows"
            )
        if context and context.query_slots[start] >= 0:
            self._fit_if_due(context.query_times[start])
        period = self._period()
        if isinstance(period, int) and len(labelled) >= (due := self._labels_due(period)):
            return labelled[due - 1] + 1
        if isinstance(period, str) and context:
            # Before the period's first query the comparison is false, so a part begins there too.
            later = slice(start + 1, stop)
            early = context.query_times[later] < self._began + seconds(period)
            timed = (context.query_slots[later] >= 0) & ~np.isnan(context.query_times[later])
            if (next_period := timed & ~early).any():
                return later.start + int(next_period.argmax())
        return stop

    def _labels_due(self, period: int) -> int:
        return period - (self._seen - self._last_fit) % period

    def _fit_if_due(self, now: float) -> None:
        if not isinstance(period := self._period(), str):
            return
        if not now >= self._began:  # the first query, or the user has set the clock back
            self._began = now
        elif now >= (due := self._began + seconds(period)):
            if self._seen > self._last_fit:
                self._fit()
            # The periods keep their beat, however late the query is.
            if isinstance(period := self._period(), str):
                self._began = due + (now - due) // seconds(period) * seconds(period)

    def _predict(self, part: Block, context: Context | None) -> None:
        part.predictions[:] = NO_LABEL
        asked = np.arange(len(part.rows))
        if self._model:
            asked = asked[context.query_slots >= 0] if context else asked
            if not len(asked):
                return
            votes = self._model.probabilities(part.queries[asked])
        else:
            arriving = part.labels[:, None] == np.arange(len(self._counts))
            counts = self._counts + arriving.cumsum(axis=0) - arriving
            asked = asked[counts.any(axis=1)]
            votes = counts[asked] + 1  # Laplace's rule, so that no class is ruled out
        part.predictions[asked] = votes.argmax(axis=1)
        if len(part.votes):
            part.votes[asked, : votes.shape[1]] = votes

    def _learn(self, part: Block, context: Context | None, labelled: Ints) -> int | None:
        if (period := self._period()) is None:
            return None
        labels = part.labels[labelled]
        new = HeldRows(part.rows[labelled], labels, _row_times(context, labelled))
        self._since = appended(self._since, new, self.settings.window)
        self._counts = self._counts + np.bincount(labels, minlength=len(self._counts))
        is_due = isinstance(period, int) and len(labels) == self._labels_due(period)
        return len(labels) if is_due else None

    def _renew(self) -> int:
        before = self._fitted, self._since
        self._fitted, self._since = latest((self._fitted, *self._since), self.settings.window), ()
        try:
            self._fit_base()
        except UserError as error:
            self._fitted, self._since = before
            if not self._model:
                raise
            warn(f"retrain keeps its last fit, as {error}")  # one bad row must not end a service
            return 0
        self._counts = np.bincount(self._fitted.labels, minlength=len(self._counts))
        return len(self._fitted.labels)

    def _fit_base(self) -> None:
        """The base is told of no class or value beyond its rows', so a later refit is the same."""
        rows, labels, _ = self._fitted
        if len(np.unique(labels)) < 2:
            self._model = None
            return
        features = tuple(
            replace(feature, values=feature.values and feature.values[: int(top) + 1])
            for feature, top in zip(self.schema.features, rows.max(axis=0), strict=True)
        )
        schema = Schema(features, self.schema.classes[: labels.max() + 1])
        base = BaseLearner(self.settings.base, schema, self.settings.seed, as_given=True)
        self._model = base.fit(rows, labels)

    def _answers(self) -> Floats:
        rows = self._fitted.rows[-_CHECKED_ROWS:]
        return self._model.probabilities(rows) if self._model else np.zeros((0, 0))


def _row_times(context: Context | None, steps: Ints) -> Floats:
    return context.row_times[steps] if context else np.full(len(steps), np.nan)
