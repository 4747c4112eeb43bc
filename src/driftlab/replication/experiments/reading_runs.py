"""Turning readings of the cellular-automata paper into runs, each with its metadata.

The runs are many and short, so they are batched: one job runs one learner on many streams.
"""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Any

from driftlab._utils.fingerprint import short_hash
from driftlab.replication.experiments.readings import CONTROL_PARAMETERS, SCENE_ROWS, Reading
from driftlab.replication.experiments.targets import Design, Recipe, RunSpec, spelt_out

DRIFTING = (1, 2, 3, 4)  # k of Table 1
SCENE_MOMENT = SCENE_ROWS // 2 + 200  # Fig. 1 looks shortly after the change


class ReadingRuns:
    """Collects one target's runs and cases. Cases with the same stream and method share a run."""

    def __init__(self) -> None:
        self.runs: dict[tuple[str, str], RunSpec] = {}
        self.cases: list[dict[str, Any]] = []

    def add(self, run: RunSpec, metadata: dict[str, Any]) -> None:
        self.runs.setdefault((run.stream, run.method), run)
        self.cases.append(
            {"stream": run.stream, "method": run.method, "seed": run.seed, **metadata}
        )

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
        **metadata: Any,
    ) -> None:
        """Add a run for each stream, strategy, base learner and seed.

        Each of `streams` is a noise level and a number of drifting weights. `short_names` replaces
        the parameters in names by a hash, for targets with thousands of runs. No override changes
        the `pinned` parameters, or those that define a control.
        """

        def make_name(kind: str, parameters: Recipe, *extra: Any) -> str:
            name = spelt_out(kind, parameters)
            return f"{kind}-{short_hash(name, *map(str, extra))[:10]}" if short_names else name

        snapshots = (SCENE_MOMENT,) * (reading.family == "scene")
        metadata |= {"reading": reading.name, "label": reading.label, "family": reading.family}
        metadata |= {"exploratory": reading.exploratory, "source": reading.chain_source}
        for noise, k in streams:
            recipe = reading.recipe(noise, k)
            # A batch runs a recipe on all of its seeds, so other seeds need another name.
            stream = make_name(recipe["generator"], recipe["parameters"], *seeds)
            for strategy, base in product(strategies, bases):
                learner, parameters = reading.method(strategy, base, noise)
                method, job = make_name(learner, parameters), f"{batch}.{learner}"
                case = metadata | {"noise": noise, "k": k, "strategy": strategy, "base": base}
                fixed = (*pinned, *CONTROL_PARAMETERS.get(strategy, ()))
                common = (method, learner, parameters, 0, snapshots, job, recipe)
                for seed in seeds:
                    self.add(RunSpec(f"{stream}-seed{seed}", *common, seed, fixed), case)

    def design(self, **options: Any) -> Design:
        options.setdefault("parameters", ())
        return Design(tuple(self.runs.values()), table=True, cases=tuple(self.cases), **options)
