"""ADWIN as a detector. Learners call the window's own functions."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import Struct
from driftlab._utils.settings import Settings
from driftlab.detectors.adwin import (
    ADWIN,
    CLOCK,
    DELTA,
    estimate,
    load_windows,
    update,
    windows_state,
)
from driftlab.detectors.base import ALARM, NOTHING
from driftlab.detectors.compiled.base import CompiledDetector, record_of
from driftlab.jit.decorators import helper
from driftlab.state import SavedState, State

# A value is clipped to so many ranges beyond the extremes so far. One wild value would otherwise
# swell the window's variance, and hide every later change.
_REACH = 3
_ROUNDING = 1e-9  # a smaller share of the values' size is the rounding error of the sums


class AdwinSettings(Settings):
    delta: float = Field(default=DELTA, gt=0, lt=1)
    """The significance level. A larger value detects changes sooner, with more false alarms."""
    value_range: float = Field(default=0, ge=0)
    """How far apart two values can be. 0 measures that from the values, so that the unit does not
    matter. MOA and River take it to be 1."""
    clock: int = Field(default=CLOCK, ge=1, le=10**9)
    """The inputs from one test to the next."""
    rises_only: bool = False
    """Whether a fall of the mean passes without an alarm. In reset the default is true."""


# The extremes so far, and whether there has been a third value.
ADWIN_DETECTOR = record_of(AdwinSettings, "low high", "varied")


class Adwin(CompiledDetector):
    """ADWIN (Bifet and Gavaldà, 2007): a window that shrinks when its two ends differ."""

    settings_class, record_type, watches = AdwinSettings, ADWIN_DETECTOR, "numbers"

    def __init__(self, features: int, **parameters: Any) -> None:
        super().__init__(features, **parameters)
        self.monitor = self.monitor._replace(adwin=np.zeros(1, ADWIN))

    def state(self) -> State:
        return super().state() | {"adwin": windows_state(self.monitor.adwin)}

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        self.monitor.adwin[:] = load_windows(saved.part("adwin"), 1)


@helper
def adwin(d: Struct, window: Struct, x: float) -> int:
    if d.count == 0:
        d.low, d.high, d.mean = x, x, math.nan
    reach, before = _REACH * (d.high - d.low), d.mean
    if not d.value_range and d.count >= CLOCK and reach > 0:
        x = min(max(x, d.low - reach), d.high + reach)
    was_cut = update(window, x, d.delta, d.value_range or _measure_range(d, window, x), d.clock)
    d.count, d.mean = d.count + 1, estimate(window)
    return ALARM if was_cut and (d.mean > before or not d.rises_only) else NOTHING


@helper
def _measure_range(d: Struct, window: Struct, x: float) -> float:
    """The gap between the values of a stream that has only two, and otherwise six deviations.

    Unlike the extremes, the deviation follows the window when it shrinks.
    """
    if d.low < d.high and x != d.low and x != d.high:
        d.varied = 1
    d.low, d.high = min(d.low, x), max(d.high, x)
    if not d.varied:
        return d.high - d.low
    deviation = math.sqrt(max(window.scatter, 0) / window.width)
    return max(6 * deviation, _ROUNDING * max(-d.low, d.high))
