"""The figures and tables of the SyncStream paper, and the runs behind each."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from driftlab.replication.experiments.config import schedules
from driftlab.replication.experiments.targets import (
    Config,
    Design,
    Recipe,
    RunSpec,
    Settings,
    pick,
    spelt_out,
)

PRESETS = {name: {"preset": name, "detector": "pca"} for name in ("authors", "released", "printed")}
RELEASED, PRINTED = PRESETS["released"], PRESETS["printed"]

# The sudden stream changes exactly between chunks of 1,000 rows, and inside chunks of 1,100.
CHUNK_SIZES = (1000, 1100)

# Figs. 13 and 14: a size far below the paper's range, at which the accuracy should not be stable.
CONTROL_SIZE = 100
# Fig. 8: balanced classes stay balanced by symmetry, so one stream is imbalanced. A line this far
# from the centre gives the smaller class 21% of the rows.
UNEVEN_OFFSET = 0.25

# What syncstream_misses varies.
SCALINGS = ("none", "z", "first500", "first100")
PASC_BATCHES = (25, 50, 100, 200)


def targets(config: Config) -> dict[str, Settings]:
    """Each target's settings."""
    section, methods = config["syncstream"], pick(config, "methods")
    synthetic = pick(section, "synthetic_rows", "seeds")
    sweep = pick(section, "sensitivity_stream", "sizes")
    ablation = pick(config, "streams", "methods", "ablations", "delayed")
    with_files = list(dict.fromkeys([*config["streams"], *config["files"]]))

    def along(stream: str) -> Settings:
        return {"stream": stream, "schedules": schedules(config, [stream])} | methods

    curves = {f"fig{n}": along(stream) for n, stream in enumerate(section["curve_streams"], 9)}
    settings = {
        **{f"fig{number}": {} for number in (1, 2, 3, 4)},
        **{f"fig{number}": synthetic for number in (5, 6, 7)},
        "fig8": pick(section, "noise_rows", "noise_levels", "seeds"),
        **curves,
        "fig13": sweep,
        "fig14": sweep,
        "table1": {"streams": with_files, "schedules": schedules(config, with_files)} | methods,
        "misses": pick(config, "streams", "methods"),
        "ablation": ablation | pick(section, "delays"),
    }
    user_files = {f"curves_{name}": along(name) for name in config["files"]}
    return {f"syncstream_{name}": values for name, values in settings.items()} | user_files


def _configured_runs(streams: list[str], methods: Config) -> tuple[RunSpec, ...]:
    return tuple(RunSpec.of(s, name, entry) for s in streams for name, entry in methods.items())


def _curves_design(settings: Settings) -> Design:
    return Design(_configured_runs([settings["stream"]], settings["methods"]), table=True)


def _table1_design(settings: Settings) -> Design:
    runs = _configured_runs(settings["streams"], settings["methods"])
    return Design(runs, figure=False, table=True)


def _named_recipe(generator: str, **parameters: Any) -> dict[str, Recipe]:
    return {spelt_out(generator, parameters): {"generator": generator, "parameters": parameters}}


def _illustration_design(
    figure: str, generator: str, rows: int, parameters: dict[str, Any], **options: float
) -> Design:
    generated = _named_recipe(generator, rows=rows, seed=1, **options)
    (stream,) = generated
    run = RunSpec(stream, figure, "syncstream", PRINTED | parameters, snapshots=(rows,))
    return Design((run,), (stream,), generated, reads_runs=True)


def _kept_rows_design(_settings: Settings) -> Design:
    return _illustration_design("fig1", "wave", 1500, {"max_prototypes": 100, "detector": "none"})


def _small_tree_design(_settings: Settings) -> Design:
    sizes = {"chunk_size": 500, "concept_interval": 1500, "max_concepts": 4}
    return _illustration_design(
        "fig4", "sudden", 8000, sizes | {"alarm_sample": "earlier"}, noise=0.1
    )


