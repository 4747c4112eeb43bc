"""The automaton's detector: a drop in accuracy, and a test of whether it is a change of concept.

The paper's "predefined threshold" has to suit the stream: at 40% noise no classifier exceeds 0.6.
The default threshold is some standard errors below the long-run accuracy, but not below chance.
"""

import sys
from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import bdtr

from driftlab._utils.arrays import Flags, Floats, Labels
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, DriftDetector, Signals
from driftlab.jit.decorators import helper, kernel
from driftlab.state import SavedState, State

LONG_RUN_HORIZONS = 20  # horizons
SIGNIFICANCE = 0.05


class SignTestSettings(Settings):
    horizon: int = Field(default=100, ge=5, le=100_000)
    """m: the window for recent accuracy, and the least number of inputs between two tests."""
    threshold: float = Field(default=0, ge=0, le=1)
    """It tests when recent accuracy falls below this; 0 to use the tolerance instead."""
    tolerance: float = Field(default=1.5, ge=0)
    """It tests when recent accuracy is this many standard errors below the long-run accuracy."""


class SignTest(DriftDetector):
    """The automaton's sign test (Hashemi and others, 2007), made whenever accuracy drops."""

    settings_class, watches = SignTestSettings, "errors"
    settings: SignTestSettings

    def __init__(self, features: int, **parameters: Any) -> None:
        super().__init__(features, **parameters)
        self._outcomes: Flags = np.zeros(0, bool)  # whether each recent prediction was correct
        self._wait = 0  # inputs that must pass before the next test

    @property
    def measure(self) -> float:
        recent = self._outcomes[-self.settings.horizon :]
        return 1 - recent.mean() if len(recent) else np.nan

    def watch(self, rows: Floats, labels: Labels) -> Signals:
        settings, signals, start = self.settings, np.zeros(len(rows), np.int8), 0
        horizon, span = settings.horizon, LONG_RUN_HORIZONS * settings.horizon
        while start < len(rows):
            known = len(self._outcomes)
            outcomes = np.concatenate([self._outcomes, rows[start : start + span, 0] == 0])
            # Errors do not tell the number of classes, so chance sets no floor to the threshold.
            terms = float(settings.tolerance), sys.maxsize, float(settings.threshold)
            drop, threshold = first_drop(outcomes, known + self._wait, horizon, *terms)
            taken = (drop + 1 or len(outcomes)) - known
            self._outcomes, start = outcomes[: known + taken][-span:], start + taken
            self._wait = horizon - 1 if drop >= 0 else max(self._wait - taken, 0)
            if drop >= 0 and concept_changed(self._outcomes, horizon, threshold):
                signals[start - 1] = ALARM
                break
        return signals[:start]

    def compile(self) -> None:
        first_drop(np.ones(1, bool), 0, 1, 0.0, 2, 0.0)
        concept_changed(np.ones(1, bool), 1, 0)

    def state(self) -> State:
        return {"outcomes": self._outcomes, "wait": self._wait}

    def restore(self, saved: SavedState) -> None:
        self._outcomes = saved.flags("outcomes", "n")
        self._wait = saved.integer("wait", below=self.settings.horizon)


def accuracy_and_threshold(
    outcomes: Flags, horizon: int, tolerance: float, classes: int, fixed: float = 0
) -> tuple[Floats, Floats]:
    """Recent accuracy and its threshold after each of the outcomes.

    The accuracy is NaN, and so not below anything, until there are `horizon` outcomes.
    """
    curves = np.empty((2, len(outcomes)))
    _fill_curves(outcomes, horizon, float(tolerance), classes, float(fixed), curves)
    return curves[0], curves[1]


@kernel
def first_drop(
    outcomes: Flags, start: int, horizon: int, tolerance: float, classes: int, fixed: float
) -> tuple[int, float]:
    """The first index from `start` on at which accuracy is below its threshold, or -1.

    Also returns the threshold at that index, or the last threshold if there is no drop.
    """
    curves = np.empty((2, max(len(outcomes) - start, 1)))
    _fill_curves(outcomes, horizon, tolerance, classes, fixed, curves)
    for n in range(len(outcomes) - start):
        if curves[0, n] < curves[1, n]:
            return start + n, curves[1, n]
    return -1, curves[1, -1]


@kernel
def _fill_curves(
    outcomes: Flags, horizon: int, tolerance: float, classes: int, fixed: float, curves: Floats
) -> None:
    """Fill `curves` with the accuracy (row 0) and the threshold (row 1) for the last outcomes."""
    start, span = len(outcomes) - curves.shape[1], LONG_RUN_HORIZONS * horizon
    recent = _count(outcomes[max(start - horizon, 0) : start])
    correct = _count(outcomes[max(start - span, 0) : start])
    for at in range(start, len(outcomes)):
        recent += outcomes[at] - (at >= horizon and outcomes[at - horizon])
        correct += outcomes[at] - (at >= span and outcomes[at - span])
        long_run = correct / min(at + 1, span)
        threshold = long_run - tolerance * np.sqrt(long_run * (1 - long_run) / horizon)
        curves[0, at - start] = recent / horizon if at + 1 >= horizon else np.nan
        curves[1, at - start] = fixed or max(threshold, 1 / max(classes, 2))


@helper
def _count(flags: Flags) -> int:
    total = 0
    for at in range(len(flags)):
        total += flags[at]
    return total


def concept_changed(outcomes: Flags, horizon: int, threshold: float) -> bool:
    """Section 3.3: the sign test of the latest outcomes against the last stable stretch."""
    worse, better = _discordant_pairs(outcomes, horizon, float(threshold))
    return worse > better and sign_test(worse, better) < SIGNIFICANCE


@kernel
def _discordant_pairs(outcomes: Flags, horizon: int, threshold: float) -> tuple[int, int]:
    """Pair the latest outcomes with the last stable stretch, and count the worse and the better."""
    latest, worse, better = len(outcomes) - horizon, 0, 0
    correct = _count(outcomes[latest:])
    for start in range(latest - 1, -1, -1):
        correct += outcomes[start] - outcomes[start + horizon]
        if start + horizon <= latest and correct / horizon >= threshold:
            for at in range(horizon):
                worse += outcomes[start + at] > outcomes[latest + at]
                better += outcomes[start + at] < outcomes[latest + at]
            break
    return worse, better


def sign_test(plus: int, minus: int) -> float:
    """The two-tailed p-value of the sign test, from the counts of discordant pairs."""
    return min(2 * float(bdtr(min(plus, minus), plus + minus, 0.5)), 1.0)
