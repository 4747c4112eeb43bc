"""The detectors by name."""

from driftlab._utils.errors import unknown
from driftlab.detectors.angle import AngleDetector
from driftlab.detectors.base import DriftDetector
from driftlab.detectors.compiled import adwin, charts, ddm, hddm, kswin, windows
from driftlab.detectors.ranks import RankDetector
from driftlab.detectors.sign_test import SignTest

DETECTORS: dict[str, type[DriftDetector]] = {
    "ddm": ddm.Ddm,
    "eddm": ddm.Eddm,
    "rddm": ddm.Rddm,
    "hddm-a": hddm.HddmA,
    "hddm-w": hddm.HddmW,
    "page-hinkley": charts.PageHinkley,
    "cusum": charts.Cusum,
    "ewma": charts.Ewma,
    "stepd": windows.Stepd,
    "fhddm": windows.Fhddm,
    "kswin": kswin.Kswin,
    "adwin": adwin.Adwin,
    "pca": AngleDetector,
    "stat": RankDetector,
    "sign-test": SignTest,
}


def detector_class(name: str) -> type[DriftDetector]:
    if name not in DETECTORS:
        raise unknown("detector", name, DETECTORS)
    return DETECTORS[name]
