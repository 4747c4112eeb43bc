"""From readings of the cellular-automata paper to runs, and to what each run stands for.

The runs are many and short, so they are batched: one job has one learner on many streams.
"""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Any

from driftlab._utils.fingerprint import short_hash
from driftlab.replication.experiments.readings import DEFINING, SCENE_ROWS, Reading
from driftlab.replication.experiments.targets import Design, Recipe, RunSpec, spelt_out

DRIFTING = (1, 2, 3, 4)  # k of Table 1
SCENE_MOMENT = SCENE_ROWS // 2 + 200  # Fig. 1 looks shortly after the change


class ReadingRuns:
    """Collects one target's runs and cases. Cases that come to the same thing share a run."""

    def __init__(self) -> None:
        self.runs: dict[tuple[str, str], RunSpec] = {}
        self.cases: list[dict[str, Any]] = []

    def add(self, run: RunSpec, facts: dict[str, Any]) -> None:
        self.runs.setdefault((run.stream, run.method), run)
        self.cases.append({"stream": run.stream, "method": run.method, "seed": run.seed, **facts})

    def add_reading(
        self,
        reading: Reading,
        batch: str,
        streams: Sequence[tuple[float, int]],
        strategies: Collection[str],
        bases: Sequence[str],
        seeds: Sequence[int],
        *,
        short_names: bool = False,
        pinned: tuple[str, ...] = (),
        **facts: Any,
    ) -> None:
        """Each stream is a noise level and a number of drifting weights.

        With `short_names` a hash stands for the parameters, where there are thousands of runs.
        No override changes the `pinned` parameters, or those that define a control.
        """

        def name_of(kind: str, parameters: Recipe, *more: Any) -> str:
            whole = spelt_out(kind, parameters)
            return f"{kind}-{short_hash(whole, *map(str, more))[:10]}" if short_names else whole

        snapshots = (SCENE_MOMENT,) * (reading.family == "scene")
        facts |= {"reading": reading.name, "label": reading.label, "family": reading.family}
        facts |= {"exploratory": reading.exploratory, "source": reading.chain_source}
        for noise, k in streams:
            recipe = reading.recipe(noise, k)
            # A batch runs a recipe on all of its seeds, so other seeds need another name.
            stream = name_of(recipe["generator"], recipe["parameters"], *seeds)
            for strategy, base in product(strategies, bases):
                learner, parameters = reading.method(strategy, base, noise)
                method, job = name_of(learner, parameters), f"{batch}.{learner}"
                own = facts | {"noise": noise, "k": k, "strategy": strategy, "base": base}
                fixed = (*pinned, *DEFINING.get(strategy, ()))
                common = (method, learner, parameters, 0, snapshots, job, recipe)
                for seed in seeds:
                    self.add(RunSpec(f"{stream}-seed{seed}", *common, seed, fixed), own)

    def design(self, **traits: Any) -> Design:
        traits.setdefault("parameters", ())
        return Design(tuple(self.runs.values()), table=True, cases=tuple(self.cases), **traits)
