"""KSWIN, with the random draws of Python's `random.sample`, so that it agrees with River's."""

import math
import random
from bisect import bisect_left
from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from driftlab._utils.arrays import Floats, Ints, Struct
from driftlab._utils.settings import Settings
from driftlab.detectors.base import ALARM, NOTHING
from driftlab.detectors.compiled.base import CompiledDetector, record_of
from driftlab.jit.decorators import helper
from driftlab.jit.mersenne import WORDS, below
from driftlab.jit.reductions import sum_of

_MIN_DISTANCE = 0.1


class KswinSettings(Settings):
    alpha: float = Field(default=0.005, gt=0, lt=1)
    """The significance level of an alarm."""
    window_size: int = Field(default=100, ge=2, le=10_000)
    """The inputs that it keeps."""
    stat_size: int = Field(default=30, ge=1, le=500)
    """The newest inputs, which are compared with as many that are drawn from the rest."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds those draws."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.window_size < 2 * self.stat_size:
            raise ValueError("window_size must be at least twice stat_size")
        return self


KSWIN = record_of(KswinSettings, "", "critical draws", seeded=WORDS, words=WORDS)


class Kswin(CompiledDetector):
    """KSWIN (Raab and others, 2020): the Kolmogorov-Smirnov test in a window, as in River."""

    settings_class, record_type, watches = KswinSettings, KSWIN, "numbers"
    settings: KswinSettings

    def __init__(self, features: int, **parameters: Any) -> None:
        super().__init__(features, **parameters)
        settings = self.settings
        self._record["critical"] = _critical_distance(settings.stat_size, settings.alpha)
        self._record["seeded"] = random.Random(settings.seed).getstate()[1][:WORDS]
        scratch = np.zeros(settings.window_size + settings.stat_size)
        self.monitor = self.monitor._replace(scratch=scratch)


@cache
def _critical_distance(size: int, alpha: float) -> int:
    """The least distance, times `size`, that raises an alarm. It is `size + 1` if none does."""
    from scipy.stats import ks_2samp  # slow to load

    def is_significant(steps: int) -> bool:
        test = ks_2samp(np.arange(size), np.arange(size) + steps)
        return test.pvalue <= alpha and test.statistic > _MIN_DISTANCE

    return bisect_left(range(size + 1), True, key=is_significant)


@helper
def kswin(d: Struct, window: Floats, scratch: Floats, x: float) -> int:
    size, compared = len(window), d.stat_size
    if d.count == 0:
        d.draws = 0
        for at in range(WORDS):
            d.words[at] = d.seeded[at]
    window[d.count % size] = x
    d.count += 1
    d.mean = sum_of(window, min(d.count, size)) / min(d.count, size)
    if d.count < size:
        return NOTHING
    ordered, drawn, oldest = scratch[:size], scratch[size:], d.count % size
    for at in range(size):
        ordered[at] = window[at + oldest - size * (at + oldest >= size)]
    d.draws = _sample(d.words, d.draws, ordered[: size - compared], drawn)
    if _distance(drawn, ordered[size - compared :]) >= d.critical:
        d.count = 0
        return ALARM
    return NOTHING


@helper
def _sample(words: Ints, draws: int, pool: Floats, drawn: Floats) -> int:
    """Python has one method for a small pool, and another for a large one. `pool` is spoilt."""
    count = len(drawn)
    small = 21 + (4 ** math.ceil(math.log(3 * count) / math.log(4)) if count > 5 else 0)
    for n in range(count):
        if len(pool) <= small:
            draws, at = below(words, draws, len(pool) - n)
            drawn[n], pool[at] = pool[at], pool[len(pool) - n - 1]
        else:
            draws, at = below(words, draws, len(pool))
            while math.isnan(pool[at]):
                draws, at = below(words, draws, len(pool))
            drawn[n], pool[at] = pool[at], math.nan
    return draws


@helper
def _distance(first: Floats, second: Floats) -> int:
    """The Kolmogorov-Smirnov distance of two samples of one size, times that size."""
    largest = 0
    for n in range(2 * len(first)):
        value, lead = first[n] if n < len(first) else second[n - len(first)], 0
        for at in range(len(first)):
            lead += np.int64(first[at] <= value) - np.int64(second[at] <= value)  # type: ignore[assignment]
        largest = max(largest, abs(lead))
    return largest
