"""The figures and tables of the SyncStream paper, and the runs behind each."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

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
# Fig. 8: equal classes stay equal by symmetry. A line this far from the centre leaves one with 21%.
UNEVEN_OFFSET = 0.25

# What syncstream_misses varies.
SCALINGS = ("none", "z", "first500", "first100")
PASC_BATCHES = (25, 50, 100, 200)


def targets(config: Config) -> dict[str, Settings]:
    """Each target's settings."""
    part, methods = config["syncstream"], pick(config, "methods")
    proofs = pick(part, "synthetic_rows", "seeds")
    sweep = pick(part, "sensitivity_stream", "sizes")
    ablation = pick(config, "streams", "methods", "ablations", "delayed")
    with_files = list(dict.fromkeys([*config["streams"], *config["files"]]))
    curves = {
        f"fig{number}": {"stream": stream} | methods
        for number, stream in enumerate(part["curve_streams"], 9)
    }
    settings = {
        **{f"fig{number}": {} for number in (1, 2, 3, 4)},
        **{f"fig{number}": proofs for number in (5, 6, 7)},
        "fig8": pick(part, "noise_rows", "noise_levels", "seeds"),
        **curves,
        "fig13": sweep,
        "fig14": sweep,
        "table1": {"streams": with_files} | methods,
        "misses": pick(config, "streams", "methods"),
        "ablation": ablation | pick(part, "delays"),
    }
    users = {f"curves_{name}": {"stream": name} | methods for name in config["files"]}
    return {f"syncstream_{name}": own for name, own in settings.items()} | users


def _configured_runs(streams: list[str], methods: Config) -> tuple[RunSpec, ...]:
    return tuple(RunSpec.of(s, name, entry) for s in streams for name, entry in methods.items())


def _curves(settings: Settings) -> Design:
    return Design(_configured_runs([settings["stream"]], settings["methods"]), table=True)


def _table1(settings: Settings) -> Design:
    runs = _configured_runs(settings["streams"], settings["methods"])
    return Design(runs, figure=False, table=True)


def _synthetic(generator: str, **parameters: Any) -> dict[str, Recipe]:
    return {spelt_out(generator, parameters): {"generator": generator, "parameters": parameters}}


def _illustration(
    figure: str, generator: str, rows: int, parameters: dict[str, Any], **options: float
) -> Design:
    generated = _synthetic(generator, rows=rows, seed=1, **options)
    (stream,) = generated
    run = RunSpec(stream, figure, "syncstream", PRINTED | parameters, snapshots=(rows,))
    return Design((run,), (stream,), generated, reads_runs=True)


def _kept_rows(_settings: Settings) -> Design:
    return _illustration("fig1", "wave", 1500, {"max_prototypes": 100, "detector": "none"})


def _small_tree(_settings: Settings) -> Design:
    sizes = {"chunk_size": 500, "concept_interval": 1500, "max_concepts": 4}
    return _illustration("fig4", "sudden", 8000, sizes | {"alarm_sample": "earlier"}, noise=0.1)


def _on_seeds(run: RunSpec, seeds: list[int], generator: str, **parameters: Any) -> list[RunSpec]:
    return run.on_seeds({"generator": generator, "parameters": parameters}, seeds)


def _batched(runs: list[RunSpec], **traits: Any) -> Design:
    cases = tuple(run.case(seed=run.seed, **run.recipe["parameters"]) for run in runs if run.recipe)
    return Design(tuple(runs), table=True, cases=cases, reads_runs=True, **traits)


