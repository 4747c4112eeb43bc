"""The grid search that fits a reading to the C4.5 rows of the automaton paper's Table 1."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from driftlab.replication.experiments.reading_runs import DRIFTING, ReadingRuns
from driftlab.replication.experiments.readings import MEMORY, NEAREST, PRIMARY, Reading
from driftlab.replication.experiments.targets import Design, Settings, pick

# Maps each setting of a hyperplane reading to the key of its grid under `calibration`.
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
    """Run the grid points around the primary and the nearest reading, with each memory size."""
    runs, grid = ReadingRuns(), settings["calibration"]
    anchors = [Reading.fitted(settings)[name] for name in (PRIMARY, NEAREST)]
    grids = {key: grid[name] for key, name in GRIDS.items()}
    centres = [pick(vars(reading), *GRIDS) for reading in anchors]
    points = {tuple(p.values()): p for centre in centres for p in _points_near(centre, grids)}
    memories = [
        (strategy, size)
        for strategy in MEMORY
        for size in sorted(
            {*grid["memory"][strategy], *(anchor.memory[strategy] for anchor in anchors)}
        )
    ]
    for point, (strategy, size) in product(points.values(), (*memories, ("once", 0))):
        flags = {
            anchor.name: centre == point and anchor.memory.get(strategy) == size
            for anchor, centre in zip(anchors, centres, strict=True)
        }
        reading = replace(anchors[0], memory={strategy: size}, **point)
        batch = "calibration-{drift}-{dimensions}-{speed}-{table_noise}".format_map(point)
        args = ([(reading.table_noise, k) for k in DRIFTING], [strategy], ["dt"], grid["seeds"])
        runs.add_reading(reading, batch, *args, short_names=True, memory=size, **point | flags)
    return runs.design(figure=False, in_all=False)


def _points_near(centre: Point, grids: dict[str, list[Any]]) -> Iterator[Point]:
    """Yield the centre and the grid points near it.

    These have one setting changed to any value, or two numeric settings moved by one step each.
    """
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
