"""Many short runs of one learner as one job: each of its methods on each of its streams."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from driftlab.replication.experiments.targets import Recipe, RunSpec, pick


@dataclass(frozen=True)
class Batch:
    runs: list[RunSpec]

    @property
    def learner(self) -> str:
        return self.runs[0].learner

    @property
    def source(self) -> str | None:
        """The prepared stream that it runs on, or that its recipes draw their rows from."""
        return self.runs[0].reads

    @property
    def protocol(self) -> dict[str, Any]:
        return self.runs[0].protocol

    @property
    def methods(self) -> dict[str, dict[str, Any]]:
        return {run.stored_as: run.parameters for run in self.runs}

    @property
    def recipes(self) -> dict[str, Recipe]:
        """Each recipe lists its seeds and methods, since a method's threshold may suit only it."""
        members: dict[str, list[RunSpec]] = defaultdict(list)
        for run in self.runs:
            members[run.stream.removesuffix(f"-seed{run.seed}")].append(run)
        return {
            name: pick(recipe, "generator", "parameters")
            | {"seeds": sorted({run.seed or 0 for run in runs})}
            | {"methods": sorted({run.stored_as for run in runs})}
            for name, runs in sorted(members.items())
            if (recipe := runs[0].recipe)
        }


def batches_of(runs: Iterable[RunSpec]) -> dict[str, Batch]:
    members: dict[str, list[RunSpec]] = defaultdict(list)
    for run in runs:
        if run.batch:
            members[run.batch].append(run)
    return {name: Batch(runs) for name, runs in members.items()}
