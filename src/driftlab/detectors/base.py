"""The base class of the drift detectors."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.settings import Settings


class DriftDetector(ABC):
    """A drift detector. Its alarms do not depend on how the rows are split into blocks."""

    settings_class: ClassVar[type[Settings]]
    watches_rows: ClassVar[bool] = True  # False if it takes single numbers, such as errors

    def __init__(self, features: int, **parameters: Any) -> None:
        self.features = features
        self.settings = self.settings_class.parse(parameters)
        self.measure = math.nan  # the latest test statistic

    @abstractmethod
    def update(self, rows: Floats, labels: Labels) -> bool:
        """Process the next rows and their labels. Returns whether any row raised an alarm."""
