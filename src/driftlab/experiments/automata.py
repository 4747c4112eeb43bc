"""The figures and tables of the cellular-automata paper, and the runs behind each.

Its runs are many and short, so they are batched: one job has one learner on many streams.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from driftlab import folders
from driftlab.experiments.readings import MEMORY, PLAIN, PRIMARY, SCENE_ROWS, Reading
from driftlab.experiments.targets import Config, Design, Recipe, RunSpec, Settings, pick, spelt_out

FAMILIES = ("hyperplane", "visible", "hidden")  # the chain's state attribute is visible or hidden
DRIFTING = (1, 2, 3, 4)  # k of Table 1
WITH_CONTROL = (*MEMORY, PLAIN)
SCENE_MOMENT = SCENE_ROWS // 2 + 200  # Fig. 1 looks shortly after the change
FIRST_FIT = 100  # the strategies' default horizon

# A setting of the hyperplane's reading, and its grid under `calibration`.
GRIDS = {
    "drift": "drifts",
    "dimensions": "dimensions",
    "speed": "speeds",
    "table_noise": "noises",
    "window": "windows",
    "clean_threshold": "clean_thresholds",
    "refit_gap": "refit_gaps",
}


def targets(config: Config) -> dict[str, Settings]:
    """Each target's settings."""
    part = config["automata"]
    frozen = pick(part, "rows", "bases", "drift", "dimensions", "speed", "memory")
    frozen |= pick(part, "clean_threshold", "refit_gap")
    families = frozen | pick(part, "drifting", "chain_source")
    noisy = families | pick(part, "seeds", "fewer_seeds", "noise_levels")
    rivals = pick(config, "methods", "outsiders", "plain_rivals")
    return {
        "ca_fig1": pick(part, "seeds"),
        "ca_fig2": noisy,
        "ca_table1": frozen | pick(part, "seeds", "table_noise"),
        "ca_readings": noisy | pick(part, "table_noise", "readings"),
        "ca_comparison": noisy | pick(part, "real_streams") | rivals,
        "ca_calibration": families | pick(part, "table_noise", "calibration"),
    }


class _Experiment:
    """Collects one target's runs and cases. Cases that come to the same thing share a run."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.runs: dict[tuple[str, str], RunSpec] = {}
        self.cases: list[dict[str, Any]] = []

    def add(self, run: RunSpec, **facts: Any) -> None:
        self.cases.append(self.runs.setdefault((run.stream, run.method), run).case(**facts))

    def add_seeds(self, run: RunSpec, recipe: Recipe, seeds: Sequence[int], **facts: Any) -> None:
        name = spelt_out(recipe["generator"], recipe["parameters"])
        for seed in seeds:
            seeded = replace(run, stream=f"{name}-seed{seed}", recipe=recipe, seed=seed)
            self.add(seeded, seed=seed, **facts)

    def add_reading(
        self,
        reading: Reading,
        batch: str,
        streams: Sequence[tuple[float, int]],
        strategies: Sequence[str],
        bases: Sequence[str],
        seeds: Sequence[int],
        **facts: Any,
    ) -> None:
        """Each stream is a noise level and a number of drifting weights."""
        snapshots = (SCENE_MOMENT,) * (reading.family == "scene")
        facts |= {"reading": reading.name, "label": reading.label, "family": reading.family}
        facts |= {"exploratory": reading.exploratory, "source": reading.chain_source}
        facts = (
            pick(vars(reading), "drift", "dimensions", "speed")
            | {"window": reading.memory.get("windowing")}
            | facts
        )
        for (noise, k), strategy, base in product(streams, strategies, bases):
            learner, parameters = reading.method(strategy, base, noise)
            method, job = spelt_out(learner, parameters), f"{batch}.{learner}"
            run = RunSpec("", method, learner, parameters, snapshots=snapshots, batch=job)
            own = {"noise": noise, "k": k, "strategy": strategy, "base": base}
            self.add_seeds(run, reading.recipe(noise, k), seeds, **facts, **own)

    def add_scene(self, reading: Reading) -> None:
        """Fig. 1. Without the change nothing need refit, so one fit is forced at that moment."""
        batch, seeds = "scene" if reading.name == PRIMARY else "scenes", self.settings["seeds"]
        forced = replace(reading, clean_threshold=1, refit_gap=SCENE_MOMENT - FIRST_FIT)
        for own, turns in ((reading, 1), (forced, 0)):
            parts = ([(0, turns)], ("ca", "windowing", PLAIN), ["dt"], seeds)
            self.add_reading(own, batch, *parts, experiment="scene")

    def add_drift(self, reading: Reading) -> None:
        """Table 1. Its stream without drift also shows the sign test's false alarms."""
        batch, bases = f"drift-{reading.name}", self.settings["bases"]
        streams = [(reading.table_noise, k) for k in (0, *DRIFTING)]
        parts = [(streams, WITH_CONTROL, bases)]
        if reading.name != PRIMARY:
            parts = [(streams[1:], tuple(MEMORY), bases), (streams[:1], ("ca",), bases[:1])]
        for part in parts:
            self.add_reading(reading, batch, *part, self._seeds(reading), experiment="drift")

    def add_noise(self, reading: Reading) -> None:
        """Fig. 2. The other readings have only the first base learner."""
        settings, primary = self.settings, reading.name == PRIMARY
        streams = [(noise, settings["drifting"]) for noise in settings["noise_levels"]]
        batch = f"noise-{reading.family}-{PRIMARY if primary else 'others'}"
        bases, seeds = settings["bases"][: None if primary else 1], self._seeds(reading)
        self.add_reading(reading, batch, streams, WITH_CONTROL, bases, seeds, experiment="noise")

    def design(self, **traits: Any) -> Design:
        runs, cases = tuple(self.runs.values()), tuple(self.cases)
        return Design(runs, table=True, cases=cases, parameters=(), **traits)

    def _seeds(self, reading: Reading) -> list[int]:
        count = None if reading.name == PRIMARY else self.settings["fewer_seeds"]
        return self.settings["seeds"][:count]


