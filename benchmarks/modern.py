"""The random forest and its kin, with MOA's defaults, beside MOA and River."""

from functools import partial
from pathlib import Path

from benchmarks import contestants, peer, rivals
from benchmarks.bench import Bench, table
from driftlab.plotting.tables import Table
from driftlab.streams.stream import Stream

RIVER_FOREST = "river.forest.ARFClassifier"
LIKE_MOAS = {"n_models": 10, "max_features": 0.6}

_MAX_ROWS = 50_000  # MOA's forests would take hours on Covtype
_WARMING_ROWS = 1000  # a row goes through a hundred trees, so the JVM is warm soon


def moa(bench: Bench) -> Table:
    cases = [(title, folder, [*peer.MODERN_CLASSES]) for title, folder in _streams(bench).items()]
    return rivals.against_moa(bench, "modern", cases, _WARMING_ROWS)


def threads(bench: Bench) -> Table:
    bench.compile(("arf", {}))
    rows = []
    for title, folder in _streams(bench).items():
        entrants = {
            f"threads={count}": partial(contestants.learner, folder, "arf", {"threads": count})
            for count in (1, 2)
        }
        one, two = bench.referee.compare("threads", title, entrants).values()
        rows.append(
            {
                "Stream": title,
                "One thread": str(one),
                "Two": str(two),
                "Ratio": one.median / two.median,
                "Predictions": rivals.agreement(one, two),
            }
        )
    caption = "Seconds of the random forest; by the wall clock for two threads."
    return table(caption, rows, {"Ratio": ".2f"})


def river(bench: Bench) -> Table:
    narrowest = min(
        _streams(bench).items(), key=lambda pair: Stream.open(pair[1]).features.shape[1]
    )
    pair = ("arf", {"members": LIKE_MOAS["n_models"]}), (RIVER_FOREST, LIKE_MOAS)
    return rivals.against_river(bench, "forest", dict([narrowest]), *pair, "a forest of ten trees")


def _streams(bench: Bench) -> dict[str, Path]:
    short = {t: path for t, path in bench.streams.items() if len(Stream.open(path)) <= _MAX_ROWS}
    return short | bench.dense()
