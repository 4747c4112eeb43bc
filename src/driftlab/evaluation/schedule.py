"""The order of predictions and labels. No other module knows when a label arrives."""

from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints
from driftlab._utils.durations import seconds
from driftlab._utils.errors import UserError, warn
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.serving import NEW, Matches
from driftlab.model.pending import PendingRows
from driftlab.streams import times as timing
from driftlab.streams.layout import ROLES
from driftlab.streams.stream import Stream

NOTHING = -1


class Turns(NamedTuple):
    """In each turn a row is predicted, and then one is learned. Both are slots, or `NOTHING`."""

    queries: Ints
    learned: Ints


class Schedule:
    """Puts a stream's rows among the pending ones, and takes each out when its label is due."""

    def __init__(self, stream: Stream, protocol: Protocol, matches: Matches | None) -> None:
        self._stream, self._protocol, self._matches = stream, protocol, matches
        self._times = stream.stamps.get("time")
        follows = protocol.label_times and not protocol.delay
        self._label_times = stream.stamps.get("label_time") if follows else None
        self._delay_rows = protocol.delay if isinstance(protocol.delay, int) else 0

    def check(self, pending: PendingRows | None, needs_times: bool) -> None:
        """Raise for a bad time before anything has been changed."""
        stream, kind, matches = self._stream, self._stream.time_kind, self._matches
        has_duration = needs_times or isinstance(self._protocol.delay, str)
        if not (has_duration or stream.stamps or stream.layout):
            return
        new = np.flatnonzero(matches.served == NEW) if matches else np.arange(len(stream))
        self._check_columns(new)
        if self._times is None and len(new) and (has_duration or self._label_times is not None):
            needing = "a duration" if has_duration else "a label time"
            raise UserError(f"{needing} needs the rows' times; name their column with --time")
        times = np.zeros(0) if self._times is None else self._times[new]
        clock = pending.clock if pending else -np.inf
        is_first = pending and pending.seen == self._protocol.serving_from
        if goes_back := self._protocol.may_go_back and is_first and (times[:1] < clock).any():
            warn("these rows are from before the model's last row, so it may know their future")
            clock = -np.inf
        timing.check_order(times, clock, kind, lambda at: stream.place(new[at]))
        if has_duration:
            timing.check_seconds(times, kind)
        if self._label_times is not None:
            own = np.full(len(stream), np.nan)
            own[new] = times
            if matches:
                seen, rows = pending.seen if pending else 0, np.flatnonzero(matches.served >= 0)
                here, numbers = matches.served[rows] >= seen, matches.served[rows]
                own[rows[here]] = times[numbers[here] - seen]
                if pending:
                    own[rows[~here]] = pending["time"][pending.slots_of(numbers[~here])]
            timing.check_label_times(self._label_times, own, kind, stream.place)
        if pending and goes_back:
            pending.clock = clock

    def _check_columns(self, new: Ints) -> None:
        """A user's model needs the columns that it had, but a label needs only its row's id."""
        stream, protocol = self._stream, self._protocol
        if protocol.serving_from is None or not stream.layout:
            return
        follows = protocol.label_times and not protocol.delay
        has_labels = stream.labels[new].max(initial=NO_LABEL) != NO_LABEL
        needed = {"id": True, "time": len(new), "label_time": follows and has_labels}
        for role, name in stream.layout.roles.items():
            if needed[role] and role not in stream.stamps:
                raise UserError(f"the model needs the column {name!r}, which {ROLES[role]}")

    def steady_delay(self, pending: PendingRows) -> int | None:
        """The delay in rows, if the labels simply follow the rows at that distance."""
        matches = self._matches
        is_irregular = (
            self._times is not None
            or (matches and (matches.waits | (matches.served != NEW)).any())
            or (not self._delay_rows and pending["labels"].max(initial=NO_LABEL) != NO_LABEL)
        )
        return None if is_irregular else self._delay_rows

    def catch_up(self, pending: PendingRows) -> None:
        """After a steady stretch, which took no slots: its last rows replace the first ones."""
        rows, late = len(self._stream), self._delay_rows
        pending.remove(np.flatnonzero(pending["number"] >= pending.seen - rows))
        pending.seen -= late
        slots = self._add(pending, slice(rows - late, rows))
        pending.remove(slots[pending["labels"][slots] == NO_LABEL])

    def admit(self, pending: PendingRows, part: slice, finish: bool) -> tuple[Ints, Turns]:
        """The slot of each row of the `part`, or `NOTHING`, and the turns to take.

        Labels that are due after its last row stay pending, unless it is told to `finish`.
        """
        labels, matches = self._stream.labels[part], self._matches
        served = matches.served[part] if matches else np.full(len(labels), NEW)
        is_new, first, slots = served == NEW, pending.seen, np.full(len(labels), NOTHING)
        new = part.start + np.flatnonzero(is_new) if matches else part
        slots[is_new] = queries = self._add(pending, new)
        times = np.append(
            pending.clock, pending["time"][queries] if self._times is not None else ()
        )
        pending.clock = times[-1]

        bringing = np.flatnonzero(served >= 0)
        if len(bringing):
            slots[bringing] = pending.slots_of(served[bringing])
            bringing = bringing[labels[bringing] != NO_LABEL]
        predicted = is_new.cumsum()[bringing] if len(bringing) else bringing
        # A label that is handed in is known now, unless it has a time of its own.
        due = times[np.minimum(predicted, len(times) - 1)]
        stated = np.nan if self._label_times is None else self._label_times[part][bringing]
        is_learned = pending["draw"][slots[bringing]] < self._protocol.label_rate
        arrived = {"labels": np.where(is_learned, labels[bringing], NO_LABEL), "key": np.array(0)}
        pending.write(slots[bringing], arrived | {"due": np.where(np.isnan(stated), due, stated)})

        # For each label, the last of the queries that comes before it.
        ready = np.flatnonzero(pending["labels"] != NO_LABEL)
        due, ties = pending["due"][ready], pending["number"][ready]
        after, by_rows = (ties - first).clip(-1), np.isnan(due)
        if self._times is not None or self._protocol.serving_from is not None:
            last = np.where(due <= pending.clock, times[1:].searchsorted(due) - 1, len(queries))
            after = np.where(by_rows, after, np.maximum(after, last))
            handed_in = ready.searchsorted(slots[bringing][is_learned])
            after[handed_in] = np.maximum(after[handed_in], predicted[is_learned] - 1)
            undated = handed_in[np.broadcast_to(np.isnan(stated), len(bringing))[is_learned]]
            ties[undated] = pending.seen + np.arange(len(undated))
        late = min(self._delay_rows, pending.seen)
        after = np.where(by_rows, (ties - first + late).clip(-1), after)
        now = np.flatnonzero(finish | (after < len(queries)))
        now = now[np.lexsort((ties[now], np.where(by_rows, -np.inf, due)[now], after[now]))]
        return slots, _in_turns(queries, ready[now], after[now].clip(max=len(queries) - 1))

    def _add(self, pending: PendingRows, new: slice | Ints) -> Ints:
        stream, protocol, matches = self._stream, self._protocol, self._matches
        labels = stream.labels[new]
        draws = protocol.draws(len(labels), pending.seen)
        is_learned, due = draws < protocol.label_rate, np.array(np.nan)
        times = due if self._times is None else self._times[new]
        if self._label_times is not None:
            due = self._label_times[new]
            is_learned &= ~np.isnan(due)
        elif isinstance(protocol.delay, str):
            due = times + seconds(protocol.delay) * timing.per_second(stream.time_kind)
        pending.seen += len(labels)
        return pending.add(
            number=np.arange(pending.seen - len(labels), pending.seen),
            rows=stream.features[new],
            labels=np.where(is_learned, labels, NO_LABEL),
            time=times,
            due=due,
            draw=draws,
            key=stream.stamps["key"][new] * matches.waits[new] if matches else np.array(0),
        )


def _in_turns(queries: Ints, learned: Ints, after: Ints) -> Turns:
    """The first label after a query shares its turn, and each further one has a turn of its own."""
    is_alone = after == np.append(-1, after[:-1])
    places = after + is_alone.cumsum()
    turns = Turns(*np.full((2, len(queries) + np.count_nonzero(is_alone)), NOTHING))
    has_query = np.ones(len(turns.queries), bool)
    has_query[places[is_alone]] = False
    turns.queries[has_query], turns.learned[places] = queries, learned
    return turns
