"""What a figure or table is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

Config = Mapping[str, Any]


@dataclass(frozen=True)
class RunSpec:
    """One learner on one stream. `stream` and `method` together name the run."""

    stream: str
    method: str
    learner: str
    parameters: dict[str, Any] = field(default_factory=dict)
    delay: int = 0
    snapshots: tuple[int, ...] = ()
    batch: str | None = None  # the job that it shares with other short runs

    @classmethod
    def configured(cls, config: Config, stream: str, method: str) -> Self:
        entry = config["methods"][method]
        return cls(stream, method, entry["learner"], entry.get("parameters", {}))

    def shared_with(self, config: Config) -> Self:
        """This run under the name of a configured method that does the same, if there is one."""
        twins = (self.configured(config, self.stream, method) for method in config["methods"])
        return next((twin for twin in twins if replace(self, method=twin.method) == twin), self)

    def case(self, **facts: Any) -> dict[str, Any]:
        """How a notebook finds this run."""
        return {"stream": self.stream, "method": self.method, **facts}


@dataclass(frozen=True)
class Target:
    notebook: str  # in notebooks/, without its suffix
    runs: tuple[RunSpec, ...] = ()
    streams: tuple[str, ...] = ()  # those whose rows the notebook reads
    generated: dict[str, dict[str, Any]] = field(default_factory=dict)  # its own synthetic streams
    figure: bool = True
    table: bool = False
    details: dict[str, Any] = field(default_factory=dict)  # handed to the notebook
    in_all: bool = True
    needs: tuple[str, ...] = ()  # other targets whose products it reads
    sources: tuple[Path, ...] = ()  # further files of the project that it reads
    documents: tuple[str, ...] = ()  # further files that it writes into the results folder