def _proof_runs(settings: Settings, generator: str, method: str, own: Settings) -> list[RunSpec]:
    rows = settings["synthetic_rows"]
    # 40 concepts for the gradual stream, as in the paper. The sudden one gets few enough for
    # the P-Tree to hold them all, at an interval that is not that of its changes.
    interval = rows // (40 if generator == "gradual" else 5)
    parameters = {"concept_interval": interval, "alarm_sample": "earlier"} | own
    snapshots = (*(rows * eighth // 8 for eighth in (1, 3, 5, 7)), rows)
    run = RunSpec("", method, "syncstream", parameters, 0, snapshots, f"{generator}.{method}")
    return _on_seeds(run, settings["seeds"], generator, rows=rows)


def _concepts(generator: str, settings: Settings) -> Design:
    shown = _synthetic(generator, rows=settings["synthetic_rows"], seed=settings["seeds"][0])
    chunk = CHUNK_SIZES[0]
    runs = _proof_runs(settings, generator, f"pca-{chunk}", PRINTED | {"chunk_size": chunk})
    if generator == "sudden":  # the control for what an alarm stores
        runs += _proof_runs(settings, generator, "newest", PRINTED | {"alarm_sample": "newest"})[:2]
    return _batched(runs, streams=tuple(shown), generated=shown)


def _detection(settings: Settings) -> Design:
    # The presets have one PCA detector, and two rank statistics.
    stat = {"detector": "stat"}
    tests = {"pca": PRINTED, "stat": PRINTED | stat, "released.stat": RELEASED | stat}
    runs = []
    for generator, chunks in (("gradual", CHUNK_SIZES[:1]), ("sudden", CHUNK_SIZES)):
        for chunk, (name, own) in product(chunks, tests.items()):
            runs += _proof_runs(settings, generator, f"{name}-{chunk}", own | {"chunk_size": chunk})
    return _batched(runs)


def _noise(settings: Settings) -> Design:
    rows, runs = settings["noise_rows"], []
    # Five moments in the second half of each concept, when the one before is forgotten.
    snapshots = tuple(rows * step // 40 for step in range(1, 41) if (step - 1) % 10 >= 5)
    presets = [
        RunSpec("", preset, "syncstream", parameters, 0, snapshots, "sudden.noisy")
        for preset, parameters in PRESETS.items()
    ]
    control = RunSpec("", "knn", "knn", {"scaling": "whole"}, batch="sudden.knn")
    for noise, run in product(settings["noise_levels"], (*presets, control)):
        runs += _on_seeds(run, settings["seeds"], "sudden", rows=rows, noise=noise)
    for run in presets:
        runs += _on_seeds(run, settings["seeds"], "sudden", rows=rows, offset=UNEVEN_OFFSET)
    return _batched(runs)


def sizes_of(parameter: str, preset: str, sizes: list[int]) -> list[int]:
    """With the control at the end, where the parameter can change a prediction."""
    return sizes + [CONTROL_SIZE] * (parameter == "max_prototypes" or preset == "printed")


def _sensitivity(parameter: str, settings: Settings) -> Design:
    stream = settings["sensitivity_stream"]
    runs = (
        RunSpec(stream, f"{preset}.{parameter}{size}", "syncstream", fixed | {parameter: size})
        for preset, fixed in PRESETS.items()
        for size in dict.fromkeys(sizes_of(parameter, preset, settings["sizes"]))
    )
    return Design(tuple(runs), table=True)


def ablation_runs(stream: str, settings: Settings) -> dict[tuple[str, str, int], RunSpec]:
    """By the list in the config, the name in it, and the delay. None repeats a run of Table 1."""
    runs = {("base", "released", 0): RunSpec(stream, "ablation.released", "syncstream", RELEASED)}
    for name, entry in settings["ablations"].items():
        runs["ablations", name, 0] = RunSpec.of(stream, f"ablation.{name}", entry)
    for (name, entry), delay in product(settings["delayed"].items(), settings["delays"]):
        runs["delayed", name, delay] = RunSpec.of(stream, f"{name}.delay{delay}", entry, delay)
    return {key: run.shared_with(settings["methods"]) for key, run in runs.items()}


def _ablation(settings: Settings) -> Design:
    runs = (run for s in settings["streams"] for run in ablation_runs(s, settings).values())
    return Design(tuple(runs), table=True)


def _misses(settings: Settings) -> Design:
    def variant(stream: str, learner: str, own: Settings, generator: str, **how: str) -> RunSpec:
        recipe = {"generator": generator, "source": stream, "parameters": how}
        name, batch = "-".join([stream, generator, *how.values(), "seed0"]), f"{stream}.{generator}"
        return RunSpec(name, learner, learner, own, batch=batch, recipe=recipe, seed=0)

    def changed(stream: str, learner: str, method: str, **parameters: Any) -> RunSpec:
        return RunSpec(stream, method, learner, parameters, batch=f"{stream}.{learner}-choices")

    authors, streams = PRESETS["authors"], settings["streams"]
    runs = []
    if "electricity" in streams:
        runs.append(changed("electricity", "syncstream", "authors", **authors))
        runs += [variant("electricity", "syncstream", authors, "rescaled", by=s) for s in SCALINGS]
    if "spam" in streams:
        runs.append(changed("spam", "awe", "awe-2012", variant="2012"))
        runs.append(variant("spam", "awe", {"variant": "2012"}, "classes_reversed"))
    for stream in (name for name in ("spam", "covtype") if name in streams):
        runs += [
            changed(stream, "pasc", f"pasc-batch{size}", batch_size=size, indicators="nominal")
            for size in PASC_BATCHES
        ]
    if "covtype" in streams:  # without the two choices that were made after seeing the paper's
        runs += [changed("covtype", name, f"{name}-default") for name in ("pasc", "iblstreams")]
    learners = {entry["learner"] for entry in settings["methods"].values()}
    runs = [run for run in runs if run.learner in learners]
    return Design(tuple(runs), ("spam",) * ("spam" in streams), table=True)


DESIGNS: dict[str, Callable[[Settings], Design]] = {
    "syncstream_fig1": _kept_rows,
    "syncstream_fig2": lambda _settings: Design(),
    "syncstream_fig3": lambda _settings: Design(shows={"syncstream": ("angle_threshold",)}),
    "syncstream_fig4": _small_tree,
    "syncstream_fig5": partial(_concepts, "gradual"),
    "syncstream_fig6": partial(_concepts, "sudden"),
    "syncstream_fig7": _detection,
    "syncstream_fig8": _noise,
    "syncstream_curves": _curves,
    "syncstream_fig13": partial(_sensitivity, "max_prototypes"),
    "syncstream_fig14": partial(_sensitivity, "chunk_size"),
    "syncstream_table1": _table1,
    "syncstream_misses": _misses,
    "syncstream_ablation": _ablation,
}
