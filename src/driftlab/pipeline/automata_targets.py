"""The figures and tables of the cellular-automata paper, and the runs behind each.

Its runs are many and short, so they are batched: one job has one learner and all seeds.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any

from driftlab.pipeline.targets import Config, RunSpec, Target

# Each strategy's one tuned parameter: how much of the past it keeps.
MEMORY = {"windowing": "window", "ensemble": "chunk_size", "ca": "lifetime"}
FAMILIES = ("hyperplane", "visible", "hidden")  # the chain's state attribute is visible or hidden
DRIFTING = (1, 2, 3, 4)  # k of Table 1

# Beyond the paper: method -> label, learner and parameters.
OUTSIDERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "syncstream-adaptive": ("SyncStream adaptive (our variant)", "syncstream", {}),
    "hat": ("Hoeffding adaptive tree", "hat", {"variant": "2012"}),
}
PLAIN_RIVALS = {
    "knn": "1-NN in a window",
    "no-change": "Previous label",
    "majority": "Majority class",
}

# Fig. 1: a window as long as a cell can be selected, and a lattice fine enough for two features.
SCENE = {"rows": 4000, "memory": 1000, "rows_after": 200}


class _Experiment:
    """Collects one target's streams, runs and cases."""

    def __init__(self, config: Config) -> None:
        self.config, self.settings = config, config["automata"]
        self.generated: dict[str, dict[str, Any]] = {}
        self.runs: list[RunSpec] = []
        self.cases: list[dict[str, Any]] = []

    def scene(self, family: str, noise: float, **changes: Any) -> dict[str, Any]:
        """A stream's recipe, but for its seed."""
        common = {"rows": self.settings["rows"], "noise": float(noise)}
        if family == "hyperplane":
            shape = {key: self.settings[key] for key in ("dimensions", "drifting", "speed")}
            return {"generator": "hyperplane", "parameters": common | shape | changes}
        parameters = common | {"hidden": family == "hidden"}
        source = self.settings["chain_source"]
        return {"generator": "markov_chain", "source": source, "parameters": parameters}

    def add(
        self,
        scene: dict[str, Any],
        seeds: Iterable[int],
        learner: str,
        parameters: dict[str, Any],
        facts: dict[str, Any],
        batch: str = "",
        snapshots: tuple[int, ...] = (),
    ) -> None:
        name = _name(scene["generator"], scene["parameters"])
        for seed in seeds:
            stream = f"{name}-seed{seed}"
            self.generated[stream] = scene | {"parameters": scene["parameters"] | {"seed": seed}}
            method, job = _name(learner, parameters), f"{batch or name}.{learner}"
            self.runs.append(RunSpec(stream, method, learner, parameters, 0, snapshots, job))
            self.cases.append(self.runs[-1].case(seed=seed, **facts))

    def tuned(self, family: str, strategy: str, base: str) -> dict[str, Any]:
        return {"base": base, MEMORY[strategy]: self.settings["memory"][family][strategy]}

    def target(self, notebook: str, figure: bool = True, in_all: bool = True) -> Target:
        details = {"cases": self.cases, "settings": self.settings}
        return Target(
            notebook, tuple(self.runs), (), self.generated, figure, True, details, in_all=in_all
        )


def automata_targets(config: Config) -> dict[str, Target]:
    makers = (_regions, _noise, _drift, _comparison, _calibration)
    return {target.notebook: target for target in (make(_Experiment(config)) for make in makers)}


def _name(kind: str, parameters: dict[str, Any]) -> str:
    return "-".join([kind, *(f"{key}{value}" for key, value in parameters.items())])


def _regions(experiment: _Experiment) -> Target:
    scene = {"generator": "one_change", "parameters": {"rows": SCENE["rows"]}}
    moment, memory = SCENE["rows"] // 2 + SCENE["rows_after"], SCENE["memory"]
    sizes = {"ca": {"lifetime": 2 * memory, "bins": 100}, "windowing": {"window": memory}}
    for strategy, parameters in sizes.items():
        facts = {"strategy": strategy, "memory": memory}
        seeds = experiment.settings["seeds"]
        experiment.add(scene, seeds, strategy, parameters, facts, snapshots=(moment,))
    return experiment.target("ca_fig1")


