"""Which runs a study needs, and the entry that each of them becomes."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from driftlab._utils.errors import UserError, unknown, warn
from driftlab.comparison.attempt import attempted
from driftlab.comparison.entries import Entry, Failure
from driftlab.comparison.folder import files_of
from driftlab.comparison.methods import Method
from driftlab.comparison.sources import Source
from driftlab.evaluation.failures import report_guessing
from driftlab.evaluation.metrics import METRICS
from driftlab.evaluation.protocol import Protocol, Trial
from driftlab.evaluation.result import Result
from driftlab.evaluation.scorecard import FURTHER_METRICS, PROBABILITY_METRICS
from driftlab.learners.registry import LEARNERS, learner_class
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.stream import Stream

ALL_METRICS = (*METRICS, *FURTHER_METRICS, *PROBABILITY_METRICS, "seconds")
MOST_SEEDS = 1000


class Task(NamedTuple):
    source: Source
    stream: Stream
    method: Method  # with the seed in its parameters
    seeds: list[int]  # of the study, from 1. All of them if neither side has a seed.

    def __str__(self) -> str:
        which = f", seed {self.seeds[0]}" if self.seeds[0] > 1 else ""
        return f"{self.method.title} on {self.source.title}{which}"

    @property
    def settings(self) -> str:
        return json.dumps(self.method.parameters, sort_keys=True, default=repr)


@dataclass(frozen=True)
class Study:
    sources: list[Source]
    methods: list[Method]
    conditions: Protocol
    reading: ReadOptions
    seeds: int
    metric: str

    def __post_init__(self) -> None:
        if self.metric not in ALL_METRICS:
            raise unknown("metric", self.metric, ALL_METRICS)
        if self.seeds not in range(1, MOST_SEEDS + 1):
            raise UserError(f"seeds is their number, from 1 to {MOST_SEEDS}, not {self.seeds!r}")

    @property
    def needs_probabilities(self) -> bool:
        return self.metric in PROBABILITY_METRICS

    @property
    def files(self) -> list[str]:
        """Those that it writes, if no learner fails."""
        across = len({source.data_set for source in self.sources}) > 1 and len(self.methods) > 1
        stems = ["paper", "curves", "table", *["ranks", "pairs"] * across]
        stems += ["sweeps"] * any(method.swept for method in self.methods)
        return ["index.html", "scores.csv", *files_of(*stems)]

    def results(
        self, perform: Callable[[list[Task]], Iterator[Result]] | None = None
    ) -> list[Entry | Failure]:
        """`perform` gives the run of each task. By default they are done here, one by one."""
        results: list[Entry | Failure] = []
        with ExitStack() as stack:  # all are read first, so that a bad file costs no run
            tasks = [task for source in self.sources for task in self._tasks(source, stack)]
            runs = perform(tasks) if perform else map(self.attempt, tasks)
            said: set[tuple[str, str]] = set()
            for task, run in zip(tasks, runs, strict=True):
                results += self._results_of(task, run, said)
        return results

    def attempt(self, task: Task) -> Result:
        method = task.method
        run = Result(task.source.title, method.title, method.learner, {}, self.conditions.delay, "")
        return attempted(run, method.made, task.stream, self.conditions, self.needs_probabilities)

    def _tasks(self, source: Source, stack: ExitStack) -> Iterator[Task]:
        streams = [
            stack.enter_context(source.opened(offset, self.conditions.warmup, self.reading))
            for offset in range(self.seeds if source.is_generated else 1)
        ]
        for method in self.methods:
            if not source.is_generated and method.reseeded(1).parameters == method.parameters:
                yield Task(source, streams[0], method, list(range(1, self.seeds + 1)))
                continue
            for offset in range(self.seeds):
                stream = streams[offset % len(streams)]
                yield Task(source, stream, method.reseeded(offset), [offset + 1])

    def _results_of(
        self, task: Task, run: Result, said: set[tuple[str, str]]
    ) -> list[Entry | Failure]:
        stream, method = task.source.title, task.method.title
        if not run.was_run:
            cause, details = run.tables["failure"]["text"].tolist()
            return [Failure(stream, method, seed, cause, details) for seed in task.seeds]
        trial = Trial.of_run(run, task.stream, self.conditions)
        if (stream, method) not in said:  # its other seeds would say much the same
            said.add((stream, method))
            for notice in run.tables["notices"]["text"]:
                warn(f"{task}: {notice}")
            learner = task.method.learner
            if learner not in LEARNERS or not learner_class(learner).ignores_features:
                report_guessing(str(task), trial)
        return [Entry.of(stream, method, trial, seed) for seed in task.seeds]
