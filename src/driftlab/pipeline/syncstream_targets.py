"""The figures and tables of the SyncStream paper, and the runs behind each."""

from typing import Any

from driftlab.pipeline.targets import Config, RunSpec, Target

RELEASED = {"preset": "released", "detector": "pca"}
PRINTED = {"preset": "printed", "detector": "pca"}
ADAPTIVE = {"preset": "adaptive", "detector": "pca"}
PRESETS = {"released": RELEASED, "printed": PRINTED}

# The sudden stream changes exactly between chunks of 1,000 rows, and inside chunks of 1,100.
CHUNK_SIZES = (1000, 1100)

# Each is one change to `released`: its name, description, learner and parameters.
ABLATIONS: list[tuple[str, str, str, dict[str, Any]]] = [
    ("printed", "Preset printed", "syncstream", PRINTED),
    ("running", "Scaling: running range", "syncstream", RELEASED | {"scaling": "running"}),
    ("adaptive", "Scaling: recent range (preset adaptive)", "syncstream", ADAPTIVE),
    ("drop", "Dropping instead of clustering", "syncstream", RELEASED | {"unchanged": "drop"}),
    ("window", "A plain window instead of scores", "knn", {"scaling": "whole"}),
    ("blind", "No detector", "syncstream", RELEASED | {"detector": "none"}),
    ("stat", "Rank detector", "syncstream", RELEASED | {"detector": "stat"}),
    ("clear", "Clearing on a PCA alarm", "syncstream", RELEASED | {"on_alarm": "clear"}),
    (
        "clear-stat",
        "Clearing on an alarm of Eq. 9",
        "syncstream",
        RELEASED | {"on_alarm": "clear", "detector": "stat", "rank_statistic": "sum"},
    ),
]

# The method whose colour it takes -> description, learner and parameters.
DELAYED: dict[str, tuple[str, str, dict[str, Any]]] = {
    "syncstream-pca": ("SyncStream released", "syncstream", RELEASED),
    "syncstream-adaptive": ("SyncStream adaptive (our variant)", "syncstream", ADAPTIVE),
    "hat": ("Hoeffding adaptive tree", "hat", {"variant": "2012"}),
    "no-change": ("Previous label", "no-change", {}),
}


def syncstream_targets(config: Config) -> dict[str, Target]:
    settings = config["syncstream"]
    targets = {
        "fig1": _kept_rows(),
        "fig2": Target("syncstream_fig2"),
        "fig3": Target("syncstream_fig3"),
        "fig4": _small_tree(),
        "fig5": _concepts(settings, "fig5", "gradual"),
        "fig6": _concepts(settings, "fig6", "sudden"),
        "fig7": _detection(settings),
        "fig8": _noise(settings),
    }
    for number, stream in enumerate(settings["curve_streams"], 9):
        runs = _table_runs(config, [stream])
        targets[f"fig{number}"] = Target("syncstream_curves", runs)
    table_runs = _table_runs(config, list(dict.fromkeys([*config["streams"], *config["files"]])))
    targets |= {
        "fig13": _sensitivity(config, "fig13", "max_prototypes"),
        "fig14": _sensitivity(config, "fig14", "chunk_size"),
        "table1": Target("syncstream_table1", table_runs, figure=False, table=True),
        "ablation": _ablation(config),
    }
    return {f"syncstream_{name}": target for name, target in targets.items()} | {
        f"curves_{name}": Target("syncstream_curves", _table_runs(config, [name]))
        for name in config["files"]
    }


def _table_runs(config: Config, streams: list[str]) -> tuple[RunSpec, ...]:
    return tuple(RunSpec.configured(config, s, m) for s in streams for m in config["methods"])


def _synthetic(generator: str, **parameters: Any) -> dict[str, dict[str, Any]]:
    name = "-".join([generator, *(f"{key}{value}" for key, value in parameters.items())])
    return {name: {"generator": generator, "parameters": parameters}}


def _illustration(
    figure: str, generator: str, rows: int, parameters: dict[str, Any], **options: float
) -> Target:
    generated = _synthetic(generator, rows=rows, seed=1, **options)
    (stream,) = generated
    run = RunSpec(stream, figure, "syncstream", PRINTED | parameters, snapshots=(rows,))
    return Target(f"syncstream_{figure}", (run,), (stream,), generated)


def _kept_rows() -> Target:
    return _illustration("fig1", "wave", 1500, {"max_prototypes": 100, "detector": "none"})


