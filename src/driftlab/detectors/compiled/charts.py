"""Control charts, as in MOA. They watch for a rise in the mean."""

import math

from pydantic import Field

from driftlab._utils.arrays import Struct
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, NOTHING, WARNING
from driftlab.detectors.compiled.base import CompiledDetector, record_of
from driftlab.jit.decorators import helper, inlined


class ChartSettings(Settings):
    min_instances: int = Field(default=30, ge=1, le=10**9)
    """The inputs before the first alarm."""


class CusumSettings(ChartSettings):
    delta: float = Field(default=0.005, ge=0)
    """A rise that is smaller than this is tolerated. It has the inputs' unit."""
    threshold: float = Field(default=50, gt=0)
    """The sum of the rises that raises an alarm. It has the inputs' unit."""


class PageHinkleySettings(CusumSettings):
    alpha: float = Field(default=0.9999, gt=0, le=1)
    """The factor by which the sum fades with each input."""


class EwmaSettings(ChartSettings):
    weight: float = Field(default=0.2, gt=0, le=1)
    """Lambda: the weight of the newest input in the moving average."""


CUSUM = record_of(CusumSettings, "rise")
PAGE_HINKLEY = record_of(PageHinkleySettings, "rise")
EWMA = record_of(EwmaSettings, "total average")


class Cusum(CompiledDetector):
    """CUSUM (Page, 1954): the sum of the rises above the mean, which never falls below 0."""

    settings_class, record_type, watches = CusumSettings, CUSUM, "numbers"


class PageHinkley(CompiledDetector):
    """The Page-Hinkley test (Page, 1954) in MOA's form, which subtracts no running minimum."""

    settings_class, record_type, watches = PageHinkleySettings, PAGE_HINKLEY, "numbers"


class Ewma(CompiledDetector):
    """The EWMA chart (Ross and others, 2012), set for one false alarm in about 400 inputs."""

    settings_class, record_type, watches = EwmaSettings, EWMA, "shares"


@helper
def cusum(d: Struct, x: float) -> int:
    _add(d, x)
    d.rise = max(0.0, d.rise + x - d.mean - d.delta)
    return _signal(d)


@helper
def page_hinkley(d: Struct, x: float) -> int:
    _add(d, x)
    d.rise = d.alpha * d.rise + (x - d.mean - d.delta)
    return _signal(d)


@inlined
def _add(d: Struct, x: float) -> None:
    if d.count == 0:
        d.mean = d.rise = 0.0
    d.count += 1
    d.mean += (x - d.mean) / d.count


@inlined
def _signal(d: Struct) -> int:
    if d.count >= d.min_instances - 1 and d.rise > d.threshold:
        d.count = 0
        return ALARM
    return NOTHING


@helper
def ewma(d: Struct, x: float) -> int:
    if d.count == 0:
        d.total = d.average = 0.0
    d.count += 1
    d.total += x
    d.average += d.weight * (x - d.average)
    p = d.mean = d.total / d.count
    if d.average <= p:  # no limit is below the mean, and the powers are slow
        return NOTHING
    settled = 1 - math.pow(1 - d.weight, 2.0 * d.count)
    deviation = math.sqrt(p * (1 - p) * d.weight * settled / (2 - d.weight))
    # The paper's polynomial for an average run length of 400.
    limit = 3.97 - 6.56 * p + 48.73 * p**3.0 - 330.13 * p**5.0 + 848.18 * p**7.0
    if d.count >= d.min_instances and d.average > p + limit * deviation:
        d.count = 0
        return ALARM
    is_near = d.count >= d.min_instances - 1 and d.average > p + 0.5 * limit * deviation
    return WARNING if is_near else NOTHING
