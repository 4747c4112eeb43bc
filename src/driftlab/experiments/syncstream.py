"""The figures and tables of the SyncStream paper, and the runs behind each."""

from collections.abc import Callable
from functools import partial
from typing import Any

from driftlab.experiments.targets import Config, Design, Recipe, RunSpec, Settings, pick, spelt_out

RELEASED = {"preset": "released", "detector": "pca"}
PRINTED = {"preset": "printed", "detector": "pca"}
PRESETS = {"released": RELEASED, "printed": PRINTED}

# The sudden stream changes exactly between chunks of 1,000 rows, and inside chunks of 1,100.
CHUNK_SIZES = (1000, 1100)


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
        "ablation": ablation | pick(part, "delays"),
    }
    users = {f"curves_{name}": {"stream": name} | methods for name in config["files"]}
    return {f"syncstream_{name}": own for name, own in settings.items()} | users


def _configured_runs(streams: list[str], methods: Config) -> tuple[RunSpec, ...]:
    return tuple(RunSpec.of(s, name, entry) for s in streams for name, entry in methods.items())


def _curves(settings: Settings) -> Design:
    return Design(_configured_runs([settings["stream"]], settings["methods"]))


def _table1(settings: Settings) -> Design:
    runs = _configured_runs(settings["streams"], settings["methods"])
    return Design(runs, figure=False, table=True, named_parameters=True)


def _synthetic(generator: str, **parameters: Any) -> dict[str, Recipe]:
    return {spelt_out(generator, parameters): {"generator": generator, "parameters": parameters}}


def _illustration(
    figure: str, generator: str, rows: int, parameters: dict[str, Any], **options: float
) -> Design:
    generated = _synthetic(generator, rows=rows, seed=1, **options)
    (stream,) = generated
    run = RunSpec(stream, figure, "syncstream", PRINTED | parameters, snapshots=(rows,))
    return Design((run,), (stream,), generated)


def _kept_rows(_settings: Settings) -> Design:
    return _illustration("fig1", "wave", 1500, {"max_prototypes": 100, "detector": "none"})


def _small_tree(_settings: Settings) -> Design:
    sizes = {"max_prototypes": 200, "chunk_size": 500, "concept_interval": 1500, "max_concepts": 4}
    return _illustration("fig4", "sudden", 8000, sizes, noise=0.1)


def _proof_run(settings: Settings, generator: str, seed: int, detector: str, chunk: int) -> RunSpec:
    rows = settings["synthetic_rows"]
    (stream,) = _synthetic(generator, rows=rows, seed=seed)
    # 40 concepts for the gradual stream, as in the paper. The sudden one gets few enough for
    # the P-Tree to hold them all, at an interval that is not that of its changes.
    interval = rows // (40 if generator == "gradual" else 5)
    parameters = PRINTED | {"detector": detector, "chunk_size": chunk, "concept_interval": interval}
    snapshots = (*(rows * eighth // 8 for eighth in (1, 3, 5, 7)), rows)
    return RunSpec(stream, f"{detector}-{chunk}", "syncstream", parameters, snapshots=snapshots)


def _concepts(generator: str, settings: Settings) -> Design:
    seed = settings["seeds"][0]
    generated = _synthetic(generator, rows=settings["synthetic_rows"], seed=seed)
    runs = tuple(_proof_run(settings, generator, seed, d, CHUNK_SIZES[0]) for d in ("pca", "stat"))
    details = {"moments": runs[0].snapshots[:-1]}
    return Design(runs, tuple(generated), generated, table=True, details=details)


def _detection(settings: Settings) -> Design:
    generated: dict[str, Recipe] = {}
    runs, cases = [], []
    for generator, chunks in (("gradual", CHUNK_SIZES[:1]), ("sudden", CHUNK_SIZES)):
        for seed in settings["seeds"]:
            generated |= _synthetic(generator, rows=settings["synthetic_rows"], seed=seed)
            for detector, chunk in ((d, c) for c in chunks for d in ("pca", "stat")):
                runs.append(_proof_run(settings, generator, seed, detector, chunk))
                cases.append(runs[-1].case(drift=generator, detector=detector, chunk_size=chunk))
    return Design(tuple(runs), (), generated, table=True, details={"cases": cases})


def _noise(settings: Settings) -> Design:
    rows = settings["noise_rows"]
    # Five moments in the second half of each concept, when the one before is forgotten.
    snapshots = tuple(rows * step // 40 for step in range(1, 41) if (step - 1) % 10 >= 5)
    generated: dict[str, Recipe] = {}
    runs, cases = [], []
    for noise in settings["noise_levels"]:
        for seed in settings["seeds"]:
            (stream,) = added = _synthetic("sudden", rows=rows, seed=seed, noise=noise)
            generated |= added
            for preset, parameters in PRESETS.items():
                runs.append(RunSpec(stream, preset, "syncstream", parameters, snapshots=snapshots))
                cases.append(runs[-1].case(noise=noise, preset=preset))
    return Design(tuple(runs), tuple(generated), generated, table=True, details={"cases": cases})


def _sensitivity(parameter: str, settings: Settings) -> Design:
    stream = settings["sensitivity_stream"]
    runs = (
        RunSpec(stream, f"{preset}.{parameter}{size}", "syncstream", fixed | {parameter: size})
        for preset, fixed in PRESETS.items()
        for size in settings["sizes"]
    )
    return Design(tuple(runs), table=True, named_parameters=True)


def _ablation(settings: Settings) -> Design:
    runs, changes, delays, methods = [], [], [], settings["methods"]
    for stream in settings["streams"]:
        base = RunSpec(stream, "ablation.released", "syncstream", RELEASED).shared_with(methods)
        runs.append(base)
        for name, entry in settings["ablations"].items():
            runs.append(RunSpec.of(stream, f"ablation.{name}", entry).shared_with(methods))
            changes.append(runs[-1].case(description=entry.get("label", name), base=base.method))
        for name, entry in settings["delayed"].items():
            for delay in settings["delays"]:
                run = RunSpec.of(stream, f"{name}.delay{delay}", entry, delay)
                runs.append(run.shared_with(methods))
                label = entry.get("label", name)
                delays.append(runs[-1].case(description=label, style=name, delay=delay))
    return Design(tuple(runs), table=True, details={"changes": changes, "delays": delays})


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
    "syncstream_ablation": _ablation,
}
