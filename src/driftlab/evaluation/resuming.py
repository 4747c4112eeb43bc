"""A user's model goes on where it stopped: under the same protocol, and with new rows only."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.errors import UserError, warn
from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.model.model import Model
from driftlab.streams.stream import Stream

_REMEMBERED = ("delay", "label_rate")

log = logging.getLogger(__name__)


def protocol_for(model: Model, **terms: Any) -> Protocol:
    """`terms` are fields of `Protocol`. One that is None or absent is the model's own."""
    given, own = {k: v for k, v in terms.items() if v is not None}, model.history.protocol
    protocol = Protocol(**own | given)
    for key, before in own.items():
        name, now = key.replace("_", " "), getattr(protocol, key)
        if now != before:
            warn(f"the model's {name} was {before}, and is now {now}")
        elif now != getattr(Protocol, key):
            log.info("the model's %s is %s, as before", name, now)
    if model.pending and (waiting := len(model.pending.labels)) and "delay" not in own | given:
        warn(
            f"the model goes on without a delay, as its file is too old to hold one; {waiting:,} "
            f"of its rows wait for their labels, so you may want to give a delay of {waiting}"
        )
    return protocol


def resume(
    model: Model,
    stream: Stream,
    protocol: Protocol,
    force: bool = False,
    progress: Callable[[int], object] = lambda rows: None,
) -> Result:
    """Like `evaluate`, but rows that the model has learned are not learned again unless forced."""
    known = model.history.learned_rows(stream) if protocol.label_rate else 0
    if known and force:
        warn(f"the first {known:,} rows are learned again, so their scores flatter the model")
        known = 0
    elif known and stream.labels[known:].max(initial=NO_LABEL) == NO_LABEL:
        raise UserError(
            f"the model has already learned these {known:,} rows; to learn and score them again, "
            "say --force"
        )
    elif known:
        warn(f"the model has already learned the first {known:,} rows, and goes on after them")
        progress(known)
    new = stream.after(known)
    terms = replace(protocol, warmup=max(protocol.warmup - known, 0))
    result = evaluate(model, new, terms, progress)
    model.history.protocol = {key: getattr(protocol, key) for key in _REMEMBERED}
    if protocol.label_rate:
        model.history.add(stream)
        if known:  # its new rows may come again as a file of their own
            model.history.add(new)
    return _after_blank_rows(replace(result, protocol=protocol), known) if known else result


def _after_blank_rows(result: Result, rows: int) -> Result:
    """So that the result's rows are still the stream's."""

    def padded(array: np.ndarray, blank: float) -> np.ndarray:
        return np.concatenate([np.full((rows, *array.shape[1:]), blank, array.dtype), array])

    alarms = {} if result.alarms is None else {"alarms": {"row": result.alarms + rows}}
    kept = result.probabilities
    return replace(
        result,
        labels=padded(result.labels, NO_LABEL),
        predictions=padded(result.predictions, NO_LABEL),
        probabilities=None if kept is None else padded(kept, np.nan),
        tables=result.tables | alarms,
        rows_before=max(result.rows_before - rows, 0),
    )
