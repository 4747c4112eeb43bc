"""Readings of the cellular-automata paper that are drawn at random, and their runs."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from driftlab.replication.experiments.reading_runs import DRIFTING, ReadingRuns
from driftlab.replication.experiments.readings import MEMORY, Reading
from driftlab.replication.experiments.targets import Settings, pick

# A sampled reading's name is this prefix and its seed. No name in the config has a space.
SAMPLED = "sample "
READINGS_PER_JOB = 50  # a job's command line lists its runs, and must stay below 128 KB


def draw(settings: Settings, seed: int) -> dict[str, Any]:
    """Draw one reading's settings. Uses only `random()`, which is stable across Python versions."""
    ranges, random = settings["sample"], Random(seed).random

    def choice(values: Sequence[Any]) -> Any:
        return values[int(random() * len(values))]

    def uniform(low: float, high: float) -> float:
        return round(low + (high - low) * random(), 3)

    def log_uniform(low: float, high: float) -> float:
        return round(low * (high / low) ** random(), 3)

    return {
        "drift": choice(ranges["drifts"]),
        "dimensions": choice(ranges["dimensions"]),
        "speed": log_uniform(*ranges["speed"]),
        "table_noise": choice(ranges["noises"]),
        "figure_noise": choice([level for level in settings["noise_levels"] if level] or [0]),
        "clean_threshold": uniform(*ranges["clean_threshold"]),
        "chain_threshold": uniform(*ranges["chain_threshold"]),
        "refit_gap": round(log_uniform(*ranges["refit_gap"])),
        "window": round(log_uniform(*ranges["memory"])),
        "chunk_size": round(log_uniform(*ranges["memory"])),
        "lifetime": 2 * round(log_uniform(*ranges["memory"])),
        "neighbourhood": choice(ranges["neighbourhoods"]),
        "scene_radius": round(log_uniform(*ranges["scene_radius"])),
    }


def draw_sample(settings: Settings) -> dict[int, dict[str, Any]]:
    """The sampled settings by seed. The seed determines both the reading and its streams."""
    first, size = settings["sample"]["first_seed"], settings["sample"]["size"]
    return {seed: draw(settings, seed) for seed in range(first, first + size)}


def add_sample(runs: ReadingRuns, settings: Settings) -> None:
    """Add the runs of each sampled reading, with the first base learner only.

    For Fig. 2, a reading is run without noise and at one level of noise.
    """
    strategies, k = (*MEMORY, "no-rules"), settings["drifting"]
    for number, (seed, drawn) in enumerate(draw_sample(settings).items()):
        hyperplane, chain, scene = _make_readings(settings, f"{SAMPLED}{seed}", drawn)
        add = partial(runs.add_reading, bases=settings["bases"][:1], seeds=[seed], short_names=True)
        batch, noise = number // READINGS_PER_JOB, drawn["figure_noise"]
        table_streams = [(hyperplane.table_noise, drifting) for drifting in DRIFTING]
        add(hyperplane, f"sample-drift-{batch}", table_streams, strategies, experiment="drift")
        for reading in (hyperplane, chain):
            job = f"sample-{reading.family}-{batch}"
            add(reading, job, [(noise, k)], strategies, experiment="noise")
            if noise:
                add(reading, job, [(0, k)], ("ca", "ensemble"), experiment="noise")
        add(hyperplane, f"sample-hyperplane-{batch}", [(noise, 0)], ["ca"], experiment="no drift")
        rivals = ("ca", "no-rules", "windowing")
        add(scene, f"sample-scene-{batch}", [(0, 1)], rivals, experiment="scene")


def _make_readings(settings: Settings, name: str, drawn: dict[str, Any]) -> tuple[Reading, ...]:
    """The three readings for one draw: of the hyperplane, of the Markov chain and of Fig. 1."""
    automaton = pick(drawn, "neighbourhood")
    shared = pick(drawn, "refit_gap") | pick(settings["sample"], "rows") | {"automaton": automaton}
    shared["memory"] = {strategy: drawn[key] for strategy, key in MEMORY.items()}
    hyperplane = pick(drawn, "drift", "dimensions", "speed", "table_noise", "clean_threshold")
    entries = (
        shared | hyperplane | {"family": "hyperplane"},
        shared | {"family": "visible", "clean_threshold": drawn["chain_threshold"]},
        {"family": "scene", "automaton": automaton | {"radius": drawn["scene_radius"]}},
    )
    return tuple(Reading.named(settings, name, entry) for entry in entries)