def _seeded_runs(
    run: RunSpec, seeds: list[int], generator: str, **parameters: Any
) -> list[RunSpec]:
    return run.on_seeds({"generator": generator, "parameters": parameters}, seeds)


def _batched_design(runs: list[RunSpec], **options: Any) -> Design:
    cases = tuple(run.case(seed=run.seed, **run.recipe["parameters"]) for run in runs if run.recipe)
    return Design(tuple(runs), table=True, cases=cases, reads_runs=True, **options)


def _synthetic_runs(
    settings: Settings, generator: str, method: str, extra: Settings
) -> list[RunSpec]:
    rows = settings["synthetic_rows"]
    # 40 concepts for the gradual stream, as in the paper. The sudden one gets few enough for
    # the P-Tree to hold them all, at an interval that is not that of its changes.
    interval = rows // (40 if generator == "gradual" else 5)
    parameters = {"concept_interval": interval, "alarm_sample": "earlier"} | extra
    snapshots = (*(rows * eighth // 8 for eighth in (1, 3, 5, 7)), rows)
    run = RunSpec("", method, "syncstream", parameters, 0, snapshots, f"{generator}.{method}")
    return _seeded_runs(run, settings["seeds"], generator, rows=rows)


def _concepts_design(generator: str, settings: Settings) -> Design:
    shown = _named_recipe(generator, rows=settings["synthetic_rows"], seed=settings["seeds"][0])
    chunk = CHUNK_SIZES[0]
    runs = _synthetic_runs(settings, generator, f"pca-{chunk}", PRINTED | {"chunk_size": chunk})
    if generator == "sudden":  # the control for what an alarm stores
        runs += _synthetic_runs(
            settings, generator, "newest", PRINTED | {"alarm_sample": "newest"}
        )[:2]
    return _batched_design(runs, streams=tuple(shown), generated=shown)


def _detection_design(settings: Settings) -> Design:
    # The presets share one PCA detector, but have two different rank statistics.
    stat = {"detector": "stat"}
    detectors = {"pca": PRINTED, "stat": PRINTED | stat, "released.stat": RELEASED | stat}
    runs = []
    for generator, chunks in (("gradual", CHUNK_SIZES[:1]), ("sudden", CHUNK_SIZES)):
        for chunk, (name, parameters) in product(chunks, detectors.items()):
            runs += _synthetic_runs(
                settings, generator, f"{name}-{chunk}", parameters | {"chunk_size": chunk}
            )
    return _batched_design(runs)


def _noise_design(settings: Settings) -> Design:
    rows, runs = settings["noise_rows"], []
    # Five snapshots in the second half of each concept, when the previous concept is forgotten.
    snapshots = tuple(rows * step // 40 for step in range(1, 41) if (step - 1) % 10 >= 5)
    presets = [
        RunSpec("", preset, "syncstream", parameters, 0, snapshots, "sudden.noisy")
        for preset, parameters in PRESETS.items()
    ]
    control = RunSpec("", "knn", "knn", {"scaling": "whole"}, batch="sudden.knn")
    for noise, run in product(settings["noise_levels"], (*presets, control)):
        runs += _seeded_runs(run, settings["seeds"], "sudden", rows=rows, noise=noise)
    for run in presets:
        runs += _seeded_runs(run, settings["seeds"], "sudden", rows=rows, offset=UNEVEN_OFFSET)
    return _batched_design(runs)


def sensitivity_sizes(parameter: str, preset: str, sizes: list[int]) -> list[int]:
    """The sizes to run, followed by the control size if the parameter can change a prediction."""
    return sizes + [CONTROL_SIZE] * (parameter == "max_prototypes" or preset == "printed")


def _sensitivity_design(parameter: str, settings: Settings) -> Design:
    stream = settings["sensitivity_stream"]
    runs = (
        RunSpec(stream, f"{preset}.{parameter}{size}", "syncstream", fixed | {parameter: size})
        for preset, fixed in PRESETS.items()
        for size in dict.fromkeys(sensitivity_sizes(parameter, preset, settings["sizes"]))
    )
    return Design(tuple(runs), table=True)


def ablation_runs(stream: str, settings: Settings) -> dict[tuple[str, str, int], RunSpec]:
    """The runs by (config section, entry's name, delay). Runs that Table 1 has are reused."""
    runs = {("base", "released", 0): RunSpec(stream, "ablation.released", "syncstream", RELEASED)}
    for name, entry in settings["ablations"].items():
        runs["ablations", name, 0] = RunSpec.of(stream, f"ablation.{name}", entry)
    for (name, entry), delay in product(settings["delayed"].items(), settings["delays"]):
        runs["delayed", name, delay] = RunSpec.of(stream, f"{name}.delay{delay}", entry, delay)
    return {key: run.shared_with(settings["methods"]) for key, run in runs.items()}


def _ablation_design(settings: Settings) -> Design:
    runs = (run for s in settings["streams"] for run in ablation_runs(s, settings).values())
    return Design(tuple(runs), table=True)


def _misses_design(settings: Settings) -> Design:
    def vary_stream(
        stream: str, learner: str, fixed: Settings, generator: str, **options: str
    ) -> RunSpec:
        recipe = {"generator": generator, "source": stream, "parameters": options}
        name, batch = (
            "-".join([stream, generator, *options.values(), "seed0"]),
            f"{stream}.{generator}",
        )
        return RunSpec(name, learner, learner, fixed, batch=batch, recipe=recipe, seed=0)

    def vary_learner(stream: str, learner: str, method: str, **parameters: Any) -> RunSpec:
        return RunSpec(stream, method, learner, parameters, batch=f"{stream}.{learner}-choices")

    authors, streams = PRESETS["authors"], settings["streams"]
    runs = []
    if "electricity" in streams:
        runs.append(vary_learner("electricity", "syncstream", "authors", **authors))
        runs += [
            vary_stream("electricity", "syncstream", authors, "rescaled", by=s) for s in SCALINGS
        ]
    if "spam" in streams:
        runs.append(vary_learner("spam", "awe", "awe-2012", variant="2012"))
        runs.append(vary_stream("spam", "awe", {"variant": "2012"}, "classes_reversed"))
    for stream in (name for name in ("spam", "covtype") if name in streams):
        runs += [
            vary_learner(stream, "pasc", f"pasc-batch{size}", batch_size=size, indicators="nominal")
            for size in PASC_BATCHES
        ]
    # The defaults, without the two settings chosen after seeing the paper's results.
    if "covtype" in streams:
        runs += [
            vary_learner("covtype", name, f"{name}-default") for name in ("pasc", "iblstreams")
        ]
    learners = {entry["learner"] for entry in settings["methods"].values()}
    runs = [run for run in runs if run.learner in learners]
    return Design(tuple(runs), ("spam",) * ("spam" in streams), table=True)


DESIGNS: dict[str, Callable[[Settings], Design]] = {
    "syncstream_fig1": _kept_rows_design,
    "syncstream_fig2": lambda _settings: Design(),
    "syncstream_fig3": lambda _settings: Design(shows={"syncstream": ("angle_threshold",)}),
    "syncstream_fig4": _small_tree_design,
    "syncstream_fig5": partial(_concepts_design, "gradual"),
    "syncstream_fig6": partial(_concepts_design, "sudden"),
    "syncstream_fig7": _detection_design,
    "syncstream_fig8": _noise_design,
    "syncstream_curves": _curves_design,
    "syncstream_fig13": partial(_sensitivity_design, "max_prototypes"),
    "syncstream_fig14": partial(_sensitivity_design, "chunk_size"),
    "syncstream_table1": _table1_design,
    "syncstream_misses": _misses_design,
    "syncstream_ablation": _ablation_design,
}
