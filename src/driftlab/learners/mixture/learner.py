"""The experts and their mixer as one learner."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Columns, Flags, Floats
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, kernel
from driftlab.jit.reductions import copy_into, first_largest, sum_of
from driftlab.learners.base import Block, Learner
from driftlab.learners.mixture import forest, history, linear, mixer, neighbours, stored
from driftlab.learners.mixture.window import Window, add, is_due, new_window, rescale
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

RESCALING_PERIOD = 128

# Each group's experts, by their horizons in rows; 0 where there is none.
GROUPS = {
    "neighbours": neighbours.EXPERTS,
    "forest": forest.EXPERTS,
    "linear": linear.EXPERTS,
    "label_history": history.EXPERTS,
    "prior": (history.PRIOR_ROWS,),
}
_FOREST, _LINEAR, _HISTORY, _PRIOR, _EXPERTS = np.cumsum([*map(len, GROUPS.values())]).tolist()


class MixtureSettings(Settings):
    neighbours: bool = True
    """The experts that ask the nearest of the latest rows."""
    forest: bool = True
    """The experts that are small forests, regrown from the latest rows."""
    linear: bool = True
    """The experts that are softmax regressions."""
    label_history: bool = False
    """The experts that go by the order of the labels alone, which flatters some benchmarks."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the forests."""


class Panel(NamedTuple):
    active: Flags  # of each expert
    known: Flags  # of each class: whether it has been seen
    window: Window
    search: neighbours.Search
    forests: forest.Forests
    regressions: linear.Linear
    evidence: Floats  # scratch space: experts x classes


class Mixture(Learner):
    """Neighbours, forests and regressions over several horizons, mixed online. Our own."""

    settings_class = MixtureSettings
    settings: MixtureSettings
    untrained_prediction = 0
    uses_past_predictions = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        classes, wanted = len(schema.classes), dict(self.settings)
        active = np.array([wanted.get(group, True) for group, own in GROUPS.items() for _ in own])
        self._panel = Panel(
            active,
            np.zeros(classes, bool),
            new_window(schema),
            neighbours.new_search(len(schema.features)),
            forest.new_forests(classes, self.settings.seed),
            linear.new_linear(schema),
            np.zeros((_EXPERTS, classes)),
        )
        self._mixer = mixer.new_mixer(active, classes)
        self._waiting = mixer.new_waiting(_EXPERTS, classes)

    def snapshot(self) -> dict[str, Columns]:
        groups, horizons = zip(*((g, h) for g, own in GROUPS.items() for h in own), strict=True)
        columns = {"group": groups, "horizon": horizons, "weight": self._mixer.weights}
        return {"weights": {name: np.array(v)[self._panel.active] for name, v in columns.items()}}

    def state(self) -> State:
        panel = self._panel
        return {
            "known": panel.known.astype(np.int64),
            "window": stored.window_state(panel.window),
            "forests": stored.forests_state(panel.forests),
            "linear": stored.linear_state(panel.regressions),
            "mixer": stored.mixer_state(self._mixer, self._waiting),
        }

    def restore(self, saved: SavedState) -> None:
        panel = self._panel
        panel.known[:] = saved.integers("known", "classes", below=2)
        stored.restore_window(panel.window, saved.part("window"))
        stored.restore_forests(panel.forests, saved.part("forests"), len(self.schema.features))
        stored.restore_linear(panel.regressions, saved.part("linear"))
        stored.restore_mixer(self._mixer, self._waiting, saved.part("mixer"))

    def _run(self, block: Block) -> None:
        _follow(self._panel, self._mixer, self._waiting, block)


@kernel
def _follow(panel: Panel, judge: mixer.Mixer, waiting: mixer.Waiting, block: Block) -> None:
    rows, labels, queries, delayed, predictions, votes, _ = block
    for i in range(len(rows)):
        _consult(panel, queries[i])
        mixer.mix(judge, panel.evidence, panel.known)
        predictions[i] = first_largest(judge.odds, len(judge.odds))
        if len(votes):
            copy_into(votes[i], judge.odds, len(judge.odds))
        label, place = labels[i], -1
        if delayed:
            mixer.enqueue(waiting, queries[i], panel.evidence)
            place = mixer.dequeue(waiting, rows[i])
        if label == NO_LABEL:
            continue
        # By now the experts know the rows just before a late one, and would seem too good.
        # A class that none of them knew at the time says nothing about them.
        if place >= 0 and sum_of(waiting.evidence[place, :, label], _EXPERTS):
            mixer.mix(judge, waiting.evidence[place], panel.known)
            mixer.learn(judge, waiting.evidence[place], label)
        if delayed:
            _prepare(panel, rows[i])
        else:
            waiting.span[1] = 0
            if panel.known[label]:
                mixer.learn(judge, panel.evidence, label)
        _learn(panel, rows[i], label)


@helper
def _prepare(panel: Panel, row: Floats) -> None:
    """What both predicting and learning need."""
    if panel.active[_FOREST]:
        forest.descend(panel.forests, panel.window, row)
    if panel.active[_LINEAR]:
        linear.consult(panel.regressions, panel.window, panel.known, row)


@helper
def _consult(panel: Panel, row: Floats) -> None:
    opinions, window, odds = panel.evidence, panel.window, panel.regressions.odds
    opinions[:] = 0
    _prepare(panel, row)
    if panel.active[0]:
        neighbours.consult(panel.search, window, row, opinions[:_FOREST])
    if panel.active[_FOREST]:
        forest.consult(panel.forests, opinions[_FOREST:_LINEAR])
    for n in range(len(odds) if panel.active[_LINEAR] else 0):
        copy_into(opinions[_LINEAR + n], odds[n], odds.shape[1])
    if panel.active[_HISTORY]:
        history.consult(window, opinions[_HISTORY:_PRIOR])
    history.consult_prior(window, opinions[_PRIOR])
    mixer.to_evidence(opinions)


@allocating
def _learn(panel: Panel, row: Floats, label: int) -> None:
    if panel.active[_LINEAR]:
        linear.learn(panel.regressions, label)
    panel.known[label] = True
    add(panel.window, row, label)
    if is_due(panel.window, RESCALING_PERIOD):
        rescale(panel.window, len(panel.known))
    if panel.active[_FOREST]:
        forest.learn(panel.forests, panel.window, label)
