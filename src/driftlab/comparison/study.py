"""Which runs a study needs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

from driftlab._utils.errors import UserError, unknown
from driftlab.comparison.job import try_run
from driftlab.comparison.methods import Method
from driftlab.comparison.sources import Source
from driftlab.evaluation.detection import DETECTION_METRICS
from driftlab.evaluation.metrics import ALL_METRICS, POSITIVE_METRICS, PROBABILITY_METRICS
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result, find_class
from driftlab.evaluation.schedule import Schedule
from driftlab.model.spec import LearnerSpec
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.stream import Stream

MAX_SEEDS = 1000
ONE_CLASS_METRICS = (*POSITIVE_METRICS, "average_precision", "brier")


class Task(NamedTuple):
    source: Source
    stream: Stream
    method: Method
    spec: LearnerSpec  # the method's, with the seed in its parameters
    seeds: list[int]  # of the study, from 1. All of them if neither side has a seed.

    def __str__(self) -> str:
        which = f", seed {self.seeds[0]}" if self.seeds[0] > 1 else ""
        return f"{self.method.title} on {self.source.title}{which}"


@dataclass
class Study:
    sources: list[Source]
    methods: list[Method]
    protocol: Protocol
    options: ReadOptions
    seeds: int
    metric: str

    def __post_init__(self) -> None:
        if self.metric not in ALL_METRICS:
            raise unknown("metric", self.metric, ALL_METRICS)
        if self.seeds not in range(1, MAX_SEEDS + 1):
            raise UserError(f"seeds is their number, from 1 to {MAX_SEEDS}, not {self.seeds!r}")
        if "id" in self.options.roles:
            raise UserError(
                "compare takes no id, since each row comes with its own label; drop that column"
            )
        self.protocol = replace(self.protocol, probabilities=self.metric in PROBABILITY_METRICS)

    def results(
        self, run_all: Callable[[list[Task]], Iterable[Result]] | None = None
    ) -> Iterator[tuple[Task, Result]]:
        """Without `run_all`, the tasks are run here, one by one."""
        # All streams are read first, so that a bad file costs no run. They outlive their
        # temporary files, which no kill can then leave behind.
        with ExitStack() as stack:
            tasks = [task for source in self.sources for task in self._tasks(source, stack)]
        yield from zip(tasks, run_all(tasks) if run_all else map(self.run, tasks), strict=True)

    def run(self, task: Task) -> Result:
        try:
            return try_run(deepcopy(task.spec), task.stream, self.protocol)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"The run in progress was {task}.")
            raise

    def _check(self, stream: Stream) -> None:
        needs_times, classes = any(m.needs_times for m in self.methods), stream.schema.classes
        Schedule(stream, self.protocol, None).check(None, needs_times)
        if self.metric in DETECTION_METRICS and stream.change_width is None:
            raise UserError(
                f"{self.metric} needs a stream whose changes are known: a recipe with changes at "
                "given rows, such as sine, or injected,source=... for real rows"
            )
        if self.protocol.positive is not None:
            find_class(self.protocol.positive, classes)
        elif self.metric in ONE_CLASS_METRICS and len(classes) != 2:
            raise UserError(
                f"{self.metric} is the score of one class, and this stream has {len(classes)}; "
                "name it with --positive"
            )

    def _tasks(self, source: Source, stack: ExitStack) -> Iterator[Task]:
        streams = [
            stack.enter_context(source.open(offset, self.protocol.warmup, self.options))
            for offset in range(self.seeds if source.is_generated else 1)
        ]
        try:
            self._check(streams[0])
        except UserError as error:
            raise UserError(f"{source.title}: {error}") from error
        for method in self.methods:
            if not source.is_generated and method.spec.reseeded(1) == method.spec:
                yield Task(source, streams[0], method, method.spec, [*range(1, self.seeds + 1)])
                continue
            for offset in range(self.seeds):
                stream = streams[offset % len(streams)]
                yield Task(source, stream, method, method.spec.reseeded(offset), [offset + 1])
