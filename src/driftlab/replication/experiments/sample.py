"""Readings of the cellular-automata paper that are drawn at random, and their runs."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from driftlab.replication.experiments.reading_runs import DRIFTING, ReadingRuns
from driftlab.replication.experiments.readings import MEMORY, Reading
from driftlab.replication.experiments.targets import Settings, pick

SAMPLED = "sample "  # and its seed: the name of such a reading. No configured name has a space.
READINGS_PER_JOB = 50  # a job's command line lists its runs, and must stay below 128 KB


def draw(settings: Settings, seed: int) -> dict[str, Any]:
    """One reading's settings. Only `random()` gives the same numbers in every Python."""
    ranges, random = settings["sample"], Random(seed).random

    def one_of(values: Sequence[Any]) -> Any:
        return values[int(random() * len(values))]

    def uniform(low: float, high: float) -> float:
        return round(low + (high - low) * random(), 3)

    def log_uniform(low: float, high: float) -> float:
        return round(low * (high / low) ** random(), 3)

    return {
        "drift": one_of(ranges["drifts"]),
        "dimensions": one_of(ranges["dimensions"]),
        "speed": log_uniform(*ranges["speed"]),
        "table_noise": one_of(ranges["noises"]),
        "figure_noise": one_of([level for level in settings["noise_levels"] if level] or [0]),
        "clean_threshold": uniform(*ranges["clean_threshold"]),
        "chain_threshold": uniform(*ranges["chain_threshold"]),
        "refit_gap": round(log_uniform(*ranges["refit_gap"])),
        "window": round(log_uniform(*ranges["memory"])),
        "chunk_size": round(log_uniform(*ranges["memory"])),
        "lifetime": 2 * round(log_uniform(*ranges["memory"])),
        "neighbourhood": one_of(ranges["neighbourhoods"]),
        "scene_radius": round(log_uniform(*ranges["scene_radius"])),
    }


def sample_of(settings: Settings) -> dict[int, dict[str, Any]]:
    """By seed, which gives both the reading and its streams."""
    first, size = settings["sample"]["first_seed"], settings["sample"]["size"]
    return {seed: draw(settings, seed) for seed in range(first, first + size)}


def add_sample(runs: ReadingRuns, settings: Settings) -> None:
    """Each reading has the first base learner, and in Fig. 2 no noise and one level of it."""
    strategies, k = (*MEMORY, "no-rules"), settings["drifting"]
    for number, (seed, drawn) in enumerate(sample_of(settings).items()):
        plane, chain, scene = _readings(settings, f"{SAMPLED}{seed}", drawn)
        add = partial(runs.add_reading, bases=settings["bases"][:1], seeds=[seed], short_names=True)
        part, noise = number // READINGS_PER_JOB, drawn["figure_noise"]
        table = [(plane.table_noise, drifting) for drifting in DRIFTING]
        add(plane, f"sample-drift-{part}", table, strategies, experiment="drift")
        for reading in (plane, chain):
            job = f"sample-{reading.family}-{part}"
            add(reading, job, [(noise, k)], strategies, experiment="noise")
            if noise:
                add(reading, job, [(0, k)], ("ca", "ensemble"), experiment="noise")
        add(plane, f"sample-hyperplane-{part}", [(noise, 0)], ["ca"], experiment="no drift")
        rivals = ("ca", "no-rules", "windowing")
        add(scene, f"sample-scene-{part}", [(0, 1)], rivals, experiment="scene")


def _readings(settings: Settings, name: str, drawn: dict[str, Any]) -> tuple[Reading, ...]:
    """On the hyperplane, on the Markov chain, and in Fig. 1."""
    shape = pick(drawn, "neighbourhood")
    shared = pick(drawn, "refit_gap") | pick(settings["sample"], "rows") | {"automaton": shape}
    shared["memory"] = {strategy: drawn[key] for strategy, key in MEMORY.items()}
    plane = pick(drawn, "drift", "dimensions", "speed", "table_noise", "clean_threshold")
    entries = (
        shared | plane | {"family": "hyperplane"},
        shared | {"family": "visible", "clean_threshold": drawn["chain_threshold"]},
        {"family": "scene", "automaton": shape | {"radius": drawn["scene_radius"]}},
    )
    return tuple(Reading.named(settings, name, entry) for entry in entries)
