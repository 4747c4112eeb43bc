"""The contract that every detector keeps."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.settings import Settings


class DriftDetector(ABC):
    """Its alarms do not depend on how the rows are cut into blocks."""

    settings_class: ClassVar[type[Settings]]
    watches_rows: ClassVar[bool] = True  # or else one number at a time, such as an error

    def __init__(self, features: int, **parameters: Any) -> None:
        self.features = features
        self.settings = self.settings_class.parse(parameters)
        self.measure = math.nan  # what it last judged by

    @abstractmethod
    def update(self, rows: Floats, labels: Labels) -> bool:
        """Take the next rows, with their classes. Returns whether any of them raised an alarm."""
