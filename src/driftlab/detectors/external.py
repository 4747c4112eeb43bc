"""Other people's detectors: any object with `update(error)` and `drift_detected`, as in River."""

import inspect
from typing import Any

import numpy as np

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.errors import UserError, blaming
from driftlab.detectors.base import ALARM, NOTHING, WARNING, DriftDetector, Signals


class ExternalDetector(DriftDetector):
    watches = "errors"

    def __init__(self, detector: Any) -> None:
        super().__init__(1)
        self._detector, self._name = detector, type(detector).__name__
        if not callable(getattr(detector, "update", None)):
            raise UserError(f"the detector {self._name} has no method update(error)")
        for flag in ("drift_detected", "warning_detected"):
            if inspect.isfunction(getattr(type(detector), flag, None)):
                raise UserError(f"{self._name}.{flag} must be True or False, and not a method")

    def watch(self, rows: Floats, labels: Labels) -> Signals:
        detector, signals = self._detector, []
        with blaming(f"the detector {self._name} failed"):
            for error in rows[:, 0].astype(int).tolist():
                detector.update(error)
                if detector.drift_detected:
                    signals.append(ALARM)
                    break
                signals.append(WARNING if getattr(detector, "warning_detected", 0) else NOTHING)
        return np.array(signals, np.int8)
