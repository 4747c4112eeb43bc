"""A stream's times. They are held as floats: a date counts microseconds from 1970, in UTC."""

from collections.abc import Callable

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab._utils.errors import UserError, warn

NUMBERS, DATES, ZONED = "numbers", "dates without a zone", "dates with a zone"
TIME_KINDS = ("", NUMBERS, DATES, ZONED)  # the first until a time has been read


def per_second(kind: str) -> float:
    return 1e6 if kind in (DATES, ZONED) else 1.0


def as_moments(times: Floats, kind: str) -> np.ndarray:
    """The times as the user knows them: numbers, or NumPy's dates."""
    return times if kind == NUMBERS else times.astype("M8[us]")


def as_texts(times: Floats, kind: str) -> list[str]:
    if kind == NUMBERS:
        return [f"{time:.16g}" for time in times]
    texts = np.datetime_as_string(as_moments(times, kind)).tolist()
    return [text.removesuffix(".000000") + "Z" * (kind == ZONED) for text in texts]


def check_order(times: Floats, clock: float, kind: str, place: Callable[[int], str]) -> None:
    """`clock` is the time of the row before these, and `place` names a row by its index."""
    before = np.append(clock, times[:-1])
    for at in np.flatnonzero(~(times >= before))[:1].tolist():
        if np.isnan(times[at]):
            raise UserError(f"{place(at)} has no time")
        now, then = as_texts(np.array([times[at], before[at]]), kind)
        whose = "the row before" if at else "the model's last row"
        remedy = "" if at else ", unless the command has --force"
        raise UserError(
            f"{place(at)} has the time {now}, and {whose} has {then}; times must not fall{remedy}"
        )


def check_label_times(
    label_times: Floats, times: Floats, kind: str, place: Callable[[int], str]
) -> None:
    for at in np.flatnonzero(label_times < times)[:1].tolist():
        known, time = as_texts(np.array([label_times[at], times[at]]), kind)
        remedy = "; a date alone means midnight, so add an hour" * ("T00:00:00" in known)
        raise UserError(
            f"{place(at)} has the label time {known}, before its row's time, {time}{remedy}"
        )


def check_seconds(times: Floats, kind: str) -> None:
    """A duration such as 3h has a meaning among numbers only if they count seconds."""
    if kind != NUMBERS or not len(times) or 1e9 <= times[0] < 1e10:  # Unix time
        return
    if times[0] >= 1e10 or 19_000_101 <= times[0] <= times[-1] <= 21_001_231:
        raise UserError(
            f"a duration needs times in seconds, and {times[0]:.16g} looks like something else; "
            "write the times as dates, such as 2024-03-01 12:00"
        )
    warn("the times are numbers, and are taken as seconds")
