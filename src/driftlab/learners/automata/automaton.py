"""The paper's method: a lattice of cells selects the most relevant rows for training."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import Floats, Ints, Labels
from driftlab.detectors.sign_test import concept_changed
from driftlab.learners.automata.lattice import (
    lattice_state,
    new_lattice,
    restore_lattice,
    selected,
)
from driftlab.learners.automata.local_rules import TARGET_NEIGHBOURS, apply_change_rule, place
from driftlab.learners.batch.model import FittedModel
from driftlab.learners.retraining.strategy import Strategy, StrategySettings
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema


class AutomatonSettings(StrategySettings):
    lifetime: int = Field(default=2000, ge=10, le=1_000_000)
    """T / lambda: how many rows a cell stays active. It is used for training for half as long."""
    bins: int = Field(default=10, ge=2, le=10_000)
    """Cells along each numeric feature, over its range in the last `lifetime` rows."""
    scaling: Literal["robust", "recent"] = "robust"
    """Whether that range leaves out a few wild values, or takes them all."""
    radius: int = Field(default=0, ge=0, le=10_000)
    """The neighbourhood's radius in cells; 0 to choose it from the number of active cells."""
    neighbourhood: Literal["moore", "von-neumann", "cell"] = "moore"
    """The neighbourhood: a box (Eq. 3), a Manhattan ball, or only the cell itself."""
    max_neighbours: int = Field(default=2 * TARGET_NEIGHBOURS, ge=0, le=1_000_000)
    """A neighbourhood of more active cells is not local, and suppresses none; 0 for no limit."""
    history: bool = False
    """Whether a cell keeps its earlier rows, which then vote as neighbours, or is overwritten."""
    noise_rule: bool = True
    """Whether a new row is suppressed if most of its neighbours have another class."""
    change_rule: bool = True
    """Whether a change suppresses the neighbours that contradict the misclassified rows. The sign
    test raises its alarms either way."""


class Automaton(Strategy):
    """A cellular automaton that selects a base learner's training rows (Hashemi and others).

    Event `changes`: the rows at which the sign test found a change of concept.
    """

    settings_class = AutomatonSettings
    settings: AutomatonSettings

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        settings = self.settings
        self._lattice = new_lattice(
            schema,
            settings.lifetime,
            settings.bins,
            settings.radius,
            settings.neighbourhood,
            settings.history,
            settings.noise_rule,
            settings.max_neighbours,
            settings.scaling == "robust",
        )

    def compile(self) -> None:
        super().compile()
        self._store_rows(np.zeros((0, len(self.schema.features))), np.zeros(0, np.int32))
        apply_change_rule(self._lattice, np.zeros(0, np.int64))
        concept_changed(np.ones(1, bool), 1, 0)

    def state(self) -> State:
        return super().state() | {"lattice": lattice_state(self._lattice, self._seen)}

    def restore(self, saved: SavedState) -> None:
        super().restore(saved)
        restore_lattice(self._lattice, saved.part("lattice"), self._seen)

    def _store_rows(self, rows: Floats, labels: Labels) -> None:
        place(self._lattice, rows, labels, self._seen)

    def _handle_change(self) -> bool:
        horizon = self.settings.horizon
        if not concept_changed(self._outcomes, horizon, self._threshold):
            return False
        if self.settings.change_rule:
            misclassified = self._seen - horizon + np.flatnonzero(~self._outcomes[-horizon:])
            apply_change_rule(self._lattice, misclassified)
        if self.listener:
            self.listener("changes", {"row": np.array([self._seen])})
        return True

    def _refit(self) -> tuple[FittedModel | None, Ints]:
        lattice = self._lattice
        slots = selected(lattice, self._seen)
        model = (
            self._base.fit(lattice.rows.take(slots, axis=0), lattice.labels[slots])
            if len(slots)
            else self._model
        )
        return model, lattice.arrivals[slots]
