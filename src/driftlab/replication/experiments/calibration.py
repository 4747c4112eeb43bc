"""The runs by which a reading is fitted to the C4.5 rows of the automaton paper's Table 1."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from driftlab.replication.experiments.reading_runs import DRIFTING, ReadingRuns
from driftlab.replication.experiments.readings import MEMORY, NEAREST, PRIMARY, Reading
from driftlab.replication.experiments.targets import Design, Settings, pick

# A setting of the hyperplane's reading, and its grid under `calibration`.
GRIDS = {
    "drift": "drifts",
    "dimensions": "dimensions",
    "speed": "speeds",
    "table_noise": "noises",
    "clean_threshold": "clean_thresholds",
    "refit_gap": "refit_gaps",
}

Point = dict[str, Any]  # a value for each of those settings


def design(settings: Settings) -> Design:
    """The points around the primary and the nearest reading, with every strategy's memories."""
    runs, grid = ReadingRuns(), settings["calibration"]
    frozen = [Reading.fitted(settings)[name] for name in (PRIMARY, NEAREST)]
    grids = {key: grid[name] for key, name in GRIDS.items()}
    centres = [pick(vars(reading), *GRIDS) for reading in frozen]
    points = {tuple(p.values()): p for centre in centres for p in _around(centre, grids)}
    memories = [
        (strategy, size)
        for strategy in MEMORY
        for size in sorted({*grid["memory"][strategy], *(own.memory[strategy] for own in frozen)})
    ]
    for point, (strategy, size) in product(points.values(), (*memories, ("once", 0))):
        facts = {
            own.name: centre == point and own.memory.get(strategy) == size
            for own, centre in zip(frozen, centres, strict=True)
        }
        reading = replace(frozen[0], memory={strategy: size}, **point)
        batch = "calibration-{drift}-{dimensions}-{speed}-{table_noise}".format_map(point)
        parts = ([(reading.table_noise, k) for k in DRIFTING], [strategy], ["dt"], grid["seeds"])
        runs.add_reading(reading, batch, *parts, short_names=True, memory=size, **point | facts)
    return runs.design(figure=False, in_all=False)


def _around(centre: Point, grids: dict[str, list[Any]]) -> Iterator[Point]:
    """The centre; with any one setting changed; and with two numbers moved by one step each."""
    yield centre
    for key, values in grids.items():
        yield from (centre | {key: value} for value in values)
    steps = {
        key: [
            *sorted(value for value in values if value < centre[key])[-1:],
            *sorted(value for value in values if value > centre[key])[:1],
        ]
        for key, values in grids.items()
        if key != "drift"
    }
    for first, second in combinations(steps, 2):
        for pair in product(steps[first], steps[second]):
            yield centre | dict(zip((first, second), pair, strict=True))
