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
    section = config["automata"]
    common = pick(section, "rows", "bases", "drift", "dimensions", "speed", "memory")
    common |= pick(section, "clean_threshold", "refit_gap")
    noisy = common | pick(
        section, "drifting", "chain_source", "seeds", "fewer_seeds", "noise_levels"
    )
    rivals = pick(config, "methods", "outsiders", "plain_rivals")
    return {
        "ca_fig1": pick(section, "seeds"),
        "ca_fig2": noisy,
        "ca_table1": common | pick(section, "seeds", "fewer_seeds", "table_noise", "close_fits"),
        "ca_readings": noisy | pick(section, "table_noise", "sample", "readings"),
        "ca_comparison": noisy | pick(section, "real_streams") | rivals,
        "ca_calibration": common | pick(section, "table_noise", "close_fits", "calibration"),
    }


def _regions_design(settings: Settings) -> Design:
    runs, reading = ReadingRuns(), Reading.primary(settings, "scene")
    # Without a change nothing triggers a refit, so force one at the row that the figure shows.
    forced = replace(reading, clean_threshold=1, refit_gap=SCENE_MOMENT - HORIZON)
    for variant, turns in ((reading, 1), (forced, 0)):
        args = ([(0, turns)], ("ca", *RULES, "windowing", "plain"), ["dt"], settings["seeds"])
        runs.add_reading(variant, "scene", *args, experiment="scene")
    return runs.design(reads_runs=True)


def _noise_design(settings: Settings) -> Design:
    runs, bases, seeds = ReadingRuns(), settings["bases"], settings["seeds"]
    hyperplane, chain = (Reading.primary(settings, family) for family in FAMILIES[:2])
    strategies, fewer_seeds = (*MEMORY, "no-rules"), seeds[: settings["fewer_seeds"]]
    for reading, experiment, controls, run_seeds in (
        (hyperplane, "noise", ("short", "plain"), seeds),
        (chain, "noise", ("short", "sphere"), fewer_seeds),
        (hyperplane, "no drift", (), fewer_seeds),
    ):
        k, batch = (settings["drifting"], reading.family) if experiment == "noise" else (0, "still")
        streams = [(noise, k) for noise in settings["noise_levels"]]
        args = (streams, (*strategies, *controls), bases, run_seeds)
        runs.add_reading(reading, f"noise-{batch}", *args, experiment=experiment)
    return runs.design()


def _drift_design(settings: Settings) -> Design:
    runs, seeds = ReadingRuns(), settings["seeds"]
    primary, *others = Reading.fitted(settings).values()
    few_controls, fewer_seeds = (*MEMORY, "no-rules", "once"), seeds[: settings["fewer_seeds"]]
    for reading, drifting, strategies, run_seeds in (
        (primary, DRIFTING, (*MEMORY, *RULES, "short", "plain", "once"), seeds),
        (primary, (0,), few_controls, seeds),
        *((reading, DRIFTING, few_controls, fewer_seeds) for reading in others),
    ):
        streams = [(reading.table_noise, k) for k in drifting]
        args = (streams, strategies, settings["bases"], run_seeds)
        metadata: Settings = {"experiment": "drift", "settings": reading.describe()}
        # A close fit may differ from the primary reading only in memory sizes, so they are pinned.
        metadata["pinned"] = () if reading is primary else tuple(MEMORY.values())
        runs.add_reading(reading, f"drift-{reading.name}", *args, **metadata)
    return runs.design(figure=False, sources=_CLAIMS)


def _readings_design(settings: Settings) -> Design:
    """The sampled readings and those named in the config. For Fig. 2 they use one base learner."""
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


def _comparison_design(settings: Settings) -> Design:
    runs, base = ReadingRuns(), settings["bases"][0]
    for family, noise in product(FAMILIES, settings["noise_levels"]):
        reading = Reading.primary(settings, family)
        learner, parameters = reading.method("ca", base, noise)
        # Each member is fitted on as many rows as the automaton can select.
        per_chunk = {"base": base, "refit": "chunk", "chunk_size": reading.memory["ca"] // 2}
        entries = {
            "ca": {"label": "Automaton", "learner": learner, "parameters": parameters},
            "ensemble": {
                "label": "Ensemble, every chunk",
                "learner": "ensemble",
                "parameters": per_chunk,
            },
        }
        recipe = reading.recipe(noise, settings["drifting"])
        for name, entry in (entries | settings["outsiders"]).items():
            run = RunSpec.of("", name, entry)
            # A user's import path or parameters may not be valid in a file name.
            is_safe = _is_safe_file_name(full_name := spelt_out(run.learner, run.parameters))
            job = f"comparison-{family}.{run.learner if is_safe else name}"
            run = replace(run, method=full_name if is_safe else name, batch=job)
            metadata = {"family": family, "source": reading.chain_source, "noise": noise}
            metadata |= {
                "label": entry.get("label", name),
                "base": base if name in entries else None,
            }
            for seeded in run.on_seeds(recipe, settings["seeds"][: settings["fewer_seeds"]]):
                runs.add(seeded, metadata | {"style": name})

    for stream in settings["real_streams"]:
        for name, entry in (settings["outsiders"] | settings["plain_rivals"]).items():
            run = RunSpec.of(stream, f"comparison.{name}", entry).shared_with(settings["methods"])
            runs.add(run, {"style": name, "label": entry.get("label", name)})
        for strategy, base_learner in product(MEMORY, settings["bases"]):
            method, job = f"{strategy}-{base_learner}", f"{stream}.{strategy}"
            run = RunSpec(stream, method, strategy, {"base": base_learner}, batch=job)
            runs.add(run, {"style": strategy, "base": base_learner})
    return runs.design()


def _is_safe_file_name(name: str) -> bool:
    return name.replace("-", "").replace("_", "").replace(".", "").isalnum()


DESIGNS: dict[str, Callable[[Settings], Design]] = {
    "ca_fig1": _regions_design,
    "ca_fig2": _noise_design,
    "ca_table1": _drift_design,
    "ca_readings": _readings_design,
    "ca_comparison": _comparison_design,
    "ca_calibration": calibration.design,
}
