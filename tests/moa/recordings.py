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


# Small enough that ensembles are quick, and that SAM-kNN compresses and cuts its memory.
MODERN = {
    "arf": ("-s 3", {"members": 3}),
    "srp": ("-s 3", {"members": 3}),
    "leveraging-bag": ("-s 3", {"members": 3}),
    "sam-knn": ("-w 600", {"capacity": 600}),
}
MODERN_STREAMS = {
    "mixed": {"rows": 8000, "seed": 1, "concepts": 5},
    "nominal": {"rows": 6000, "seed": 2, "numeric": 0, "nominal": 6, "values": 9, "classes": 4},
    "many-classes": {"rows": 8000, "seed": 3, "numeric": 4, "nominal": 1, "classes": 25},
    "many-features": {"rows": 5000, "seed": 4, "numeric": 15, "nominal": 9, "concepts": 6},
    "two-features": {"rows": 6000, "seed": 5, "numeric": 2, "nominal": 0, "concepts": 6},
    "rare-values": {"rows": 5000, "seed": 6, "numeric": 2, "values": 100, "classes": 2},
}

GENERATED_ROWS = 1500
_SEA, _RBF = "generators.SEAGenerator", "generators.RandomRBFGeneratorDrift"
RECIPES = {
    "sea": _SEA,
    **{f"sea,concepts={f},seed=4,noise=0": f"{_SEA} -f {f} -i 4 -p 0" for f in (2, 3, 4)},
    **{f"agrawal,concepts={f}": f"generators.AgrawalGenerator -f {f}" for f in range(1, 11)},
    "agrawal,perturbation=0,seed=2": "generators.AgrawalGenerator -p 0 -i 2",
    **{f"sine,concepts={f}": f"generators.SineGenerator -f {f}" for f in range(1, 5)},
    "sine,irrelevant=false,seed=3": "generators.SineGenerator -s -i 3",
    **{
        f"stagger,concepts={f},seed=2": f"generators.STAGGERGenerator -f {f} -i 2"
        for f in (1, 2, 3)
    },
    "led": "generators.LEDGeneratorDrift",
    "led,concepts=7,noise=0.25,seed=3": "generators.LEDGeneratorDrift -d 7 -n 25 -i 3",
    "rbf": _RBF,
    "rbf,speed=0.01,drifting=9,centres=20,features=4,classes=5,seed=2,concepts=7": (
        f"{_RBF} -s 0.01 -k 9 -n 20 -a 4 -c 5 -i 2 -r 7"
    ),
    "hyperplane": "generators.HyperplaneGenerator",
    "hyperplane,speed=0.01,drifting=5,features=6,reversal=0.02,seed=9": (
        "generators.HyperplaneGenerator -t 0.01 -k 5 -a 6 -s 2 -i 9"
    ),
    "sea,changes=700": f"ConceptDriftStream -s {_SEA} -d ({_SEA} -f 2 -i 1001) -p 700 -w 1 -r 1002",
    "sea,changes=[400,900],width=200,concepts=[1,4,3]": (
        f"ConceptDriftStream -s (ConceptDriftStream -s {_SEA} -d ({_SEA} -f 4 -i 1001) -p 400 "
        f"-w 200 -r 1002) -d ({_SEA} -f 3 -i 2001) -p 900 -w 200 -r 2002"
    ),
}


# Each detector with its defaults, and with settings that reach its restarts without an alarm.
DETECTORS = {name: (name, "", {}) for name in peer.DETECTORS} | {
    "adwin": ("adwin", "", {"rises_only": True, "value_range": 1}),
    "eager ddm": (
        "ddm",
        "-n 10 -w 1.5 -o 2.5",
        {"min_instances": 10, "warning_level": 1.5, "drift_level": 2.5},
    ),
    "short rddm": (
        "rddm",
        "-x 700 -y 300 -z 20",
        {"max_concept": 700, "window_size": 300, "warning_limit": 20},
    ),
    "one-sided hddm-a": ("hddm-a", "-t One-sided", {"two_sided": False}),
    "two-sided hddm-w": ("hddm-w", "-t Two-sided -m 0.1", {"two_sided": True, "weight": 0.1}),
    "short stepd": ("stepd", "-r 10", {"window_size": 10}),
}


def detector_inputs(takes_shares):
    """Errors whose rate jumps, creeps and rests at 0 and at 1. Shares follow, if they may."""
    random = np.random.default_rng(0)
    rates = np.repeat([0.1, 0.4, 0.2, 0, 0.3, 1, 0.05, 0.5, 0.45, 0.1], 1500)
    errors = 1.0 * (random.random(20_000) < np.append(rates, np.linspace(0.1, 0.6, 5000)))
    shares = random.beta(2, np.repeat([8, 3, 9, 1], 1000))
    return np.append(errors, shares) if takes_shares else errors


def record_detectors():
    arrays = {}
    for case, (name, options, _) in DETECTORS.items():
        values = detector_inputs(name not in ("eddm", "rddm", "stepd"))
        arrays[f"signals/{case}"] = peer.signals(values, name, options).astype(np.int8)
    for name in peer.DETECTORS:
        found = moas_predictions(f"reset,detector={name}", generated("noisy"), "")
        arrays[f"reset/{name}"] = found.astype(np.int8)
    return arrays


def moas_predictions(name, stream, options):
    with TemporaryDirectory() as scratch:
        return peer.learn(peer.write_arff(stream, Path(scratch, "s.arff")), name, options)[0]


def record_modern():
    arrays = {}
    for stream_name, shape in MODERN_STREAMS.items():
        for name, (options, _) in MODERN.items():
            found = moas_predictions(name, drifting.mixed(**shape), options)
            arrays[f"modern/{stream_name}/{name}"] = found.astype(np.int8)
    tables = peer.generated(list(RECIPES.values()), GENERATED_ROWS)
    # The last rows depend on every draw before them.
    return arrays | {f"recipe/{r}": rows[-5:] for r, rows in zip(RECIPES, tables, strict=True)}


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
    np.savez_compressed(FILE, **arrays, **record_modern(), **record_detectors())


if __name__ == "__main__":
    record()
