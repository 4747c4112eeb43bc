"""One learner on one stream, under the conditions that a user can set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Labels
from driftlab._utils.errors import UserError
from driftlab.evaluation.prequential import Outcome, run_prequential
from driftlab.evaluation.result import Result
from driftlab.evaluation.scorecard import Scorecard, probability_scores
from driftlab.learners.base import Learner
from driftlab.model.pending import PendingLabels
from driftlab.streams.stream import Stream

LABEL_SEED = 1


@dataclass(frozen=True)
class Protocol:
    warmup: int = 0
    delay: int = 0
    label_rate: float = 1.0

    def __post_init__(self) -> None:
        if min(self.warmup, self.delay) < 0:
            raise UserError("warmup and delay cannot be negative")
        if not 0 <= self.label_rate <= 1:
            raise UserError(f"the label rate is a share from 0 to 1, not {self.label_rate}")

    def taught(self, labels: Labels, rows_before: int) -> Labels:
        """The labels that a learner gets. A row's number in the whole stream decides."""
        if self.label_rate == 1:
            return labels
        random = np.random.Generator(np.random.PCG64(LABEL_SEED).advance(rows_before))
        return np.where(random.random(len(labels)) < self.label_rate, labels, NO_LABEL)


@dataclass(frozen=True)
class Trial:
    stream: Stream  # with the learner's classes, which may be more
    taught: Labels
    conditions: Protocol
    outcome: Outcome
    card: Scorecard
    scores: dict[str, float]

    @classmethod
    def run(
        cls,
        learner: Learner,
        stream: Stream,
        conditions: Protocol,
        backlog: PendingLabels | None = None,
        probabilities: bool = False,
        progress: Callable[[int], object] | None = None,
    ) -> Self:
        stream, warmup, delay = (
            replace(stream, schema=learner.schema),
            conditions.warmup,
            conditions.delay,
        )
        taught = conditions.taught(stream.labels, backlog.seen if backlog else 0)
        outcome = run_prequential(
            learner,
            replace(stream, labels=taught),
            delay=delay,
            backlog=backlog,
            probabilities=probabilities,
            record_events=False,
            progress=progress,
        )
        card = Scorecard.of(stream, outcome.predictions, warmup, delay, taught)
        scores = card.scores.copy()
        if outcome.probabilities is not None:
            scores |= probability_scores(stream.labels[warmup:], outcome.probabilities[warmup:])
        return cls(stream, taught, conditions, outcome, card, scores | {"seconds": outcome.seconds})

    @classmethod
    def of_run(cls, run: Result, stream: Stream, conditions: Protocol) -> Self:
        """Score a study's stored run."""
        assert run.seconds is not None
        stream = replace(stream, schema=replace(stream.schema, classes=tuple(run.classes)))
        taught, alarms = conditions.taught(stream.labels, 0), run.tables["alarms"]["row"]
        outcome = Outcome(run.predictions, run.seconds, {}, alarms, None, PendingLabels.empty(0))
        card = Scorecard.of(stream, run.predictions, conditions.warmup, conditions.delay, taught)
        kept = {name: float(value[0]) for name, value in run.tables.get("scores", {}).items()}
        return cls(
            stream, taught, conditions, outcome, card, card.scores | kept | {"seconds": run.seconds}
        )
