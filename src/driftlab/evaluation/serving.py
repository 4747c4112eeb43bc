"""Which rows of a table are new, and which bring the label of a row that was predicted before."""

from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Flags, Ints
from driftlab._utils.errors import UserError
from driftlab.evaluation.protocol import Protocol
from driftlab.model.pending import PendingRows, probably_among
from driftlab.streams.readers.stamps import hash_rows
from driftlab.streams.stream import Stream

NEW, UNKNOWN, REPEATED = -1, -2, -3

_SAMPLE_CELLS, _NAMED_IDS = 1_000_000, 5


@dataclass
class Matches:
    served: Ints  # for each row, the number of the earlier row that it speaks of, or one of above
    waits: Flags  # whether a new row is kept until its label comes
    ids: Ints  # the keys of the ids whose labels come in this table

    def counts(self) -> dict[str, int]:
        kinds = {"unknown_ids": UNKNOWN, "repeated_ids": REPEATED}
        return {name: int((self.served == kind).sum()) for name, kind in kinds.items()}

    def notices(self, stream: Stream) -> list[str]:
        faults = {
            UNKNOWN: "labels are left out, as no row of their id is waiting",
            REPEATED: "rows are left out, as their id has had its label already",
        }
        notices = []
        for kind, fault in faults.items():
            if len(rows := np.flatnonzero(self.served == kind)):
                ids = ", ".join(map(repr, stream.stamps["id"][rows[:_NAMED_IDS]]))
                notices.append(
                    f"{fault} ({len(rows):,}): {ids}{', ...' * (len(rows) > _NAMED_IDS)}"
                )
        return notices


def match_rows(pending: PendingRows | None, stream: Stream, protocol: Protocol) -> Matches | None:
    """None if all the rows are new, and none is to wait. It changes nothing."""
    if protocol.serving_from is None or "key" not in stream.stamps:
        return None
    keys, by_id, labelled = stream.stamps["key"], "id" in stream.stamps, stream.labels != NO_LABEL
    number = pending.seen if pending else 0
    waiting, done = defaultdict[int, deque[int]](deque), set[int]()
    if pending:
        near = probably_among(pending["key"], keys)
        for earlier, key in sorted(zip(pending["number"][near], pending["key"][near], strict=True)):
            # Equal cells within one table are more often two rows than one.
            if by_id or earlier < protocol.serving_from:
                waiting[int(key)].append(int(earlier))
        done.update(pending.ids[probably_among(pending.ids, keys)].tolist() if by_id else ())

    served, waits = np.full(len(stream), NEW), ~labelled
    if not by_id and waits.any():
        waits &= protocol.model_is_kept and not (labelled.any() and _has_equal_rows(stream))
    bare = stream.stamps.get("bare", np.zeros(len(stream), bool))
    rows = zip(*(each.tolist() for each in (keys, labelled, bare) if waiting or by_id), strict=True)
    for at, (key, has_label, is_bare) in enumerate(rows):
        # Without an id or a time, equal cells and no label are as likely to be a new row.
        if waiting.get(key) and (has_label or by_id or "time" in stream.stamps):
            served[at] = waiting[key].popleft() if has_label else waiting[key][0]
        elif key in done and (has_label or is_bare):
            served[at] = REPEATED
        elif is_bare:
            served[at] = UNKNOWN
            continue
        else:
            if key in done:
                waits[at] = False
            elif not has_label and by_id:
                waiting[key].append(number)
            number += 1
        if has_label and by_id:
            done.add(key)
    if stream.lacks and (served == UNKNOWN).all():
        raise UserError(f"the model needs the column {stream.lacks!r}")
    arrived = labelled & (served >= NEW) & by_id
    return Matches(served, waits & (served == NEW), keys[arrived])


def _has_equal_rows(stream: Stream) -> bool:
    """Then cells do not tell its rows apart, and tomorrow's would be taken for today's."""
    last = stream.part(slice(-max(_SAMPLE_CELLS // stream.features.shape[1], 2), None))
    keys = hash_rows(np.column_stack([last.features, last.stamps.get("time", np.zeros(len(last)))]))
    return len(np.unique(keys)) < len(keys)
