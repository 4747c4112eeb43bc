"""SyncStream on Covtype against a bare matrix product, and its memory. One thread, one process.

Usage: .venv/bin/python benchmarks/syncstream.py
"""

import pickle
import resource
import sys
from statistics import median
from time import thread_time

import numpy as np
from threadpoolctl import threadpool_limits

from driftlab.errors import UserError
from driftlab.evaluation.prequential import run_prequential
from driftlab.learners.syncstream.learner import SyncStream
from driftlab.streams.loading import opened_stream
from driftlab.streams.stream import Stream

REPEATS = 5
VARIANTS = {
    "released, PCA": {"preset": "released"},
    "released, Stat.": {"preset": "released", "detector": "stat"},
    "adaptive, PCA": {"preset": "adaptive"},
}


def bare_product(rows: np.ndarray) -> float:
    """Seconds for a float32 product and argmin against 1,000 prototypes, in blocks of 128."""
    prototypes = np.ascontiguousarray(rows[:1000].T)
    with threadpool_limits(1):
        began = thread_time()
        for start in range(0, len(rows), 128):
            (rows[start : start + 128] @ prototypes).argmin(axis=1)
        return thread_time() - began


def report_memory(stream: Stream) -> None:
    learner = SyncStream(stream.schema, preset="released")
    tenth = len(stream) // 10
    sizes = []
    for start in range(0, 10 * tenth, tenth):
        learner.run(stream.features[start : start + tenth], stream.labels[start : start + tenth])
        sizes.append(f"{len(pickle.dumps(learner)) / 1e6:.2f}")
    print("the learner after each tenth of the stream, MB:", *sizes)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak of the process: {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")


def report_speed(stream: Stream) -> None:
    singles = stream.features.astype(np.float32)
    seconds: dict[str, list[float]] = {name: [] for name in ("bare product", *VARIANTS)}
    for _ in range(REPEATS):  # in turn, so that a busy spell hits all alike
        seconds["bare product"].append(bare_product(singles))
        for name, parameters in VARIANTS.items():
            learner = SyncStream(stream.schema, **parameters)
            seconds[name].append(run_prequential(learner, stream).seconds)
    for name, times in seconds.items():
        ratio = median(times) / median(seconds["bare product"])
        print(
            f"{name:16} {median(times):5.2f} s ({min(times):.2f} to {max(times):.2f}) "
            f"{ratio:5.2f} x"
        )


if __name__ == "__main__":
    try:
        with opened_stream("covtype") as covtype:
            report_memory(covtype)
            report_speed(covtype)
    except UserError as error:
        sys.exit(str(error))
