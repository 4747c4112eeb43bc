"""The figures and tables of the cellular-automata paper, and the runs behind each.

Its runs are many and short, so they are batched: one job has one learner and all seeds.
"""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from driftlab.experiments.targets import Config, Design, Recipe, RunSpec, Settings, pick, spelt_out

# Each strategy's one tuned parameter: how much of the past it keeps.
MEMORY = {"windowing": "window", "ensemble": "chunk_size", "ca": "lifetime"}
FAMILIES = ("hyperplane", "visible", "hidden")  # the chain's state attribute is visible or hidden
DRIFTING = (1, 2, 3, 4)  # k of Table 1

# Fig. 1: a window as long as a cell can be selected, and a lattice fine enough for two features.
SCENE = {"rows": 4000, "memory": 1000, "rows_after": 200}


def targets(config: Config) -> dict[str, Settings]:
    """Each target's settings."""
    part = config["automata"]
    frozen = pick(part, "rows", "bases", "dimensions", "speed", "memory")
    families = frozen | pick(part, "drifting", "chain_source")
    noisy = families | pick(part, "seeds", "noise_levels")
    rivals = pick(config, "methods", "outsiders", "plain_rivals")
    return {
        "ca_fig1": pick(part, "seeds"),
        "ca_fig2": noisy,
        "ca_table1": frozen | pick(part, "seeds", "table_noise"),
        "ca_comparison": noisy | pick(part, "real_streams") | rivals,
        "ca_calibration": families | pick(part, "table_noise", "calibration"),
    }


class _Experiment:
    """Collects one target's runs and cases."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.runs: list[RunSpec] = []
        self.cases: list[dict[str, Any]] = []

    def scene(self, family: str, noise: float, **changes: Any) -> Recipe:
        """A stream's recipe, but for its seed."""
        common, settings = {"rows": self.settings["rows"], "noise": float(noise)}, self.settings
        if family == "hyperplane":
            shape = pick(settings | changes, "dimensions", "drifting", "speed")
            return {"generator": "hyperplane", "parameters": common | shape}
        parameters, source = common | {"hidden": family == "hidden"}, settings["chain_source"]
        return {"generator": "markov_chain", "source": source, "parameters": parameters}

    def add(
        self,
        scene: Recipe,
        seeds: Iterable[int],
        learner: str,
        parameters: dict[str, Any],
        facts: dict[str, Any],
        batch: str = "",
        snapshots: tuple[int, ...] = (),
        method: str = "",
    ) -> None:
        name = spelt_out(scene["generator"], scene["parameters"])
        job = f"{batch or name}.{method or learner}"
        method = method or spelt_out(learner, parameters)
        for seed in seeds:
            stream = f"{name}-seed{seed}"
            run = RunSpec(stream, method, learner, parameters, 0, snapshots, job, scene, seed)
            self.runs.append(run)
            self.cases.append(run.case(seed=seed, **facts))

    def tuned(self, family: str, strategy: str, base: str) -> dict[str, Any]:
        return {"base": base, MEMORY[strategy]: self.settings["memory"][family][strategy]}

    def add_strategies(self, family: str, scene: Recipe, facts: dict[str, Any]) -> None:
        for strategy, base in product(MEMORY, self.settings["bases"]):
            own = facts | {"strategy": strategy, "base": base}
            parameters = self.tuned(family, strategy, base)
            self.add(scene, self.settings["seeds"], strategy, parameters, own)

    def design(self, figure: bool = True, in_all: bool = True) -> Design:
        details = {"cases": self.cases}
        return Design(tuple(self.runs), figure=figure, table=True, details=details, in_all=in_all)


