"""The figures and tables of the cellular-automata paper, and the runs behind each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

from driftlab._utils import folders
from driftlab.replication.experiments import calibration
from driftlab.replication.experiments.layout import SAMPLE_TABLE
from driftlab.replication.experiments.reading_runs import DRIFTING, SCENE_MOMENT, ReadingRuns
from driftlab.replication.experiments.readings import HORIZON, MEMORY, Reading
from driftlab.replication.experiments.sample import add_sample
from driftlab.replication.experiments.targets import (
    Config,
    Design,
    RunSpec,
    Settings,
    pick,
    spelt_out,
)

FAMILIES = ("hyperplane", "visible", "hidden")  # the chain's state attribute is visible or hidden
RULES = ("noise-rule", "change-rule", "no-rules")

_CLAIMS = (folders.PROJECT / "data" / "claims.yaml",)


def targets(config: Config) -> dict[str, Settings]:
    """Each target's settings."""
    part = config["automata"]
    frozen = pick(part, "rows", "bases", "drift", "dimensions", "speed", "memory")
    frozen |= pick(part, "clean_threshold", "refit_gap")
    noisy = frozen | pick(part, "drifting", "chain_source", "seeds", "fewer_seeds", "noise_levels")
    rivals = pick(config, "methods", "outsiders", "plain_rivals")
    return {
        "ca_fig1": pick(part, "seeds"),
        "ca_fig2": noisy,
        "ca_table1": frozen | pick(part, "seeds", "fewer_seeds", "table_noise", "close_fits"),
        "ca_readings": noisy | pick(part, "table_noise", "sample", "readings"),
        "ca_comparison": noisy | pick(part, "real_streams") | rivals,
        "ca_calibration": frozen | pick(part, "table_noise", "close_fits", "calibration"),
    }


def _regions(settings: Settings) -> Design:
    runs, reading = ReadingRuns(), Reading.primary(settings, "scene")
    # Without the change nothing need refit, so a fit is forced at the moment that is shown.
    forced = replace(reading, clean_threshold=1, refit_gap=SCENE_MOMENT - HORIZON)
    for own, turns in ((reading, 1), (forced, 0)):
        parts = ([(0, turns)], ("ca", *RULES, "windowing", "plain"), ["dt"], settings["seeds"])
        runs.add_reading(own, "scene", *parts, experiment="scene")
    return runs.design(reads_runs=True)


def _noise(settings: Settings) -> Design:
    runs, bases, seeds = ReadingRuns(), settings["bases"], settings["seeds"]
    plane, chain = (Reading.primary(settings, family) for family in FAMILIES[:2])
    strategies, fewer = (*MEMORY, "no-rules"), seeds[: settings["fewer_seeds"]]
    for reading, experiment, controls, own_seeds in (
        (plane, "noise", ("short", "plain"), seeds),
        (chain, "noise", ("short", "sphere"), fewer),
        (plane, "no drift", (), fewer),
    ):
        k, batch = (settings["drifting"], reading.family) if experiment == "noise" else (0, "still")
        streams = [(noise, k) for noise in settings["noise_levels"]]
        parts = (streams, (*strategies, *controls), bases, own_seeds)
        runs.add_reading(reading, f"noise-{batch}", *parts, experiment=experiment)
    return runs.design()


def _drift(settings: Settings) -> Design:
    runs, seeds = ReadingRuns(), settings["seeds"]
    primary, *others = Reading.fitted(settings).values()
    few_controls, fewer = (*MEMORY, "no-rules", "once"), seeds[: settings["fewer_seeds"]]
    for reading, drifting, strategies, own_seeds in (
        (primary, DRIFTING, (*MEMORY, *RULES, "short", "plain", "once"), seeds),
        (primary, (0,), few_controls, seeds),
        *((reading, DRIFTING, few_controls, fewer) for reading in others),
    ):
        streams = [(reading.table_noise, k) for k in drifting]
        parts = (streams, strategies, settings["bases"], own_seeds)
        facts: Settings = {"experiment": "drift", "settings": reading.described()}
        # A close fit may differ from the primary reading in its memories alone.
        facts["pinned"] = () if reading is primary else tuple(MEMORY.values())
        runs.add_reading(reading, f"drift-{reading.name}", *parts, **facts)
    return runs.design(figure=False, sources=_CLAIMS)