def _regions(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    experiment.add_scene(Reading.primary(settings, "scene"))
    return experiment.design(reads_runs=True)


def _noise(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    for family in FAMILIES[:2]:
        experiment.add_noise(Reading.primary(settings, family))
    still = Reading.primary(settings, "hyperplane")
    streams = [(noise, 0) for noise in settings["noise_levels"]]
    parts = (streams, WITH_CONTROL, settings["bases"], settings["seeds"][: settings["fewer_seeds"]])
    experiment.add_reading(still, "noise-still", *parts, experiment="no drift")
    return experiment.design()


def _drift(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    experiment.add_drift(Reading.primary(settings, "hyperplane"))
    return experiment.design(figure=False)


def _readings(settings: Settings) -> Design:
    experiment = _Experiment(settings)
    primaries = [Reading.primary(settings, family) for family in (*FAMILIES[:2], "scene")]
    for reading in (*primaries, *Reading.others(settings)):
        if reading.family == "scene":
            experiment.add_scene(reading)
            continue
        experiment.add_noise(reading)
        if reading.family == "hyperplane":
            experiment.add_drift(reading)
    return experiment.design(reads_runs=True, sources=(folders.PROJECT / "data" / "claims.yaml",))


def _comparison(settings: Settings) -> Design:
    experiment, base = _Experiment(settings), settings["bases"][0]
    seeds = settings["seeds"][: settings["fewer_seeds"]]
    for family, noise in product(FAMILIES, settings["noise_levels"]):
        reading = Reading.primary(settings, family)
        learner, parameters = reading.method("ca", base, noise)
        chunks = {"base": base, "refit": "chunk"}
        entries = {
            "ca": {"label": "Automaton", "learner": learner, "parameters": parameters},
            "ensemble": {
                "label": "Ensemble, every chunk",
                "learner": "ensemble",
                "parameters": chunks,
            },
        }
        for name, entry in (entries | settings["outsiders"]).items():
            run = RunSpec.of("", name, entry)
            # A user's import path or parameters need not make a file name.
            plain = _is_plain(spelt := spelt_out(run.learner, run.parameters))
            job = f"comparison-{family}.{run.learner if plain else name}"
            run = replace(run, method=spelt if plain else name, batch=job)
            facts = {
                "family": family,
                "source": reading.chain_source,
                "noise": noise,
                "style": name,
            }
            facts |= {"label": entry.get("label", name), "base": base if name in entries else None}
            experiment.add_seeds(run, reading.recipe(noise, settings["drifting"]), seeds, **facts)

    for stream in settings["real_streams"]:
        for name, entry in (settings["outsiders"] | settings["plain_rivals"]).items():
            run = RunSpec.of(stream, f"comparison.{name}", entry).shared_with(settings["methods"])
            experiment.add(run, style=name, label=entry.get("label", name))
        for strategy, each in product(MEMORY, settings["bases"]):
            method, job = f"{strategy}-{each}", f"{stream}.{strategy}"
            run = RunSpec(stream, method, strategy, {"base": each}, batch=job)
            experiment.add(run, style=strategy, base=each)
    return experiment.design()


def _is_plain(name: str) -> bool:
    return name.replace("-", "").replace("_", "").replace(".", "").isalnum()


def _calibration(settings: Settings) -> Design:
    experiment, grid = _Experiment(settings), settings["calibration"]
    frozen, seeds = Reading.primary(settings, "hyperplane"), grid["seeds"]
    centre = pick(vars(frozen) | {"window": frozen.memory["windowing"]}, *GRIDS)
    for point in _near(centre, {key: grid[name] for key, name in GRIDS.items()}):
        changes = {key: value for key, value in point.items() if key != "window"}
        reading = replace(frozen, memory={"windowing": point["window"]}, **changes)
        batch = f"calibration-{reading.drift}-{reading.dimensions}-{reading.speed}"
        streams = [(reading.table_noise, k) for k in DRIFTING]
        facts = point | {"experiment": "stream", "frozen": point == centre}
        experiment.add_reading(reading, batch, streams, ["windowing"], ["dt"], seeds, **facts)
    for family, strategy in product(FAMILIES[:2], MEMORY):
        streams = [(noise, settings["drifting"]) for noise in grid["tuning_noises"]]
        for memory in grid["memory"][strategy]:
            reading = replace(Reading.primary(settings, family), memory={strategy: memory})
            own = (streams, [strategy], settings["bases"], seeds[:2])
            experiment.add_reading(
                reading, f"tuning-{family}", *own, experiment="memory", memory=memory
            )
    return experiment.design(figure=False, in_all=False)


def _near(centre: dict[str, Any], grids: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """The centre, and every point of the grid that differs from it in one setting or in two."""
    for count in range(3):
        for keys in combinations(grids, count):
            others = ([value for value in grids[key] if value != centre[key]] for key in keys)
            yield from (
                centre | dict(zip(keys, values, strict=True)) for values in product(*others)
            )


DESIGNS: dict[str, Callable[[Settings], Design]] = {
    "ca_fig1": _regions,
    "ca_fig2": _noise,
    "ca_table1": _drift,
    "ca_readings": _readings,
    "ca_comparison": _comparison,
    "ca_calibration": _calibration,
}
