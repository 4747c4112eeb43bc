"""A compiled detector keeps its settings and its state in one record, beside a window of inputs."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from driftlab._utils.arrays import LARGEST, Floats, Labels, read_only
from driftlab._utils.settings import Settings
from driftlab.detectors.adwin import ADWIN
from driftlab.detectors.base import DriftDetector, Signals
from driftlab.jit.references import by_reference
from driftlab.state import SavedState, State

MAX_WINDOW = 1_000_000


@by_reference
class Monitor(NamedTuple):
    """Every detector has this one type, so that a loop over them is compiled only once."""

    kind: int  # the place of its class in `dispatch.KINDS`
    record: np.ndarray  # as bytes
    window: Floats  # a ring of the latest inputs
    scratch: Floats = np.zeros(0)  # KSWIN's
    adwin: np.ndarray = np.zeros(0, ADWIN)


def record_of(settings: type[Settings], floats: str = "", counts: str = "", **arrays: int) -> Any:
    """The settings, and then the state. A step that finds a `count` of 0 starts afresh."""
    fields: list[Any] = [
        (name, float if field.annotation is float else np.int64)
        for name, field in settings.model_fields.items()
    ]
    fields += [(name, float) for name in ("mean", *floats.split())]
    fields += [(name, np.int64) for name in ("count", *counts.split())]
    return np.dtype(fields + [(name, np.int64, size) for name, size in arrays.items()])


class CompiledDetector(DriftDetector):
    record_type: ClassVar[np.dtype]

    def __init__(self, features: int, **parameters: Any) -> None:
        from driftlab.detectors.compiled.dispatch import KINDS  # which imports the subclasses

        super().__init__(features, **parameters)
        record = np.zeros(self.record_type.itemsize, np.uint8)
        window = np.zeros(getattr(self.settings, "window_size", 0))
        self.monitor = Monitor(KINDS.index(type(self)), record, window)
        for name, value in self.settings:
            self._record[name] = value
        self._record["mean"] = np.nan

    @property
    def measure(self) -> float:
        return self._record["mean"].item()

    @property
    def _record(self) -> np.ndarray:
        return self.monitor.record.view(self.record_type)

    def watch(self, rows: Floats, labels: Labels) -> Signals:
        from driftlab.detectors.compiled.dispatch import watch

        signals = np.empty(len(rows), np.int8)
        return signals[: watch(self.monitor, read_only(rows, np.float64), signals)]

    def compile(self) -> None:
        self.watch(np.zeros((0, 1)), np.zeros(0, np.int32))

    def state(self) -> State:
        learned = {name: self._record[name][0] for name in self._state_fields()}
        return learned | {"window": self.monitor.window}

    def restore(self, saved: SavedState) -> None:
        """No count can lead outside the window, since the steps take them modulo its length."""
        for name in self._state_fields():
            field = self._record[name]
            read = saved.floats if field.dtype.kind == "f" else saved.integers
            field[0] = read(name, *field.shape[1:])
        window = self.monitor.window
        window[:] = saved.floats("window", len(window), within=(-LARGEST, LARGEST))

    def _state_fields(self) -> tuple[str, ...]:
        return (self.record_type.names or ())[len(self.settings_class.model_fields) :]