def _readings(settings: Settings) -> Design:
    """The sample, and the readings that the config names. In Fig. 2 they have one base learner."""
    runs, bases = ReadingRuns(), settings["bases"]
    add_sample(runs, settings)
    seeds, levels = settings["seeds"][: settings["fewer_seeds"]], settings["noise_levels"]
    entries = {name: entry for name, entry in settings["readings"].items() if entry}
    for name, entry in entries.items():
        reading = Reading.named(settings, name, entry)
        add = partial(runs.add_reading, reading, f"reading-{name}", seeds=seeds)
        if reading.family == "scene":
            add([(0, 1)], ("ca", "windowing"), ["dt"], experiment="scene")
            continue
        noisy = [(noise, settings["drifting"]) for noise in levels]
        add(noisy, MEMORY, bases[:1], experiment="noise")
        if reading.family == "hyperplane":
            add([(reading.table_noise, k) for k in DRIFTING], MEMORY, bases, experiment="drift")
            add([(noise, 0) for noise in levels], ["ca"], bases[:1], experiment="no drift")
    return runs.design(
        reads_runs=True,
        parameters=("sample", "noise_levels"),
        sources=_CLAIMS,
        documents=(SAMPLE_TABLE,),
    )


def _comparison(settings: Settings) -> Design:
    runs, base = ReadingRuns(), settings["bases"][0]
    for family, noise in product(FAMILIES, settings["noise_levels"]):
        reading = Reading.primary(settings, family)
        learner, parameters = reading.method("ca", base, noise)
        # Each member is fitted on as many rows as the automaton can select.
        chunks = {"base": base, "refit": "chunk", "chunk_size": reading.memory["ca"] // 2}
        entries = {
            "ca": {"label": "Automaton", "learner": learner, "parameters": parameters},
            "ensemble": {
                "label": "Ensemble, every chunk",
                "learner": "ensemble",
                "parameters": chunks,
            },
        }
        recipe = reading.recipe(noise, settings["drifting"])
        for name, entry in (entries | settings["outsiders"]).items():
            run = RunSpec.of("", name, entry)
            # A user's import path or parameters need not make a file name.
            plain = _is_plain(spelt := spelt_out(run.learner, run.parameters))
            job = f"comparison-{family}.{run.learner if plain else name}"
            run = replace(run, method=spelt if plain else name, batch=job)
            facts = {"family": family, "source": reading.chain_source, "noise": noise}
            facts |= {"label": entry.get("label", name), "base": base if name in entries else None}
            for seeded in run.on_seeds(recipe, settings["seeds"][: settings["fewer_seeds"]]):
                runs.add(seeded, facts | {"style": name})

    for stream in settings["real_streams"]:
        for name, entry in (settings["outsiders"] | settings["plain_rivals"]).items():
            run = RunSpec.of(stream, f"comparison.{name}", entry).shared_with(settings["methods"])
            runs.add(run, {"style": name, "label": entry.get("label", name)})
        for strategy, each in product(MEMORY, settings["bases"]):
            method, job = f"{strategy}-{each}", f"{stream}.{strategy}"
            run = RunSpec(stream, method, strategy, {"base": each}, batch=job)
            runs.add(run, {"style": strategy, "base": each})
    return runs.design()


def _is_plain(name: str) -> bool:
    return name.replace("-", "").replace("_", "").replace(".", "").isalnum()


DESIGNS: dict[str, Callable[[Settings], Design]] = {
    "ca_fig1": _regions,
    "ca_fig2": _noise,
    "ca_table1": _drift,
    "ca_readings": _readings,
    "ca_comparison": _comparison,
    "ca_calibration": calibration.design,
}
