"""A span of a stream: a number of rows, or a duration such as 3h."""

import re
from datetime import timedelta
from numbers import Integral
from typing import Any

import numpy as np

from driftlab._utils.errors import UserError

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "min": 60, "s": 1, "ms": 0.001}
_DURATION = re.compile(r"(\d+\.?\d*)\s*([a-z]+)")
_LONGEST = 1000 * 365 * _SECONDS["d"]

# Rows, or a duration in its shortest spelling. Unlike a timedelta, both go into JSON as they are.
Span = int | str


def parse_span(given: Any) -> Span:
    if isinstance(given, np.timedelta64):
        given = given.astype("m8[us]").item()
    if isinstance(given, timedelta):
        given = f"{given.total_seconds():f}s"
    text = str(given).strip()
    if text.startswith("-"):
        raise UserError(f"{text} cannot be negative")
    if isinstance(given, Integral) or re.fullmatch(r"\d[\d_]*", text):
        return int(given)
    if not ((match := _DURATION.fullmatch(text)) and match[2] in _SECONDS):
        raise UserError(
            f"{text!r} is neither a number of rows nor a duration such as 90s, 3h or 7d"
        )
    if (total := round(float(match[1]) * _SECONDS[match[2]], 6)) > _LONGEST:
        raise UserError(f"{text} is longer than the limit of 1,000 years")
    unit = next((unit for unit in "dhm" if total and total % _SECONDS[unit] == 0), "s")
    return f"{total / _SECONDS[unit]:f}".rstrip("0").rstrip(".") + unit


def seconds(duration: str) -> float:
    """The length of a duration that `parse_span` has returned."""
    return float(duration[:-1]) * _SECONDS[duration[-1]]


def describe_delay(delay: Span) -> str:
    return f"{delay} late" if isinstance(delay, str) else f"{delay:,} rows late"
