"""Many short runs of one learner as one job: each of its methods on each of its streams."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from driftlab.experiments.targets import Recipe, RunSpec, pick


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
    def snapshots(self) -> tuple[int, ...]:
        return self.runs[0].snapshots

    @property
    def methods(self) -> dict[str, dict[str, Any]]:
        return {run.stored_as: run.parameters for run in self.runs}

    @property
    def seeds(self) -> list[int]:
        return sorted({run.seed for run in self.runs if run.seed is not None})

    @property
    def recipes(self) -> dict[str, Recipe]:
        """Each names its `methods`, as a threshold may suit only one level of noise."""
        recipes: dict[str, Recipe] = {}
        for run in self.runs:
            if run.recipe:
                name = run.stream.removesuffix(f"-seed{run.seed}")
                empty: Recipe = pick(run.recipe, "generator", "parameters") | {"methods": []}
                methods = recipes.setdefault(name, empty)["methods"]
                methods += [run.stored_as] * (run.stored_as not in methods)
        return {name: r | {"methods": sorted(r["methods"])} for name, r in sorted(recipes.items())}


def batches_of(runs: Iterable[RunSpec]) -> dict[str, Batch]:
    batches: dict[str, Batch] = {}
    for run in runs:
        if run.batch:
            batches.setdefault(run.batch, Batch([])).runs.append(run)
    return batches
