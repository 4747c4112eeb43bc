"""What a figure or table is made from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from driftlab._utils.durations import Span, parse_span
from driftlab.replication.experiments.layout import OWNED_BY, Layout

Config = Mapping[str, Any]
Settings = dict[str, Any]  # the part of the config that one target reads, by the keys' own names
Recipe = dict[str, Any]  # a generator and its parameters

# The targets that are outside `all` and still in the snapshot. Each has its part of the config.
FURTHER_STUDIES = REVISITED, DETECTORS = "revisited", "detectors"


@dataclass(frozen=True)
class RunSpec:
    """One learner on one stream. `stream` and `method` together name the run."""

    stream: str
    method: str
    learner: str
    parameters: dict[str, Any] = field(default_factory=dict)
    delay: Span = 0
    snapshots: tuple[int, ...] = ()
    batch: str | None = None  # the job that it shares with other short runs
    # A batch makes its synthetic streams on the spot, since they are many and small.
    recipe: Recipe | None = None
    seed: int | None = None
    pinned: tuple[str, ...] = ()  # what makes it a control: no override changes these parameters
    owner: str | None = None  # the target whose override changed it
    terms: dict[str, Any] = field(default_factory=dict)  # further fields of its `Protocol`

    @classmethod
    def of(cls, stream: str, method: str, entry: Config, delay: int = 0) -> Self:
        """`entry` is from `methods` in the config, or from a part like it."""
        return cls(stream, method, entry["learner"], entry.get("parameters", {}), delay)

    @property
    def protocol(self) -> dict[str, Any]:
        return {"delay": self.delay, "snapshots": self.snapshots, "events": True, **self.terms}

    @property
    def stored_as(self) -> str:
        return f"{self.method}{OWNED_BY}{self.owner}" if self.owner else self.method

    @property
    def reads(self) -> str | None:
        """The prepared stream that it needs."""
        return self.recipe.get("source") if self.recipe else self.stream

    def path(self, layout: Layout) -> Path:
        return layout.run(self.stream, self.stored_as, self.batch)

    def shared_with(self, methods: Config) -> Self:
        """If a configured method is the same run, use its name, so that it is run only once."""
        twins = (self.of(self.stream, method, entry) for method, entry in methods.items())
        return next((twin for twin in twins if replace(self, method=twin.method) == twin), self)

    def under(self, files: Config) -> Self:
        """With the `delay` of its stream in `files`, unless it has a schedule of its own."""
        delay = files.get(self.stream, {}).get("delay")
        if delay is None or self.delay or "label_times" in self.terms:
            return self
        return replace(self, delay=parse_span(delay))

    def on_seeds(self, recipe: Recipe, seeds: Iterable[int]) -> list[Self]:
        """A run for each seed of the recipe. The run's batch makes those streams."""
        name = spelt_out(recipe["generator"], recipe["parameters"])
        return [replace(self, stream=f"{name}-seed{n}", recipe=recipe, seed=n) for n in seeds]

    def case(self, **facts: Any) -> dict[str, Any]:
        """How a notebook finds this run."""
        return {"stream": self.stream, "method": self.method, **facts}


@dataclass(frozen=True)
class Design:
    """What a notebook needs and makes. It follows from the target's settings alone."""

    runs: tuple[RunSpec, ...] = ()
    streams: tuple[str, ...] = ()  # those whose rows the notebook reads
    generated: dict[str, Recipe] = field(default_factory=dict)  # its own synthetic streams
    figure: bool = True
    table: bool = False
    cases: tuple[dict[str, Any], ...] = ()  # what the runs' names do not say
    shows: dict[str, tuple[str, ...]] = field(default_factory=dict)  # parameters used with no run
    parameters: tuple[str, ...] | None = None  # the settings that the notebook takes; None for all
    reads_runs: bool = False  # the notebook opens the runs' files, and not only their metrics
    in_all: bool = True
    needs: tuple[str, ...] = ()  # other targets whose products it reads
    sources: tuple[Path, ...] = ()  # further files of the project that it reads
    documents: tuple[str, ...] = ()  # further files that it writes into the results folder


@dataclass(frozen=True)
class Target:
    settings: Settings
    overrides: dict[str, dict[str, Any]]  # learner -> the parameters that the user changed
    design: Design


def pick(part: Config, *keys: str) -> Settings:
    return {key: part[key] for key in keys}


def spelt_out(kind: str, parameters: Config) -> str:
    """A name for a stream or a method that holds its parameters."""
    return "-".join([kind, *(f"{key}{value}" for key, value in parameters.items())])
