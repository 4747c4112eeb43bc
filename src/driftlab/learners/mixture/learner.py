"""The experts and their mixer as one learner."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import NO_LABEL, Columns, Flags, Floats, Ints, read_only
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, kernel
from driftlab.jit.reductions import argmax, copy_into, sum_of
from driftlab.jit.references import by_reference
from driftlab.learners.base import Block, Context, Learner
from driftlab.learners.mixture import boosting, forest, history, linear, mixer, neighbours, stored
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
    "long_memory": boosting.EXPERTS,
}
_FOREST, _LINEAR, _HISTORY, _PRIOR, _LONG, _EXPERTS = accumulate(map(len, GROUPS.values()))


class MixtureSettings(Settings):
    neighbours: bool = True
    """Whether to use the nearest-neighbour experts."""
    forest: bool = True
    """Whether to use the small random forests, which are regrown from the latest rows."""
    linear: bool = True
    """Whether to use the softmax regressions."""
    long_memory: bool = True
    """Whether to use boosted trees on a sample of the past, and a second, steadier mixer."""
    label_history: bool = False
    """Whether to use experts that see only the past labels, which inflate some benchmarks."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the forests and the long memory."""


@by_reference
class Experts(NamedTuple):
    active: Flags  # whether each expert is switched on
    seen_classes: Flags  # whether each class has been seen
    window: Window
    knn: neighbours.KnnBuffers
    forests: forest.Forests
    regressions: linear.LinearExperts
    boosted: boosting.Boosting
    note: Floats  # scratch space: the latest query's note, as `mixer.Mixers` describes it


class Mixture(Learner):
    """driftlab's own online mixture of nearest neighbours, forests, regressions and boosting."""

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
        long_memory = self.settings.long_memory
        self.note_size = _EXPERTS + 2 if long_memory else _LONG
        self._experts = Experts(
            active,
            np.zeros(classes, bool),
            new_window(schema),
            neighbours.new_knn_buffers(len(schema.features)),
            forest.new_forests(classes, self.settings.seed),
            linear.new_linear(schema),
            boosting.new_boosting(schema, self.settings.seed),
            np.zeros((self.note_size, classes)),
        )
        # The quick mixer starts from the short memory alone, and the steady one from the long.
        long = np.arange(_EXPERTS) >= _LONG
        short = active & ~long
        self._mixers = mixer.Mixers(
            mixer.new_mixer((short / short.sum())[: self.note_size], classes, *mixer.QUICK),
            mixer.new_mixer(long / long.sum(), classes, *mixer.STEADY),
            long_memory,
            np.array([mixer.INITIAL_ODDS]),
        )

    def snapshot(self) -> dict[str, Columns]:
        groups, horizons = zip(
            *((g, h) for g, group_horizons in GROUPS.items() for h in group_horizons), strict=True
        )
        quick, steady, both, (log_odds,) = self._mixers
        weights = quick.weights
        if both:
            weights = np.average([weights, steady.weights], 0, [np.exp(log_odds), 1])
        columns = {"group": groups, "horizon": horizons, "weight": weights}
        active = np.flatnonzero(self._experts.active)
        return {"weights": {name: np.array(v)[active] for name, v in columns.items()}}

    def state(self) -> State:
        experts, mixers = self._experts, self._mixers
        state: State = {
            "known": experts.seen_classes.astype(np.int64),
            "window": stored.window_state(experts.window),
            "forests": stored.forests_state(experts.forests),
            "linear": stored.linear_state(experts.regressions),
            "mixer": stored.mixer_state(mixers.quick),
        }
        if self.settings.long_memory:
            state["boosting"] = stored.boosting_state(experts.boosted, experts.window.seen[0])
            state["steady_mixer"] = stored.mixer_state(mixers.steady)
            state["log_odds"] = mixers.log_odds
        return state

    def restore(self, saved: SavedState) -> None:
        experts, mixers = self._experts, self._mixers
        experts.seen_classes[:] = saved.integers("known", "classes", below=2)
        stored.restore_window(experts.window, saved.part("window"))
        stored.restore_forests(experts.forests, saved.part("forests"), len(self.schema.features))
        stored.restore_linear(experts.regressions, saved.part("linear"))
        stored.restore_mixer(mixers.quick, saved.part("mixer"))
        if self.settings.long_memory:
            seen = int(experts.window.seen[0])
            stored.restore_boosting(experts.boosted, saved.part("boosting"), seen)
            stored.restore_mixer(mixers.steady, saved.part("steady_mixer"))
            bounds = (-mixer.MAX_ODDS, mixer.MAX_ODDS)
            mixers.log_odds[:] = saved.floats("log_odds", 1, within=bounds)

    def _run(self, block: Block) -> None:
        _test_then_train(self._experts, self._mixers, block, _NO_NOTES, _NO_SLOTS, _NO_SLOTS)

    def _run_with(self, block: Block, context: Context) -> None:
        slots = read_only(context.query_slots, np.int64), read_only(context.row_slots, np.int64)
        _test_then_train(self._experts, self._mixers, block, context.notes, *slots)


