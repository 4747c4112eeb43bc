"""A user's model goes on where it stopped: under the same protocol, and with new rows only."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints
from driftlab._utils.errors import UserError, warn
from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.protocol import Protocol, schedule_terms
from driftlab.evaluation.result import Result, count_classes, rarer_class
from driftlab.model.model import Model
from driftlab.streams.spelling import as_text
from driftlab.streams.stream import Stream

_REMEMBERED = ("delay", "label_rate", "label_times", "positive")

log = logging.getLogger(__name__)


def protocol_for(
    model: Model, delay: Any = None, label_time: Any = None, positive: Any = None, **terms: Any
) -> Protocol:
    """`terms` are further fields of `Protocol`. Whatever is None or absent is the model's own."""
    terms |= schedule_terms(delay, label_time)
    terms["positive"] = None if positive is None else as_text(positive)
    given, own = {k: v for k, v in terms.items() if v is not None}, model.history.protocol
    pending = model.pending
    protocol = Protocol(**own | given, serving_from=pending.seen if pending else 0)
    for key in sorted(own.keys() & {"delay", "label_rate"}):
        name, before, now = key.replace("_", " "), own[key], getattr(protocol, key)
        if now != before:
            warn(f"the model's {name} was {before}, and is now {now}")
        elif now != getattr(Protocol, key):
            log.info("the model's %s is %s, as before", name, now)
    if pending and "delay" not in own | given and (late := pending["labels"] != NO_LABEL).any():
        waiting = pending.seen - pending["number"][late].min()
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
    is_remembered = remembers(stream, protocol)
    known = check_repeats(model, stream, force) if is_remembered else 0
    progress(known)
    new = stream.part(slice(known, None)).with_changes((), None) if known else stream
    terms = replace(protocol, warmup=max(protocol.warmup - known, 0))
    if model.pending:
        counts = count_classes(new.labels, 2)
        terms = with_positive(terms, stream.schema.classes, counts, model.pending.class_counts)
    result = evaluate(model, new, terms, progress)
    remember_protocol(model, protocol)
    if is_remembered:
        model.history.add(stream)
        if known:  # its new rows may come again as a file of their own
            model.history.add(new)
    result = replace(result, protocol=replace(terms, warmup=protocol.warmup))
    return _after_blank_rows(result, known) if known else result


def remembers(stream: Stream, protocol: Protocol) -> bool:
    """An id tells a known row by itself, and a table of labels has no cells to tell it by."""
    return bool(protocol.label_rate) and "id" not in stream.stamps


def remember_protocol(model: Model, protocol: Protocol) -> None:
    model.history.protocol = {key: getattr(protocol, key) for key in _REMEMBERED}


def check_repeats(model: Model, stream: Stream, force: bool, can_skip: bool = True) -> int:
    """How many of the first rows to skip, since the model has learned them."""
    if not (known := model.history.learned_rows(stream)):
        return 0
    if not force and stream.labels[known:].max(initial=NO_LABEL) == NO_LABEL:
        raise UserError(
            f"the model has already learned these {known:,} rows; to learn and score them again, "
            "say --force"
        )
    if force or not can_skip:
        warn(f"the first {known:,} rows are learned again, so their scores flatter the model")
        return 0
    warn(f"the model has already learned the first {known:,} rows, and goes on after them")
    return known


def with_positive(
    protocol: Protocol, classes: Sequence[str], counts: Ints, earlier: Ints | None
) -> Protocol:
    """The model's `earlier` labels count too, as on one day the rare class may be the commoner."""
    if protocol.positive is not None or len(classes) != 2:
        return protocol
    total = counts if earlier is None else counts + np.pad(earlier, (0, 2 - len(earlier)))
    return replace(protocol, positive=classes[rarer_class(total)])


def _after_blank_rows(result: Result, rows: int) -> Result:
    """So that the result's rows are still the stream's."""

    def padded(array: np.ndarray, blank: float) -> np.ndarray:
        return np.concatenate([np.full((rows, *array.shape[1:]), blank, array.dtype), array])

    tables, kept = dict(result.tables), result.probabilities
    if result.alarms is not None:
        tables["alarms"] = {"row": result.alarms + rows}
    if result.times is not None:
        tables["times"] = {"time": padded(result.times, result.times[0])}
    tables["baselines"] = {"guesses": padded(tables["baselines"]["guesses"], NO_LABEL)}
    return replace(
        result,
        labels=padded(result.labels, NO_LABEL),
        predictions=padded(result.predictions, NO_LABEL),
        probabilities=None if kept is None else padded(kept, np.nan),
        shares=None,
        tables=tables,
    )
