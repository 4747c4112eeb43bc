"""The drift detection method and its two descendants, as in MOA."""

import math

from pydantic import Field

from driftlab._utils.arrays import Floats, Struct
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, NOTHING, WARNING
from driftlab.detectors.compiled.base import MAX_WINDOW, CompiledDetector, record_of
from driftlab.jit.decorators import helper, inlined

_EDDM_MIN_COUNT, _EDDM_WARNING, _EDDM_DRIFT = 30, 0.95, 0.9


class DdmSettings(Settings):
    min_instances: int = Field(default=30, ge=1, le=10**9)
    """The inputs before the first alarm."""
    warning_level: float = Field(default=2, ge=0)
    """It warns when the error rate is this many standard errors above its best."""
    drift_level: float = Field(default=3, ge=0)
    """It raises an alarm at this many."""


class RddmSettings(Settings):
    min_instances: int = Field(default=129, ge=1, le=10**9)
    """The inputs before the first signal."""
    warning_level: float = Field(default=1.773, ge=0)
    """It warns when the error rate is this many standard errors above its best."""
    drift_level: float = Field(default=2.258, ge=0)
    """It raises an alarm at this many."""
    max_concept: int = Field(default=40_000, ge=1, le=10**9)
    """After this many inputs it starts again from those in its window, without an alarm."""
    window_size: int = Field(default=7000, ge=1, le=MAX_WINDOW)
    """The inputs that it keeps."""
    warning_limit: int = Field(default=1400, ge=1, le=10**9)
    """A warning that lasts for more inputs becomes an alarm."""


DDM = record_of(DdmSettings, "best_mean best_deviation")
RDDM = record_of(RddmSettings, "best_mean best_deviation", "inputs stored warnings")
EDDM = record_of(Settings, "gap scatter best", "errors last_error warning")


class Ddm(CompiledDetector):
    """DDM (Gama and others, 2004): the error rate rises above the best that it has been."""

    settings_class, record_type, watches = DdmSettings, DDM, "shares"


class Rddm(CompiledDetector):
    """RDDM (Barros and others, 2017): DDM that forgets old inputs, to stay sensitive."""

    settings_class, record_type, watches = RddmSettings, RDDM, "errors"


class Eddm(CompiledDetector):
    """EDDM (Baena-García and others, 2006): the gaps between errors shrink."""

    record_type, watches = EDDM, "errors"


@helper
def ddm(d: Struct, x: float) -> int:
    if d.count == 0:
        d.mean, d.best_mean, d.best_deviation = 1.0, math.inf, math.inf
    deviation = _add(d, x)
    if d.count < d.min_instances - 1:
        return NOTHING
    if d.mean + deviation <= d.best_mean + d.best_deviation:
        d.best_mean, d.best_deviation = d.mean, deviation
    if d.count >= d.min_instances and _exceeds(d, deviation, d.drift_level):
        d.count = 0
        return ALARM
    return WARNING if _exceeds(d, deviation, d.warning_level) else NOTHING


@helper
def rddm(d: Struct, window: Floats, x: float) -> int:
    if d.count == 0:
        d.mean, d.best_mean, d.best_deviation = 1.0, math.inf, math.inf
    window[d.inputs % len(window)] = x
    d.inputs, d.stored = d.inputs + 1, min(d.stored + 1, len(window))
    deviation = _add(d, x)
    if d.count < d.min_instances:
        return NOTHING
    _note_best(d, deviation)
    if _exceeds(d, deviation, d.drift_level):
        d.stored = min(d.stored, d.warnings + 1)
    elif not _exceeds(d, deviation, d.warning_level):
        d.warnings = 0
        if d.count >= d.max_concept:
            _replay(d, window, False)
        return NOTHING
    elif d.warnings < d.warning_limit:
        d.warnings += 1
        return WARNING
    else:
        d.stored = 1
    _replay(d, window, True)
    return ALARM


@helper
def _replay(d: Struct, window: Floats, after_alarm: bool) -> None:
    d.count, d.warnings, d.mean = 0, 0, 1.0
    if after_alarm:
        d.best_mean = d.best_deviation = math.inf
    for number in range(d.inputs - d.stored, d.inputs):
        deviation = _add(d, window[number % len(window)])
        if after_alarm and d.count > d.min_instances:
            _note_best(d, deviation)


@inlined
def _add(d: Struct, x: float) -> float:
    """Update the error rate, and return its standard error."""
    d.count += 1
    d.mean += (x - d.mean) / d.count
    return math.sqrt(d.mean * (1 - d.mean) / d.count)


@inlined
def _note_best(d: Struct, deviation: float) -> None:
    if d.mean + deviation < d.best_mean + d.best_deviation:
        d.best_mean, d.best_deviation = d.mean, deviation


@inlined
def _exceeds(d: Struct, deviation: float, level: float) -> bool:
    return d.mean + deviation > d.best_mean + level * d.best_deviation


@helper
def eddm(d: Struct, x: float) -> int:
    if d.count == 0:
        d.errors = d.last_error = d.warning = 0
        d.gap = d.scatter = d.best = 0.0
    d.count += 1
    d.errors += x == 1
    d.mean = d.errors / d.count
    if x == 1:  # until the next error, a warning stays on
        gap, before = d.count - d.last_error, d.gap
        d.gap += (gap - before) / d.errors
        d.scatter += (gap - d.gap) * (gap - before)
        d.last_error, d.warning = d.count, 0
        reach = d.gap + 2 * math.sqrt(d.scatter / d.errors)
        if reach > d.best:
            d.best = reach if d.count >= _EDDM_MIN_COUNT else d.best
        elif d.errors > _EDDM_MIN_COUNT:
            if reach / d.best < _EDDM_DRIFT:
                d.count = 0
                return ALARM
            d.warning = reach / d.best < _EDDM_WARNING
    return WARNING if d.warning else NOTHING