@kernel
def _test_then_train(
    experts: Experts,
    mixers: mixer.Mixers,
    block: Block,
    notes: Floats,
    query_slots: Ints,
    row_slots: Ints,
) -> None:
    rows, labels, queries, delayed, predictions, votes, _ = block
    noting, classes = len(query_slots) > 0, len(experts.seen_classes)
    probabilities = mixers.quick.probabilities
    for i in range(len(rows)):
        query_slot, row_slot = (query_slots[i], row_slots[i]) if noting else (-1, -1)
        predictions[i], label = 0, labels[i]
        if query_slot >= 0 or not noting:
            _predict_experts(experts, queries[i])
            mixer.predict(mixers, experts.note, experts.seen_classes)
            predictions[i] = argmax(probabilities, classes)
            if len(votes):
                copy_into(votes[i], probabilities, classes)
        for n in range(len(experts.note) if query_slot >= 0 else 0):
            copy_into(notes[query_slot, n], experts.note[n], classes)
        if label == NO_LABEL:
            continue
        # The mixers skip a class that no expert knew: it says nothing about their quality.
        if row_slot == query_slot >= 0 or not (noting or delayed):
            if experts.seen_classes[label]:
                mixer.learn(mixers, experts.note, experts.seen_classes, label)
        else:
            # They learn from what the experts said when the row was predicted. By now the experts
            # have learned the rows just before it, and would look too accurate.
            if row_slot >= 0 and sum_of(notes[row_slot, :, label], len(experts.note)):
                note = notes[row_slot, : len(experts.note)]  # `reset` adds one of its own
                mixer.learn(mixers, note, experts.seen_classes, label)
            elif row_slot >= 0:
                mixer.count_untested(mixers)
            _prepare(experts, rows[i])
        _learn(experts, rows[i], label)


@helper
def _prepare(experts: Experts, row: Floats) -> None:
    """Compute what predicting and learning both need: the leaves, and the models' probabilities."""
    if experts.active[_FOREST]:
        forest.find_leaves(experts.forests, experts.window, row)
    if experts.active[_LINEAR]:
        linear.predict(experts.regressions, experts.window, experts.seen_classes, row)
    if experts.active[_LONG]:
        boosting.predict(experts.boosted, experts.window.value_counts, experts.seen_classes, row)


@helper
def _predict_experts(experts: Experts, row: Floats) -> None:
    votes, window, linear_probabilities = (
        experts.note[:_EXPERTS],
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
    for n in range(len(votes) - _LONG):
        copy_into(votes[_LONG + n], experts.boosted.probabilities[n], votes.shape[1])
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
    if experts.active[_LONG]:
        boosting.learn(experts.boosted, experts.window, experts.seen_classes, row, label)
