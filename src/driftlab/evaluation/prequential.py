"""The one test-then-train loop, which every entry calls."""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from time import perf_counter, thread_time

import numpy as np
from threadpoolctl import ThreadpoolController

from driftlab._utils.arrays import NO_LABEL, Columns, Floats, Ints, Labels
from driftlab.evaluation import baselines
from driftlab.evaluation.detection import true_changes
from driftlab.evaluation.probability_metrics import with_probability_scores
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result, find_class
from driftlab.evaluation.schedule import NOTHING, Schedule
from driftlab.evaluation.serving import NEW, Matches, match_rows
from driftlab.learners.base import Context
from driftlab.model.model import Model
from driftlab.model.pending import MAX_IDS, PendingRows
from driftlab.model.relearning import keep
from driftlab.streams.stream import Stream
from driftlab.streams.times import as_moments, per_second

_BLOCK_CELLS = 500_000
_SCHEDULED_ROWS = 8192  # so that the slots stay in the processor's cache


def evaluate(
    model: Model,
    stream: Stream,
    protocol: Protocol,
    progress: Callable[[int], object] = lambda rows: None,
    is_last: bool = True,
) -> Result:
    """Predict each row, and train the model on it when its label arrives.

    The stream goes on from the model's pending rows, and may leave others pending. An external
    model has no place to keep those, and learns them after the stream that `is_last`.
    """
    stream = stream.part(slice(protocol.max_rows))
    matches = match_rows(model.pending, stream, protocol)
    schedule = Schedule(stream, protocol, matches)
    is_new, learner = model.learner is None, model.learner or model.prepare(stream)
    schedule.check(model.pending, learner.needs_times)
    if protocol.positive is not None and is_last:
        find_class(protocol.positive, stream.schema.classes)
    learner = learner if is_new else model.prepare(stream)
    run = _Run(model, stream, protocol, matches)
    pending, rows = run.pending, len(stream)

    learner.prepare(rows + int(np.count_nonzero(pending["labels"] != NO_LABEL)))
    learner.listener = (lambda n, table: run.pieces[n].append(table)) if protocol.events else None
    # Plain slices of the stream are several times faster than slots, but have no place for notes.
    late = schedule.steady_delay(pending)
    if late and (learner.note_size or model.spec.is_external or late >= rows):
        late = None
    width = stream.features.shape[1] + (
        len(learner.schema.classes) * (run.voting + learner.note_size * (late is None))
    )
    size = min(max(_BLOCK_CELLS // width, 1), learner.block_size)
    size = min(size, _SCHEDULED_ROWS) if late is None else size
    snapshots = {row + int(protocol.delay): row for row in protocol.snapshots}
    cuts = {*range(0, rows, size), rows, late or 0, *(row for row in snapshots if row <= rows)}
    with _thread_pools(len(sys.modules)).limit(limits=1):
        for start, stop in pairwise(sorted(cuts)):
            if late is not None and start >= late:
                run.steadily(slice(start, stop), late)
            else:
                finish = model.spec.is_external and is_last and stop == rows
                run.on_schedule(schedule, slice(start, stop), finish)
            progress(stop - start)
            for name, table in learner.snapshot().items() if stop in snapshots else ():
                length = len(next(iter(table.values())))
                run.pieces[name].append({"row": np.full(length, snapshots[stop]), **table})
            stream.release()
    learner.listener = None
    if late:
        schedule.catch_up(pending)
    assert model.fitted
    model.fitted = replace(model.fitted, latest=stream.features[-1].copy())
    return run.result()


class _Run:
    """Hands the learner its rows, and records what it and the baselines say."""

    def __init__(
        self, model: Model, stream: Stream, protocol: Protocol, matches: Matches | None
    ) -> None:
        self._model, self._stream, self._protocol, self._matches = model, stream, protocol, matches
        assert model.learner
        self.learner = learner = model.learner
        self.pending = model.pending = model.pending or PendingRows(learner)
        rows, classes = len(stream), len(learner.schema.classes)
        self.pending.widen(classes)
        self._labels = np.array(stream.labels)  # the result outlives the mapped file
        stream.release()
        if matches:
            self._labels[matches.served < NEW] = NO_LABEL
        scores_votes = protocol.probabilities and learner.has_probabilities
        # Whoever brings a waiting row's label may ask for the probabilities that were served.
        self.voting = scores_votes or bool(matches and matches.waits.any())
        self._said: Columns = {"predictions": np.full(rows, NO_LABEL, np.int32)}
        # Otherwise the scorer can work them out from the protocol.
        if protocol.serving_from is not None or "time" in stream.stamps or scores_votes:
            self._said["baselines"] = np.full((rows, 2), NO_LABEL, np.int16)
        if scores_votes:
            self._said["probabilities"] = np.full((rows, classes), np.nan)
            self._said["shares"] = np.full(rows, np.nan)  # of each row's own class
        self.pieces: dict[str, list[Columns]] = defaultdict(list)
        self._seconds, self._given_up = 0.0, 0

    def steadily(self, part: slice, late: int) -> None:
        features, learned = self._stream.features, slice(part.start - late, part.stop - late)
        labels = self._protocol.training_labels(self._labels[learned], self.pending.seen - late)
        # Copies, so that a mapped file is not read on the clock.
        ahead = np.array(features[part]) if late else None
        said, alarms = self._test_then_train(np.array(features[learned]), labels, ahead)
        self.pending.seen += len(labels)
        self._record(part, said, part.start + alarms + 1)

    def on_schedule(self, schedule: Schedule, part: slice, finish: bool) -> None:
        pending = self.pending
        slots, (queries, learned) = schedule.admit(pending, part, finish)
        is_asked, is_learned = queries != NOTHING, learned != NOTHING
        # Where a turn lacks one of its two rows, the other stands in.
        tested, trained = (
            np.where(is_asked, queries, learned),
            np.where(is_learned, learned, queries),
        )
        clock = pending["time"].take([tested, trained]) / per_second(self._stream.time_kind)
        said, alarms = self._test_then_train(
            pending["rows"].take(trained, axis=0),
            np.where(is_learned, pending["labels"].take(trained), NO_LABEL),
            None if np.array_equal(tested, trained) else pending["rows"].take(tested, axis=0),
            Context(pending["notes"], queries, learned, *clock),
        )
        if len(alarms):
            served = self._matches.served[part] if self._matches else np.full(len(slots), NEW)
            alarms = np.append(0, np.flatnonzero(served == NEW) + 1)[is_asked.cumsum()[alarms]]
        if not is_asked.all():
            said = {name: values.compress(is_asked, axis=0) for name, values in said.items()}
        if self._matches:
            pending.write(queries[is_asked], said)
            rows, slots = part.start + np.flatnonzero(slots != NOTHING), slots[slots != NOTHING]
            self._record(rows, {name: pending[name][slots] for name in said}, part.start + alarms)
        else:
            self._record(part, said, part.start + alarms)
        pending.remove(slots[(pending["labels"][slots] == NO_LABEL) & (pending["key"][slots] == 0)])
        pending.remove(learned[is_learned])
        if self._matches:
            self._given_up += pending.give_up_oldest(self._matches.served[part.stop :])

    def _test_then_train(
        self,
        rows: Floats,
        labels: Labels,
        ahead: Floats | None = None,
        context: Context | None = None,
    ) -> tuple[Columns, Ints]:
        """What was said in each turn, and the turns that raised an alarm."""
        clock, model = thread_time if self.learner.threads == 1 else perf_counter, self._model
        began = clock()
        output = self.learner.test_then_train(rows, labels, ahead, self.voting, context)
        self._seconds += clock() - began
        assert model.fitted
        model.fitted, model.kept = keep(model.fitted, model.kept, rows, labels)
        said: Columns = {"predictions": output.predictions}
        counts = self.pending.class_counts
        if output.probabilities is not None:
            said["probabilities"] = output.probabilities
            said["shares"] = baselines.class_shares(labels, counts)
        if "baselines" in self._said:
            said["baselines"] = baselines.guesses(labels, counts, self.pending.baselines)
        return said, np.flatnonzero(output.alarms)

    def _record(self, rows: slice | Ints, said: Columns, alarms: Ints) -> None:
        for name in said.keys() & self._said.keys():
            values = said[name]
            if name == "shares":
                values = values[np.arange(len(values)), self._labels[rows]]
            self._said[name][rows] = values
        self.pieces["alarms"].append({"row": alarms})

    def result(self) -> Result:
        learner, stream, pending, said = self.learner, self._stream, self.pending, self._said
        tables = {
            name: {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
            for name, parts in self.pieces.items()
            if name != "alarms" or learner.reports_alarms
        }
        tables |= true_changes(stream)
        if "time" in stream.stamps:
            tables["times"] = {"time": as_moments(stream.stamps["time"], stream.time_kind)}
        if "baselines" in said and (stream.stamps or self._protocol.serving_from is not None):
            tables["baselines"] = {"guesses": said["baselines"]}
        notices = learner.diagnostics()
        if matches := self._matches:
            if self._protocol.label_rate:
                pending.ids = np.append(pending.ids, matches.ids)[-MAX_IDS:]
            counts = {"waiting": np.count_nonzero(pending["key"]), "given_up": self._given_up}
            counts |= matches.counts() if "id" in stream.stamps else {}
            if len(counts) > 2 or any(counts.values()) or matches.served.max() >= 0:
                tables["service"] = {name: np.array([count]) for name, count in counts.items()}
            notices = [*notices, *matches.notices(stream)]
        classes, labels = list(learner.schema.classes), self._labels
        result = Result(self._protocol, classes, self._seconds, labels, said["predictions"], tables)
        if "probabilities" in said and learner.has_probabilities:
            result = replace(result, probabilities=said["probabilities"], shares=said["shares"])
        return with_probability_scores(result).with_notices(notices)


@lru_cache(maxsize=1)
def _thread_pools(_modules: int) -> ThreadpoolController:
    """Finding the pools takes as long as a short run. Only an import can add one."""
    return ThreadpoolController()
