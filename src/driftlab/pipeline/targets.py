"""What a figure or table is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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

    @classmethod
    def configured(cls, config: Config, stream: str, method: str) -> Self:
        entry = config["methods"][method]
        return cls(stream, method, entry["learner"], entry.get("parameters", {}))


@dataclass(frozen=True)
class Target:
    notebook: str  # in notebooks/, without its suffix
    runs: tuple[RunSpec, ...] = ()
    streams: tuple[str, ...] = ()  # those whose rows the notebook reads
    figure: bool = True
    table: bool = False
    details: dict[str, Any] = field(default_factory=dict)  # handed to the notebook
