"""The contract that every drift detector keeps."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.settings import Settings
from driftlab.state import SavedState, State

NOTHING, WARNING, ALARM = range(3)
Signals = NDArray[np.int8]


class DriftDetector(ABC):
    """Gives a signal for each input. The signals do not depend on how the inputs are split up."""

    settings_class: ClassVar[type[Settings]] = Settings
    # An error is 1 for a wrong prediction and 0 for a right one. A share is anything from 0 to 1.
    # All but rows come as rows of one feature, and their labels are ignored.
    watches: ClassVar[Literal["errors", "shares", "numbers", "rows"]]

    def __init__(self, features: int, **parameters: Any) -> None:
        self.features = features
        self.settings = self.settings_class.parse(parameters)

    @property
    def measure(self) -> float:
        """The inputs' recent mean or, for rows, the latest test statistic. NaN without one."""
        return math.nan

    @abstractmethod
    def watch(self, rows: Floats, labels: Labels) -> Signals:
        """The signal of each input up to the first alarm. It leaves the later inputs alone.

        It stops there because an alarm may replace the learner whose errors those were.
        """

    def compile(self) -> None:  # noqa: B027
        """Compile or load all the code that `watch` will need."""

    def state(self) -> State:
        """All that it has seen. The names are part of the saved format."""
        raise NotImplementedError

    def restore(self, saved: SavedState) -> None:
        """Make a new detector go on from a state."""
        raise NotImplementedError
