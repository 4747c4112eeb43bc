"""The experts and their mixer as one learner."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Columns, Flags, Floats, Ints, read_only
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, kernel
from driftlab.jit.reductions import argmax, copy_into, sum_of
from driftlab.learners.base import Block, Context, Learner
from driftlab.learners.mixture import forest, history, linear, mixer, neighbours, stored
from driftlab.learners.mixture.window import Window, add, is_due, new_window, rescale
from driftlab.state import SavedState, State
from driftlab.streams.schema import Schema

RESCALING_PERIOD = 128
_NO_NOTES, _NO_SLOTS = np.zeros((0, 0, 0)), read_only([], np.int64)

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
    """Whether to use the nearest-neighbour experts."""
    forest: bool = True
    """Whether to use the small random forests, which are regrown from the latest rows."""
    linear: bool = True
    """Whether to use the softmax regressions."""
    label_history: bool = False
    """Whether to use experts that see only the past labels, which inflate some benchmarks."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the forests."""


class Experts(NamedTuple):
    active: Flags  # whether each expert is switched on
    seen_classes: Flags  # whether each class has been seen
    window: Window
    knn: neighbours.KnnBuffers
    forests: forest.Forests
    regressions: linear.LinearExperts
    evidence: Floats  # scratch space: experts x classes


class Mixture(Learner):
    """driftlab's own online mixture of nearest neighbours, forests and softmax regressions."""

    settings_class = MixtureSettings
    settings: MixtureSettings
    untrained_prediction = 0
    uses_past_predictions = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        classes, enabled = len(schema.classes), dict(self.settings)
        active = np.array(
            [
                enabled.get(group, True)
                for group, group_horizons in GROUPS.items()
                for _ in group_horizons
            ]
        )
        self._experts = Experts(
            active,
            np.zeros(classes, bool),
            new_window(schema),
            neighbours.new_knn_buffers(len(schema.features)),
            forest.new_forests(classes, self.settings.seed),
            linear.new_linear(schema),
            np.zeros((_EXPERTS, classes)),
        )
        self._mixer = mixer.new_mixer(active, classes)
        self.note_size = len(active)

    def snapshot(self) -> dict[str, Columns]:
        groups, horizons = zip(
            *((g, h) for g, group_horizons in GROUPS.items() for h in group_horizons), strict=True
        )
        columns = {"group": groups, "horizon": horizons, "weight": self._mixer.weights}
        return {"weights": {name: np.array(v)[self._experts.active] for name, v in columns.items()}}

    def state(self) -> State:
        experts = self._experts
        return {
            "known": experts.seen_classes.astype(np.int64),
            "window": stored.window_state(experts.window),
            "forests": stored.forests_state(experts.forests),
            "linear": stored.linear_state(experts.regressions),
            "mixer": stored.mixer_state(self._mixer),
        }

    def restore(self, saved: SavedState) -> None:
        experts = self._experts
        experts.seen_classes[:] = saved.integers("known", "classes", below=2)
        stored.restore_window(experts.window, saved.part("window"))
        stored.restore_forests(experts.forests, saved.part("forests"), len(self.schema.features))
        stored.restore_linear(experts.regressions, saved.part("linear"))
        stored.restore_mixer(self._mixer, saved.part("mixer"))

    def _run(self, block: Block) -> None:
        _test_then_train(self._experts, self._mixer, block, _NO_NOTES, _NO_SLOTS, _NO_SLOTS)

    def _run_with(self, block: Block, context: Context) -> None:
        slots = read_only(context.query_slots, np.int64), read_only(context.row_slots, np.int64)
        _test_then_train(self._experts, self._mixer, block, context.notes, *slots)


@kernel
def _test_then_train(
    experts: Experts,
    mixer_arrays: mixer.Mixer,
    block: Block,
    notes: Floats,
    query_slots: Ints,
    row_slots: Ints,
) -> None:
    rows, labels, queries, delayed, predictions, votes, _ = block
    noting, classes = len(query_slots) > 0, len(experts.seen_classes)
    for i in range(len(rows)):
        query_slot, row_slot = (query_slots[i], row_slots[i]) if noting else (-1, -1)
        predictions[i], label = 0, labels[i]
        if query_slot >= 0 or not noting:
            _predict_experts(experts, queries[i])
            mixer.mix(mixer_arrays, experts.evidence, experts.seen_classes)
            predictions[i] = argmax(mixer_arrays.probabilities, classes)
            if len(votes):
                copy_into(votes[i], mixer_arrays.probabilities, classes)
        for expert in range(notes.shape[1] if query_slot >= 0 else 0):
            copy_into(notes[query_slot, expert], experts.evidence[expert], classes)
        if label == NO_LABEL:
            continue
        # The mixer skips a class that no expert knew: it says nothing about their quality.
        if row_slot == query_slot >= 0 or not (noting or delayed):
            if experts.seen_classes[label]:
                mixer.learn(mixer_arrays, experts.evidence, label)
        else:
            # It learns from what the experts said when the row was predicted. By now they have
            # learned the rows just before it, and would look too accurate.
            if row_slot >= 0 and sum_of(notes[row_slot, :, label], notes.shape[1]):
                mixer.mix(mixer_arrays, notes[row_slot], experts.seen_classes)
                mixer.learn(mixer_arrays, notes[row_slot], label)
            _prepare(experts, rows[i])
        _learn(experts, rows[i], label)


@helper
def _prepare(experts: Experts, row: Floats) -> None:
    """Compute what predicting and learning both need: the leaves and the regressions' output."""
    if experts.active[_FOREST]:
        forest.find_leaves(experts.forests, experts.window, row)
    if experts.active[_LINEAR]:
        linear.predict(experts.regressions, experts.window, experts.seen_classes, row)


@helper
def _predict_experts(experts: Experts, row: Floats) -> None:
    votes, window, linear_probabilities = (
        experts.evidence,
        experts.window,
        experts.regressions.probabilities,
    )
    votes[:] = 0
    _prepare(experts, row)
    if experts.active[0]:
        neighbours.predict(experts.knn, window, row, votes[:_FOREST])
    if experts.active[_FOREST]:
        forest.predict(experts.forests, votes[_FOREST:_LINEAR])
    for n in range(len(linear_probabilities) if experts.active[_LINEAR] else 0):
        copy_into(votes[_LINEAR + n], linear_probabilities[n], linear_probabilities.shape[1])
    if experts.active[_HISTORY]:
        history.predict(window, votes[_HISTORY:_PRIOR])
    history.predict_prior(window, votes[_PRIOR])
    mixer.to_evidence(votes)


@allocating
def _learn(experts: Experts, row: Floats, label: int) -> None:
    if experts.active[_LINEAR]:
        linear.learn(experts.regressions, label)
    experts.seen_classes[label] = True
    add(experts.window, row, label)
    if is_due(experts.window, RESCALING_PERIOD):
        rescale(experts.window, len(experts.seen_classes))
    if experts.active[_FOREST]:
        forest.learn(experts.forests, experts.window, label)