def _small_tree() -> Target:
    sizes = {"max_prototypes": 200, "chunk_size": 500, "concept_interval": 1500, "max_concepts": 4}
    return _illustration("fig4", "sudden", 8000, sizes, noise=0.1)


def _proof_run(settings: Config, generator: str, seed: int, detector: str, chunk: int) -> RunSpec:
    rows = settings["synthetic_rows"]
    (stream,) = _synthetic(generator, rows=rows, seed=seed)
    # 40 concepts for the gradual stream, as in the paper. The sudden one gets few enough for
    # the P-Tree to hold them all, at an interval that is not that of its changes.
    interval = rows // (40 if generator == "gradual" else 5)
    parameters = PRINTED | {"detector": detector, "chunk_size": chunk, "concept_interval": interval}
    snapshots = (*(rows * eighth // 8 for eighth in (1, 3, 5, 7)), rows)
    return RunSpec(stream, f"{detector}-{chunk}", "syncstream", parameters, snapshots=snapshots)


def _concepts(settings: Config, figure: str, generator: str) -> Target:
    seed = settings["seeds"][0]
    generated = _synthetic(generator, rows=settings["synthetic_rows"], seed=seed)
    runs = tuple(_proof_run(settings, generator, seed, d, CHUNK_SIZES[0]) for d in ("pca", "stat"))
    details = {"moments": runs[0].snapshots[:-1]}
    return Target(
        f"syncstream_{figure}", runs, tuple(generated), generated, table=True, details=details
    )


def _detection(settings: Config) -> Target:
    generated: dict[str, dict[str, Any]] = {}
    runs, cases = [], []
    for generator, chunks in (("gradual", CHUNK_SIZES[:1]), ("sudden", CHUNK_SIZES)):
        for seed in settings["seeds"]:
            generated |= _synthetic(generator, rows=settings["synthetic_rows"], seed=seed)
            for detector, chunk in ((d, c) for c in chunks for d in ("pca", "stat")):
                runs.append(_proof_run(settings, generator, seed, detector, chunk))
                cases.append(runs[-1].case(drift=generator, detector=detector, chunk_size=chunk))
    details = {"cases": cases}
    return Target("syncstream_fig7", tuple(runs), (), generated, table=True, details=details)


def _noise(settings: Config) -> Target:
    rows = settings["noise_rows"]
    # Five moments in the second half of each concept, when the one before is forgotten.
    snapshots = tuple(rows * step // 40 for step in range(1, 41) if (step - 1) % 10 >= 5)
    generated: dict[str, dict[str, Any]] = {}
    runs, cases = [], []
    for noise in settings["noise_levels"]:
        for seed in settings["seeds"]:
            (stream,) = added = _synthetic("sudden", rows=rows, seed=seed, noise=noise)
            generated |= added
            for preset, parameters in PRESETS.items():
                runs.append(RunSpec(stream, preset, "syncstream", parameters, snapshots=snapshots))
                cases.append(runs[-1].case(noise=noise, preset=preset))
    streams, details = tuple(generated), {"cases": cases}
    return Target("syncstream_fig8", tuple(runs), streams, generated, table=True, details=details)


def _sensitivity(config: Config, figure: str, parameter: str) -> Target:
    settings, runs, cases = config["syncstream"], [], []
    for preset, parameters in PRESETS.items():
        for size in settings["sizes"]:
            name, varied = f"{preset}.{parameter}{size}", parameters | {parameter: size}
            runs.append(RunSpec(settings["sensitivity_stream"], name, "syncstream", varied))
            cases.append(runs[-1].case(preset=preset, size=size))
    return Target(f"syncstream_{figure}", tuple(runs), table=True, details={"cases": cases})


def _ablation(config: Config) -> Target:
    runs, changes, delays = [], [], []
    for stream in config["streams"]:
        base = RunSpec(stream, "ablation.released", "syncstream", RELEASED).shared_with(config)
        runs.append(base)
        for name, description, learner, parameters in ABLATIONS:
            runs.append(
                RunSpec(stream, f"ablation.{name}", learner, parameters).shared_with(config)
            )
            changes.append(runs[-1].case(description=description, base=base.method))
        for method, (description, learner, parameters) in DELAYED.items():
            for delay in config["syncstream"]["delays"]:
                run = RunSpec(stream, f"{method}.delay{delay}", learner, parameters, delay)
                runs.append(run.shared_with(config))
                delays.append(runs[-1].case(description=description, style=method, delay=delay))
    details = {"changes": changes, "delays": delays}
    return Target("syncstream_ablation", tuple(runs), table=True, details=details)
