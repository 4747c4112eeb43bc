"""Both papers' methods beside today's and beside `mixture`, on more streams."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from driftlab.replication.experiments.targets import (
    REVISITED,
    Config,
    Design,
    Recipe,
    RunSpec,
    Settings,
)

EXPERT_GROUPS = ("neighbours", "forest", "linear", "long_memory")
LABELS_ALONE = dict.fromkeys(EXPERT_GROUPS, False) | {"label_history": True}

OWN_TIMES = "own"  # in place of a delay
SHARES = "the classes' shares"

_FIRST_FIT = 1000  # retrain's default, which a larger `every` would move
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
            if role == "retrain" and (every := settings["retrain_every"].get(source)):
                parameters = {"every": every, "first": _FIRST_FIT}
            for labels, (delay, rate) in _label_schedules(settings, kind, role).items():
                scored = labels == "prompt" and role in ("peer", "mixture", "retrain")
                terms = {"max_rows": rows, "label_rate": rate, "probabilities": scored}
                terms["label_times"] = False
                method = _method_name(label, labels)
                runs.append(RunSpec(stream, method, learner, parameters, delay, terms=terms))
                cases.append(
                    runs[-1].case(source=source, kind=kind, label=label, role=role, labels=labels)
                )
    for label, run in _timed_runs(settings):
        runs.append(run)
        labels = str(run.delay or OWN_TIMES)
        cases.append(run.case(source=run.stream, kind="timed", label=label, labels=labels))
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


def without(group: str) -> str:
    return f"without {group.replace('_', ' ')}"


def _method_name(label: str, labels: str) -> str:
    return re.sub(r"\W+", "-", label) + f".{labels}"


def _timed_runs(settings: Settings) -> Iterator[tuple[str, RunSpec]]:
    """Each with its label."""
    every = settings["timed_every"]
    methods: dict[str, tuple[str, dict[str, Any]]] = {
        "mixture": ("mixture", {}),
        f"mixture {without('long_memory')}": ("mixture", {"long_memory": False}),
        f"retrain every {every}": ("retrain", {"every": every}),
        **{name: (name, {}) for name in (*settings["papers"], *settings["peers"])},
        SHARES: ("majority", {}),
    }
    for stream, delay in product(settings["timed_streams"], [0, *settings["timed_delays"]]):
        for label, (learner, parameters) in methods.items():
            method = _method_name(label, f"timed-{delay or OWN_TIMES}")
            terms = {"probabilities": True}
            yield label, RunSpec(stream, method, learner, parameters, delay, terms=terms)


def _methods(settings: Settings) -> dict[str, tuple[str, str, dict[str, Any]]]:
    """By label: the role, the learner and its parameters."""
    return {
        **{name: ("paper", name, {}) for name in settings["papers"]},
        **{name: ("peer", name, {}) for name in settings["peers"]},
        "mixture": ("mixture", "mixture", {}),
        "retrain": ("retrain", "retrain", {}),
        "no-change": ("reference", "no-change", {}),
        "labels alone": ("reference", "mixture", LABELS_ALONE),
        **{
            without(group): ("ablation", "mixture", {group: False}) for group in settings["ablated"]
        },
    }


def _label_schedules(settings: Settings, kind: str, role: str) -> dict[str, tuple[int, float]]:
    """The delay and the label rate of each way in which labels arrive."""
    ways = {"prompt": (0, 1.0)}
    if role not in ("ablation", "retrain"):
        ways["late"] = (settings["delay"], 1.0)
    if kind == "real" and role in ("peer", "mixture"):
        ways["few"] = (0, settings["label_rate"])
    return ways
