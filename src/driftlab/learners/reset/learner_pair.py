"""The loop of `reset` for any learner and any detector.

The main learner runs ahead through many rows, and the detector then reads its errors. An alarm
makes the rest of that work void, which does no harm: the alarm discards that very learner.
"""

from copy import copy
from typing import Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints
from driftlab.detectors.base import ALARM, WARNING, DriftDetector, Signals
from driftlab.learners.base import Block, Context, Learner
from driftlab.learners.retraining.notes import note_predictions, noted_predictions
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

# Running ahead twice as far each time wastes at most half of the work.
_FIRST_ROWS, _MOST_ROWS = 64, 8192


class LearnerPair:
    def __init__(self, base: Learner) -> None:
        self._main = base
        self._background: Learner | None = None
        self._warned = False  # by the last input

    def run(self, detector: DriftDetector, block: Block, context: Context | None) -> None:
        start, size = 0, _FIRST_ROWS
        while start < len(block.rows):
            stop = start + size
            part, around = block.part(start, stop), context and context.part(start, stop)
            done = self._run_to_alarm(detector, part, around)
            size = _FIRST_ROWS if part.alarms[done - 1] else min(2 * size, _MOST_ROWS)
            start += done

    def state(self) -> State:
        background = [self._background.state()] if self._background else []
        return {"main": self._main.state(), "background": background, "warned": self._warned}

    def restore(self, saved: SavedState) -> None:
        self._main.restore(saved.part("main"))
        for part in saved.parts("background", most=1):
            self._background = self._empty()
            self._background.restore(part)
        self._warned = bool(saved.flags("warned"))

    def widened(self, schema: Schema) -> Self:
        wider = copy(self)
        wider._main = self._main.widened(schema)
        wider._background = self._background and self._background.widened(schema)
        return wider

    def _run_to_alarm(self, detector: DriftDetector, part: Block, context: Context | None) -> int:
        """Returns the number of steps that were taken."""
        self._main.run_block(part, context)
        ours = context and context._replace(notes=context.notes[:, -1:])
        steps = np.flatnonzero(part.labels != NO_LABEL)
        if detector.watches == "rows":
            inputs = part.rows[steps]
        else:
            if ours:
                said = noted_predictions(ours, part.predictions, steps)
            else:
                said = np.full(len(steps), NO_LABEL) if part.delayed else part.predictions[steps]
            wrong = said != part.labels[steps]
            steps, inputs = steps[said != NO_LABEL], 1.0 * wrong[said != NO_LABEL, None]
        signals = detector.watch(inputs, part.labels[steps])
        is_alarm = len(signals) > 0 and signals[-1] == ALARM
        done = int(steps[len(signals) - 1]) + 1 if is_alarm else len(part.rows)
        if ours:
            note_predictions(ours.part(0, done), part.predictions[:done])
        self._heed_warnings(signals, steps, part, context)
        if is_alarm:
            part.votes[done:] = 0
            self._main, self._background = self._background or self._empty(), None
            _train(self._main, steps[len(signals) - 1, None], part, context)
            if context:
                context.notes[:, :-1] = 0  # those of the learner that is gone
        part.alarms[:] = False  # the base's own
        part.alarms[done - 1] = is_alarm
        return done

    def _heed_warnings(
        self, signals: Signals, steps: Ints, part: Block, context: Context | None
    ) -> None:
        """Only the last run of warnings counts, since each run begins with an empty learner."""
        warns = np.append(self._warned, signals == WARNING)
        self._warned, warned = bool(warns[-1]), np.flatnonzero(warns[1:])
        if len(beginnings := np.flatnonzero(warns[1:] & ~warns[:-1])):
            self._background, warned = None, warned[warned >= beginnings[-1]]
        if len(warned):
            self._background = self._background or self._empty()
            _train(self._background, steps[warned], part, context)

    def _empty(self) -> Learner:
        return type(self._main)(self._main.schema, **dict(self._main.settings))


def _train(learner: Learner, steps: Ints, part: Block, context: Context | None) -> None:
    """It has not predicted these rows, so it has no notes on them."""
    alone = None
    if context and learner.needs_times:
        slots, times = np.zeros(len(steps), np.int64), context.row_times[steps]
        alone = Context(np.zeros_like(context.notes[:1]), slots, slots, times, times)
    learner.test_then_train(part.rows[steps], part.labels[steps], context=alone)
