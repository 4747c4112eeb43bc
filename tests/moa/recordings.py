"""MOA's output on the project's own generators, kept so that the check also runs without Java.

To renew them: PYTHONPATH=tests .venv/bin/python -m moa.recordings
"""

import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import peer
from driftlab.streams.generators import drifting, noisy

FILE = Path(__file__).with_name("recordings.npz")

STREAMS = {
    "mixed": {"rows": 12_000, "seed": 1},
    "nominal": {"rows": 12_000, "seed": 2, "numeric": 0, "nominal": 6, "values": 9, "classes": 4},
    "many-classes": {"rows": 20_000, "seed": 3, "numeric": 4, "nominal": 1, "classes": 25},
    "rare-values": {"rows": 20_000, "seed": 4, "numeric": 1, "values": 300, "classes": 2},
    "noisy": {"rows": 30_000, "seed": 5, "nominal": 0, "classes": 2, "concepts": 9, "noise": 0.3},
}


def generated(name):
    return drifting.mixed(**STREAMS[name])


def checksum(stream):
    return zlib.crc32(stream.labels.tobytes(), zlib.crc32(stream.features.tobytes()))


def coin_flips():
    """A thousand each with means 0.2, 0.5 and 0.1."""
    return np.random.default_rng(0).random(3000) < np.repeat([0.2, 0.5, 0.1], 1000)


J48_BOUNDS = [0, 100, 400, 1400, 3000]


def j48_streams():
    return {
        "hyperplane": noisy.hyperplane(3000, 1, dimensions=4, drifting=2, speed=0.5, noise=0.1),
        "noisy-hyperplane": noisy.hyperplane(
            3000, 2, dimensions=10, drifting=2, speed=1, noise=0.3
        ),
        "mixed": drifting.mixed(3000, 3, nominal=3, values=7, classes=5, noise=0.3),
        "many-values": drifting.mixed(3000, 4, numeric=1, values=50, noise=0.2),
    }


def record():
    arrays = {"adwin": peer.adwin(coin_flips()).astype(np.int16)}
    for name, stream in j48_streams().items():
        arrays[f"{name}/j48"] = peer.j48(stream, J48_BOUNDS).astype(np.int8)
    for name in STREAMS:
        stream = generated(name)
        arrays[f"{name}/checksum"] = checksum(stream)
        with TemporaryDirectory() as scratch:
            arff = peer.write_arff(stream, Path(scratch, "stream.arff"))
            for learner in peer.CLASSES:
                arrays[f"{name}/{learner}"] = peer.learn(arff, learner)[0].astype(np.int8)
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    record()
