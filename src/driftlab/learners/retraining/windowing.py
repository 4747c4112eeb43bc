"""The automaton paper's windowing baseline, which trains on the most recent rows."""

from typing import Any

from pydantic import Field

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.learners.batch.model import FittedModel
from driftlab.learners.retraining.recent_rows import RecentRows
from driftlab.learners.retraining.strategy import Strategy, StrategySettings
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class WindowingSettings(StrategySettings):
    window: int = Field(default=1000, ge=5, le=1_000_000)
    """The maximum size of the window, in rows."""
    shrinks: bool = True
    """Whether the window loses its oldest fifth at each drop in accuracy."""


class Windowing(Strategy):
    """Refits on a window that shrinks when accuracy drops (after Widmer and Kubat, 1996)."""

    settings_class = WindowingSettings
    settings: WindowingSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        self._window = RecentRows(self.settings.window, len(schema.features))

    def state(self) -> State:
        return super().state() | {"window": self._window.state()}

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        self._window.restore(saved.part("window"), self._seen)

    def _store_rows(self, rows: Floats, labels: Labels) -> None:
        self._window.extend(rows, labels)

    def _refit(self) -> tuple[FittedModel, Ints]:
        size = self._window.size
        if self.settings.shrinks:
            self._window.size = max(size - size // 5, min(size, self.settings.horizon))
        rows, labels, row_numbers = self._window.contents()
        return self._base.fit(rows, labels), row_numbers