def _add_strategies(
    experiment: _Experiment, family: str, scene: dict[str, Any], facts: dict[str, Any]
) -> None:
    for strategy, base in product(MEMORY, experiment.settings["bases"]):
        parameters = experiment.tuned(family, strategy, base)
        own = facts | {"strategy": strategy, "base": base}
        experiment.add(scene, experiment.settings["seeds"], strategy, parameters, own)


def _noise(experiment: _Experiment) -> Target:
    for family, noise in product(FAMILIES, experiment.settings["noise_levels"]):
        facts = {"family": family, "noise": noise}
        _add_strategies(experiment, family, experiment.scene(family, noise), facts)
    return experiment.target("ca_fig2")


def _drift(experiment: _Experiment) -> Target:
    for k in DRIFTING:
        scene = experiment.scene("hyperplane", experiment.settings["table_noise"], drifting=k)
        _add_strategies(experiment, "hyperplane", scene, {"k": k})
    return experiment.target("ca_table1", figure=False)


def _comparison(experiment: _Experiment) -> Target:
    settings = experiment.settings
    seeds, base = settings["seeds"], settings["bases"][0]
    for family, noise in product(FAMILIES, settings["noise_levels"]):
        scene, facts = experiment.scene(family, noise), {"family": family, "noise": noise}
        for each in settings["bases"]:
            own = facts | {"style": "ca", "base": each, "label": "Automaton"}
            experiment.add(scene, seeds, "ca", experiment.tuned(family, "ca", each), own)
        parameters = experiment.tuned(family, "ensemble", base) | {"refit": "chunk"}
        own = facts | {"style": "ensemble", "base": base, "label": "Ensemble, refitted every chunk"}
        experiment.add(scene, seeds, "ensemble", parameters, own, f"comparison-{family}")
        for method, (label, learner, parameters) in OUTSIDERS.items():
            own = facts | {"style": method, "label": label}
            experiment.add(scene, seeds, learner, parameters, own, f"comparison-{family}")

    for stream in settings["real_streams"]:
        methods: dict[str, tuple[str, str, dict[str, Any]]]
        methods = {name: (label, name, {}) for name, label in PLAIN_RIVALS.items()}
        for method, (label, learner, parameters) in (OUTSIDERS | methods).items():
            run = RunSpec(stream, f"comparison.{method}", learner, parameters)
            experiment.runs.append(run.shared_with(experiment.config))
            experiment.cases.append(experiment.runs[-1].case(style=method, label=label))
        for strategy, each in product(MEMORY, settings["bases"]):
            method, job = f"{strategy}-{each}", f"{stream}.{strategy}"
            experiment.runs.append(RunSpec(stream, method, strategy, {"base": each}, batch=job))
            experiment.cases.append(experiment.runs[-1].case(style=strategy, base=each))
    return experiment.target("ca_comparison")


def _calibration(experiment: _Experiment) -> Target:
    grid = experiment.settings["calibration"]
    for d, speed, noise, k in product(grid["dimensions"], grid["speeds"], grid["noises"], DRIFTING):
        scene = experiment.scene("hyperplane", noise, dimensions=d, drifting=k, speed=speed)
        facts = {"stage": "stream", "dimensions": d, "speed": speed, "noise": noise, "k": k}
        experiment.add(scene, grid["seeds"], "windowing", {}, facts, f"calibration-{d}-{speed}")
    for family, noise, strategy in product(FAMILIES, grid["tuning_noises"], MEMORY):
        for memory, base in product(grid["memory"][strategy], experiment.settings["bases"]):
            parameters = {"base": base, MEMORY[strategy]: memory}
            facts = {"stage": "memory", "family": family, "strategy": strategy, "memory": memory}
            scene, batch = experiment.scene(family, noise), f"tuning-{family}-{noise}"
            experiment.add(scene, grid["seeds"], strategy, parameters, facts, batch)
    return experiment.target("ca_calibration", figure=False, in_all=False)
