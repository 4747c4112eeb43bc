"""Both papers' drift detectors beside the field's, on streams whose changes are known."""

from collections.abc import Iterator
from typing import Any

from driftlab.replication.experiments.targets import DETECTORS, Config, Design, RunSpec, Settings

# By label. SyncStream's tests are run as the paper prints them, and in the one other reading.
PAPERS: dict[str, dict[str, Any]] = {
    "pca as printed": {"detector": "pca", "detector.undetermined": "compare"},
    "pca with our guard": {"detector": "pca", "detector.undetermined": "skip"},
    "stat as printed": {"detector": "stat", "detector.rank_statistic": "sum"},
    "stat as released": {"detector": "stat", "detector.rank_statistic": "mean"},
    "sign-test": {"detector": "sign-test"},
}


def targets(config: Config) -> dict[str, Settings]:
    return {DETECTORS: dict(config[DETECTORS])}


def design(settings: Settings) -> Design:
    methods = PAPERS | {name: {"detector": name} for name in settings["rivals"]}
    runs, cases = [], []
    for family, drift, text in _scenes(settings):
        scene = f"detectors-{family}-{drift}"
        recipe = {"generator": "recipe", "parameters": {"text": text}}
        recipe |= {"source": settings["source"]} if text.startswith("injected") else {}
        for label, parameters in methods.items():
            for seed in settings["seeds"]:
                run = RunSpec(
                    f"{scene}-seed{seed}",
                    label.replace(" ", "-"),
                    "reset",
                    parameters | {"base": settings["base"]},
                    batch=scene,
                    recipe=recipe,
                    seed=seed,
                    terms={"tolerance": settings["tolerance"]},
                )
                runs.append(run)
                cases.append(run.case(source=family, drift=drift, label=label, seed=seed))
    return Design(tuple(runs), table=True, cases=tuple(cases), in_all=False)


def _scenes(settings: Settings) -> Iterator[tuple[str, str, str]]:
    """Each stream's family, its kind of drift, and its recipe."""
    rows, changes = settings["rows"], f"changes={settings['changes']}"
    families = {name: f"{name},noise=0.1" for name in ("sine", "stagger", "sea")}
    families |= {change: f"injected,change={change}" for change in ("labels", "features")}
    for family, text in families.items():
        yield family, "abrupt", f"{text},rows={rows},{changes}"
        yield family, "gradual", f"{text},rows={rows},{changes},width={settings['width']}"
        if family != "features":  # without a change it is the same as the one before
            yield family, "none", f"{text},rows={rows},changes=[]"
    # SyncStream's own stream. The further rows keep its changes from falling between two chunks.
    yield "sudden", "abrupt", f"sudden,rows={rows + 500}"
