"""The two tests of Frías-Blanco and others (2015), as in MOA.

Each marks where the mean was lowest, and compares what came after that with what came before.
"""

import math

from pydantic import Field

from driftlab._utils.arrays import Struct
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, NOTHING, WARNING
from driftlab.detectors.compiled.base import CompiledDetector, record_of
from driftlab.jit.decorators import helper, inlined

# A weighted average is a mean and the sum of its squared weights, which is 0 while it is empty.
Average = tuple[float, float]


class HddmASettings(Settings):
    drift_confidence: float = Field(default=0.001, gt=0, lt=1)
    """The significance level of an alarm."""
    warning_confidence: float = Field(default=0.005, gt=0, lt=1)
    """The significance level of a warning."""
    two_sided: bool = True
    """Whether it also starts afresh, without an alarm, when the mean falls."""


class HddmWSettings(HddmASettings):
    two_sided: bool = False
    """Whether it also starts afresh, without an alarm, when the mean falls."""
    weight: float = Field(default=0.05, gt=0, le=1)
    """Lambda: the weight of the newest input in the moving averages."""


HDDM_A = record_of(HddmASettings, "total low_total high_total", "low_count high_count")
HDDM_W = record_of(
    HddmWSettings,
    "squares low high to_low to_low_squares since_low since_low_squares "
    "to_high to_high_squares since_high since_high_squares",
)


class HddmA(CompiledDetector):
    """HDDM-A (Frías-Blanco and others, 2015): Hoeffding's bound on plain means."""

    settings_class, record_type, watches = HddmASettings, HDDM_A, "shares"


class HddmW(CompiledDetector):
    """HDDM-W (Frías-Blanco and others, 2015): McDiarmid's bound on weighted moving averages."""

    settings_class, record_type, watches = HddmWSettings, HDDM_W, "shares"


@helper
def hddm_a(d: Struct, x: float) -> int:
    if d.count == 0:
        d.total, d.low_total, d.high_total, d.low_count, d.high_count = 0.0, x, x, 1, 1
    d.count += 1
    d.total += x
    d.mean, log_term = d.total / d.count, math.log(1 / d.drift_confidence)
    margin = _margin(d.count, log_term)
    if d.low_total / d.low_count + _margin(d.low_count, log_term) >= d.mean + margin:
        d.low_total, d.low_count = d.total, d.count
    if d.high_total / d.high_count - _margin(d.high_count, log_term) <= d.mean - margin:
        d.high_total, d.high_count = d.total, d.count
    rise, fall = d.mean - d.low_total / d.low_count, d.high_total / d.high_count - d.mean
    is_warning = _is_significant(rise, d.low_count, d.count, d.warning_confidence)
    if _is_significant(rise, d.low_count, d.count, d.drift_confidence):
        d.count = 0
        return ALARM
    if d.two_sided and _is_significant(fall, d.high_count, d.count, d.drift_confidence):
        d.count = 0
    return WARNING if is_warning else NOTHING


@inlined
def _margin(count: int, log_term: float) -> float:
    return math.sqrt(1 / (2 * count) * log_term)


@inlined
def _is_significant(difference: float, mark: int, count: int, level: float) -> bool:
    if mark >= count or difference <= 0:
        return False
    return difference >= math.sqrt((count - mark) / mark * (1 / count) / 2 * math.log(2 / level))


@helper
def hddm_w(d: Struct, x: float) -> int:
    if d.count == 0:
        d.squares = d.to_low_squares = d.to_high_squares = 0.0
        d.since_low_squares = d.since_high_squares = 0.0
        d.low, d.high = math.inf, 5e-324  # Java's smallest double is positive
    d.count += 1
    d.mean, d.squares = _fed((d.mean, d.squares), x, d.weight)
    margin = math.sqrt(d.squares * math.log(1 / d.drift_confidence) / 2)

    if d.mean + margin < d.low:
        d.low, d.to_low, d.to_low_squares = d.mean + margin, d.mean, d.squares
        d.since_low_squares = 0.0
    else:
        d.since_low, d.since_low_squares = _fed((d.since_low, d.since_low_squares), x, d.weight)
    before, after = (d.to_low, d.to_low_squares), (d.since_low, d.since_low_squares)
    if _exceeds(after, before, d.drift_confidence):
        d.count = 0
        return ALARM
    is_warning = _exceeds(after, before, d.warning_confidence)

    if d.mean - margin > d.high:
        d.high, d.to_high, d.to_high_squares = d.mean - margin, d.mean, d.squares
        d.since_high_squares = 0.0
    else:
        d.since_high, d.since_high_squares = _fed((d.since_high, d.since_high_squares), x, d.weight)
    before, after = (d.to_high, d.to_high_squares), (d.since_high, d.since_high_squares)
    if d.two_sided and _exceeds(before, after, d.drift_confidence):
        d.count = 0
        return NOTHING
    return WARNING if is_warning else NOTHING


@inlined
def _fed(average: Average, x: float, weight: float) -> Average:
    (mean, squares), rest = average, 1 - weight
    if not squares:
        return x, 1.0
    return weight * x + rest * mean, weight * weight + rest * rest * squares


@inlined
def _exceeds(larger: Average, smaller: Average, level: float) -> bool:
    if not (larger[1] and smaller[1] and larger[0] > smaller[0]):
        return False
    return larger[0] - smaller[0] > math.sqrt((smaller[1] + larger[1]) * math.log(1 / level) / 2)
