"""Two tests of the error rate in a sliding window."""

import math

from pydantic import Field

from driftlab._utils.arrays import Floats, Struct
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, NOTHING, WARNING
from driftlab.detectors.compiled.base import MAX_WINDOW, CompiledDetector, record_of
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.normal import normal_cdf


class StepdSettings(Settings):
    window_size: int = Field(default=30, ge=1, le=MAX_WINDOW)
    """The recent inputs, which are compared with all the earlier ones."""
    drift_confidence: float = Field(default=0.003, gt=0, lt=1)
    """The significance level of an alarm."""
    warning_confidence: float = Field(default=0.05, gt=0, lt=1)
    """The significance level of a warning."""


class FhddmSettings(Settings):
    window_size: int = Field(default=100, ge=1, le=MAX_WINDOW)
    """The recent inputs, whose accuracy is compared with the best so far."""
    delta: float = Field(default=1e-6, gt=0, lt=1)
    """The significance level of an alarm."""


STEPD = record_of(StepdSettings, "recent_errors older_errors")
FHDDM = record_of(FhddmSettings, "recent_errors best")


class Stepd(CompiledDetector):
    """STEPD (Nishida and Yamauchi, 2007): a two-sided test of equal proportions, as in MOA."""

    settings_class, record_type, watches = StepdSettings, STEPD, "errors"


class Fhddm(CompiledDetector):
    """FHDDM (Pesaranghader and Viktor, 2016): recent accuracy falls below its best, as in River."""

    settings_class, record_type, watches = FhddmSettings, FHDDM, "errors"


@helper
def stepd(d: Struct, window: Floats, x: float) -> int:
    if d.count == 0:
        d.older_errors = 0.0
    d.older_errors += _slide(d, window, x)
    recent, older = len(window), d.count - len(window)
    if older < recent:
        return NOTHING
    older_right, recent_right = older - d.older_errors, recent - d.recent_errors
    h, p = 1 / older + 1 / recent, (older_right + recent_right) / d.count
    # As in MOA, a constant input makes this infinite, and so raises an alarm.
    z = (abs(older_right / older - recent_right / recent) - h / 2) / math.sqrt(p * (1 - p) * h)
    p_value = 2 * (1 - normal_cdf(abs(z)))
    if p_value < d.drift_confidence:
        d.count = 0
        return ALARM
    return WARNING if p_value < d.warning_confidence else NOTHING


@helper
def fhddm(d: Struct, window: Floats, x: float) -> int:
    if d.count == 0:
        d.best = 0.0
    _slide(d, window, x)
    if d.count < len(window):
        return NOTHING
    accuracy = (len(window) - d.recent_errors) / len(window)
    d.best = max(d.best, accuracy)
    if d.best - accuracy > math.sqrt(math.log(1 / d.delta) / (2 * len(window))):
        d.count = 0
        return ALARM
    return NOTHING


@inlined
def _slide(d: Struct, window: Floats, x: float) -> float:
    """Put an input in the window, and return the one that leaves it, or 0."""
    at = d.count % len(window)
    leaving = window[at] if d.count >= len(window) else 0.0
    d.recent_errors = d.recent_errors + x - leaving if d.count else x
    window[at], d.count = x, d.count + 1
    d.mean = d.recent_errors / min(d.count, len(window))
    return leaving