def _regions(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    scene = {"generator": "one_change", "parameters": {"rows": SCENE["rows"]}}
    moment, memory = SCENE["rows"] // 2 + SCENE["rows_after"], SCENE["memory"]
    sizes = {"ca": {"lifetime": 2 * memory, "bins": 100}, "windowing": {"window": memory}}
    for strategy, parameters in sizes.items():
        facts = {"strategy": strategy, "memory": memory}
        experiment.add(scene, settings["seeds"], strategy, parameters, facts, snapshots=(moment,))
    return experiment.design()


def _noise(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    for family, noise in product(FAMILIES, settings["noise_levels"]):
        facts = {"family": family, "noise": noise}
        experiment.add_strategies(family, experiment.scene(family, noise), facts)
    return experiment.design()


def _drift(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    for k in DRIFTING:
        scene = experiment.scene("hyperplane", settings["table_noise"], drifting=k)
        experiment.add_strategies("hyperplane", scene, {"k": k})
    return experiment.design(figure=False)


def _comparison(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    seeds, base = settings["seeds"], settings["bases"][0]
    for family, noise in product(FAMILIES, settings["noise_levels"]):
        scene, facts = experiment.scene(family, noise), {"family": family, "noise": noise}
        batch = f"comparison-{family}"
        for each in settings["bases"]:
            own = facts | {"style": "ca", "base": each, "label": "Automaton"}
            experiment.add(scene, seeds, "ca", experiment.tuned(family, "ca", each), own)
        parameters = experiment.tuned(family, "ensemble", base) | {"refit": "chunk"}
        own = facts | {"style": "ensemble", "base": base, "label": "Ensemble, refitted every chunk"}
        experiment.add(scene, seeds, "ensemble", parameters, own, batch)
        for name, entry in settings["outsiders"].items():
            learner, parameters = entry["learner"], entry.get("parameters", {})
            own = facts | {"style": name, "label": entry.get("label", name)}
            # A user's import path or parameters need not make a file name.
            method = "" if _is_plain(spelt_out(learner, parameters)) else name
            experiment.add(scene, seeds, learner, parameters, own, batch, method=method)

    for stream in settings["real_streams"]:
        for name, entry in (settings["outsiders"] | settings["plain_rivals"]).items():
            run = RunSpec.of(stream, f"comparison.{name}", entry).shared_with(settings["methods"])
            experiment.runs.append(run)
            experiment.cases.append(run.case(style=name, label=entry.get("label", name)))
        for strategy, each in product(MEMORY, settings["bases"]):
            method, job = f"{strategy}-{each}", f"{stream}.{strategy}"
            experiment.runs.append(RunSpec(stream, method, strategy, {"base": each}, batch=job))
            experiment.cases.append(experiment.runs[-1].case(style=strategy, base=each))
    return experiment.design()


def _is_plain(name: str) -> bool:
    return name.replace("-", "").replace("_", "").isalnum()


def _calibration(settings: Settings) -> Design:
    experiment, grid = _Experiment(settings), settings["calibration"]
    for d, speed, noise, k in product(grid["dimensions"], grid["speeds"], grid["noises"], DRIFTING):
        scene = experiment.scene("hyperplane", noise, dimensions=d, drifting=k, speed=speed)
        facts = {"stage": "stream", "dimensions": d, "speed": speed, "noise": noise, "k": k}
        experiment.add(scene, grid["seeds"], "windowing", {}, facts, f"calibration-{d}-{speed}")
    for family, noise, strategy in product(FAMILIES, grid["tuning_noises"], MEMORY):
        for memory, base in product(grid["memory"][strategy], settings["bases"]):
            parameters = {"base": base, MEMORY[strategy]: memory}
            facts = {"stage": "memory", "family": family, "strategy": strategy, "memory": memory}
            scene, batch = experiment.scene(family, noise), f"tuning-{family}-{noise}"
            experiment.add(scene, grid["seeds"], strategy, parameters, facts, batch)
    return experiment.design(figure=False, in_all=False)


DESIGNS: dict[str, Callable[[Settings], Design]] = {
    "ca_fig1": _regions,
    "ca_fig2": _noise,
    "ca_table1": _drift,
    "ca_comparison": _comparison,
    "ca_calibration": _calibration,
}
