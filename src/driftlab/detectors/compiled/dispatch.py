"""One compiled entry to all the compiled detectors."""

from driftlab._utils.arrays import Floats
from driftlab.detectors.base import ALARM, Signals
from driftlab.detectors.compiled.adwin import ADWIN_DETECTOR, Adwin, adwin
from driftlab.detectors.compiled.base import Monitor
from driftlab.detectors.compiled.charts import (
    CUSUM,
    EWMA,
    PAGE_HINKLEY,
    Cusum,
    Ewma,
    PageHinkley,
    cusum,
    ewma,
    page_hinkley,
)
from driftlab.detectors.compiled.ddm import DDM, EDDM, RDDM, Ddm, Eddm, Rddm, ddm, eddm, rddm
from driftlab.detectors.compiled.hddm import HDDM_A, HDDM_W, HddmA, HddmW, hddm_a, hddm_w
from driftlab.detectors.compiled.kswin import KSWIN, Kswin, kswin
from driftlab.detectors.compiled.windows import FHDDM, STEPD, Fhddm, Stepd, fhddm, stepd
from driftlab.jit.decorators import helper, single_typed
from driftlab.jit.references import as_record

KINDS = (Ddm, Eddm, Rddm, HddmA, HddmW, PageHinkley, Cusum, Ewma, Stepd, Fhddm, Kswin, Adwin)


@helper
def step(monitor: Monitor, x: float) -> int:
    """The signal of one input. The cases are in the order of `KINDS`."""
    kind, record, window = monitor.kind, monitor.record, monitor.window
    if kind == 0:
        return ddm(as_record(record, DDM), x)
    if kind == 1:
        return eddm(as_record(record, EDDM), x)
    if kind == 2:
        return rddm(as_record(record, RDDM), window, x)
    if kind == 3:
        return hddm_a(as_record(record, HDDM_A), x)
    if kind == 4:
        return hddm_w(as_record(record, HDDM_W), x)
    if kind == 5:
        return page_hinkley(as_record(record, PAGE_HINKLEY), x)
    if kind == 6:
        return cusum(as_record(record, CUSUM), x)
    if kind == 7:
        return ewma(as_record(record, EWMA), x)
    if kind == 8:
        return stepd(as_record(record, STEPD), window, x)
    if kind == 9:
        return fhddm(as_record(record, FHDDM), window, x)
    if kind == 10:
        return kswin(as_record(record, KSWIN), window, monitor.scratch, x)
    return adwin(as_record(record, ADWIN_DETECTOR), monitor.adwin[0], x)


@single_typed
def watch(monitor: Monitor, rows: Floats, signals: Signals) -> int:
    """Fill `signals` up to the first alarm, and return how many that makes."""
    for i in range(len(rows)):
        signals[i] = step(monitor, rows[i, 0])
        if signals[i] == ALARM:
            return i + 1
    return len(rows)
