"""Both papers' methods beside today's and beside `mixture`, on more streams."""

from typing import Any

from driftlab.replication.experiments.targets import Config, Design, Recipe, RunSpec, Settings

REVISITED = "revisited"

EXPERT_GROUPS = ("neighbours", "forest", "linear", "long_memory")
LABELS_ALONE = dict.fromkeys(EXPERT_GROUPS, False) | {"label_history": True}

_SNAPSHOTS = 200  # of the mixer's weights


def targets(config: Config) -> dict[str, Settings]:
    return {REVISITED: dict(config[REVISITED])}


def design(settings: Settings) -> Design:
    rows = settings["rows"]
    generated = {f"{name}-drifting{rows}": recipe(name, rows) for name in settings["generators"]}
    streams = [(name, "real", name) for name in settings["real_streams"]]
    streams += [(name, "generated", each["generator"]) for name, each in generated.items()]
    runs, cases = [], []
    for stream, kind, source in streams:
        for label, (role, learner, parameters) in _methods(settings).items():
            for labels, (delay, rate) in _label_schedules(settings, kind, role).items():
                scored = labels == "prompt" and role in ("peer", "mixture")
                terms = {"max_rows": rows, "label_rate": rate, "probabilities": scored}
                method = f"{label.replace(' ', '-')}.{labels}"
                runs.append(RunSpec(stream, method, learner, parameters, delay, terms=terms))
                cases.append(
                    runs[-1].case(source=source, kind=kind, label=label, role=role, labels=labels)
                )
    for stream, each in list(generated.items())[:1]:
        moments = tuple(range(max(rows // _SNAPSHOTS, 1), rows + 1, max(rows // _SNAPSHOTS, 1)))
        runs.append(RunSpec(stream, "mixture.weights", "mixture", snapshots=moments))
        cases.append(runs[-1].case(source=each["generator"], role="weights"))
    return Design(
        tuple(runs), (), generated, table=True, cases=tuple(cases), reads_runs=True, in_all=False
    )


def recipe(name: str, rows: int) -> Recipe:
    """Three streams change after each quarter, and the two others drift all the time."""
    quarters = [rows * n // 4 for n in (1, 2, 3)]
    drifts: dict[str, dict[str, Any]] = {
        "agrawal": {"changes": quarters, "width": rows // 50},
        "sea": {"changes": quarters},
        "led": {"changes": quarters},
        "rbf": {"classes": 5, "speed": 0.0001},
        "hyperplane": {"drifting": 10, "speed": 0.001},
    }
    return {"generator": name, "parameters": {"rows": rows, "seed": 2, **drifts[name]}}


def _methods(settings: Settings) -> dict[str, tuple[str, str, dict[str, Any]]]:
    """By label: the role, the learner and its parameters."""
    return {
        **{name: ("paper", name, {}) for name in settings["papers"]},
        **{name: ("peer", name, {}) for name in settings["peers"]},
        "mixture": ("mixture", "mixture", {}),
        "no-change": ("reference", "no-change", {}),
        "labels alone": ("reference", "mixture", LABELS_ALONE),
        **{
            f"without {group}": ("ablation", "mixture", {group: False})
            for group in settings["ablated"]
        },
    }


def _label_schedules(settings: Settings, kind: str, role: str) -> dict[str, tuple[int, float]]:
    """The delay and the label rate of each way in which labels arrive."""
    ways = {"prompt": (0, 1.0)}
    if role != "ablation":
        ways["late"] = (settings["delay"], 1.0)
    if kind == "real" and role in ("peer", "mixture"):
        ways["few"] = (0, settings["label_rate"])
    return ways
