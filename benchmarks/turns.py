"""Contestants take turns, so that a busy spell of the machine hits all alike."""

import logging
import multiprocessing
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from statistics import median
from time import monotonic
from typing import Any

from benchmarks.contestants import Sample

log = logging.getLogger("driftlab.benchmark")


@dataclass
class Timing:
    samples: list[Sample] = field(default_factory=list)

    @property
    def median(self) -> float:
        return median(sample.seconds for sample in self.samples)

    @property
    def megabytes(self) -> float:
        return max(sample.megabytes for sample in self.samples)

    def __str__(self) -> str:
        """The median, then the range and the number of turns."""
        times = sorted(sample.seconds for sample in self.samples)
        spread = f"{_short(times[0])}–{_short(times[-1])}; " if len(times) > 1 else ""
        return f"{_short(self.median)} ({spread}{len(times)})"


@dataclass
class Referee:
    turns: int
    patience: float  # seconds, after which a contestant gets no further turn
    record: list[dict[str, Any]] = field(default_factory=list)

    def compare(
        self,
        part: str,
        case: str,
        contestants: Mapping[str, Callable[[], Sample]],
        most_turns: int | None = None,
        fresh: bool = True,
    ) -> dict[str, Timing]:
        """With `fresh`, each turn has a process of its own, and so its own peak memory."""
        timings = {name: Timing() for name in contestants}
        spent = dict.fromkeys(contestants, 0.0)
        with _worker(fresh) as pool:
            for turn in range(min(self.turns, most_turns or self.turns)):
                for name in (name for name in contestants if spent[name] <= self.patience):
                    began = monotonic()
                    sample = pool.submit(contestants[name]).result()
                    spent[name] += monotonic() - began
                    timings[name].samples.append(sample)
                    where = {"part": part, "case": case, "contestant": name, "turn": turn + 1}
                    self.record.append(where | sample._asdict())
        log.info("%s, %s: %s", part, case, ", ".join(f"{n} {t}" for n, t in timings.items()))
        return timings


def _worker(fresh: bool) -> ProcessPoolExecutor:
    # A process that this one starts would inherit its peak memory. The server is small.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([])
    return ProcessPoolExecutor(1, context, max_tasks_per_child=1 if fresh else None)


def _short(seconds: float) -> str:
    return f"{seconds:.0f}" if seconds >= 99.5 else f"{seconds:#.3g}".rstrip(".")
