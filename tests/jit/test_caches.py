"""What is kept to save time: compiled code and prepared streams."""

import os
import subprocess
import sys

import numpy as np
import pytest

from driftlab._utils.errors import UserError
from driftlab.jit.code_store import CodeStore
from driftlab.jit.eviction import MAX_BYTES, evict
from driftlab.streams import cache
from driftlab.streams.generators.drifting import mixed
from driftlab.streams.prepared import open_prepared
from driftlab.streams.sources.catalogue import catalogue
from support import sensor_like

# Compiles one function for the given layout of its argument, when all are ready to.
JOB = """
import sys
import numpy as np
from driftlab.learners.batch.model import as_probabilities

scores = np.array([[0.125, 0.375], [0.5, 0]], sys.argv[1], order=sys.argv[2])
print(flush=True)
sys.stdin.read()
assert np.allclose(as_probabilities(scores), [[0.25, 0.75], [1, 0]])
print(sum(as_probabilities.stats.cache_hits.values()))
"""
LAYOUTS = [("f8", "C"), ("f4", "C"), ("f8", "F"), ("f8", "C")]


def run_together(cache, layouts):
    """Whether each job found its code in the cache, and what they all warned of."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"DRIFTLAB_CACHE": str(cache)}
    jobs = [
        subprocess.Popen([sys.executable, "-c", JOB, *layout], env=environment, text=True, **pipes)
        for layout in layouts
    ]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        job.stdin.close()
    warnings = "".join(job.stderr.read() for job in jobs)
    assert [job.wait() for job in jobs] == [0] * len(jobs), warnings
    return [bool(int(job.stdout.read())) for job in jobs], warnings


@pytest.mark.slow
def test_jobs_that_start_together_share_an_empty_cache_and_mend_a_damaged_one(tmp_path):
    assert run_together(tmp_path, LAYOUTS)[1] == ""
    assert run_together(tmp_path, LAYOUTS[:3]) == ([True] * 3, "")
    stored = list(tmp_path.glob("compiled/*/as_probabilities.*"))
    assert len(stored) == 3

    for path in stored:
        path.write_bytes(path.read_bytes()[:-50])
    found, warnings = run_together(tmp_path, LAYOUTS[:1])
    assert found == [False]
    assert "is damaged, and is made again" in warnings
    assert run_together(tmp_path, LAYOUTS[:1]) == ([True], "")


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path, caplog):
    (tmp_path / "file").touch()
    store = CodeStore(tmp_path / "file" / "folder", "function")
    store.save("key", "code")
    assert store.load("key") is None
    assert "cannot be kept" in caplog.text


@pytest.mark.parametrize("name", ["features.f64", "labels.i32", "stream.json"])
@pytest.mark.parametrize("seed", range(4))
def test_any_damage_to_a_prepared_stream_is_noticed(tmp_path, name, seed):
    stream, folder = mixed(200, seed), tmp_path / "stream"
    stream.save(folder)
    np.testing.assert_array_equal(open_prepared(folder).features, stream.features)

    content = bytearray((folder / name).read_bytes())
    place = np.random.default_rng(seed).integers(len(content))
    content[place] ^= 1
    (folder / name).unlink()
    if seed:
        (folder / name).write_bytes(content[:place] if seed == 1 else content)
    with pytest.raises(UserError, match=r"is damaged .* the next run prepares it again"):
        open_prepared(folder)
    assert not folder.exists()


def test_a_catalogue_stream_is_parsed_once_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("DRIFTLAB_CACHE", str(tmp_path / "cache"))
    (file := tmp_path / "rows").write_bytes(sensor_like())
    edition, parsed, read = catalogue()["sensor"].editions[0], [], cache.examine_edition
    monkeypatch.setattr(cache, "examine_edition", lambda *a, **k: parsed.append(1) or read(*a, **k))
    first, second = (cache.cached_stream("sensor", file, edition) for _ in range(2))
    assert len(parsed) == 1
    assert (first.schema, first.layout) == (second.schema, second.layout)
    rows = first.features.tolist()
    assert second.features.tolist() == rows

    (stored,) = tmp_path.glob("cache/streams/sensor/*/features.f64")
    stored.write_bytes(stored.read_bytes()[::-1])
    assert cache.cached_stream("sensor", file, edition).features.tolist() == rows
    monkeypatch.setenv("DRIFTLAB_CACHE", str(file))  # in which no folder can be made
    assert cache.cached_stream("sensor", file, edition) is None


def test_the_cache_loses_what_was_used_longest_ago_and_nothing_foreign(tmp_path):
    stores = [CodeStore(tmp_path / "compiled" / (f"{n}" * 16), "kernel") for n in range(4)]
    for age, store in enumerate(stores):
        store.save("key", bytes(10_000))
        os.utime(next(store.folder.iterdir()), (0, 1000 - age))
    foreign = tmp_path / "compiled" / "thesis" / "chapter.pdf"
    foreign.parent.mkdir()
    foreign.write_bytes(bytes(50_000))
    os.utime(foreign, (0, 0))
    stores[3].load("key")

    evict(tmp_path, max_bytes=25_000)
    assert [store.folder.exists() for store in stores] == [True, False, False, True]
    assert stores[3].load("key") == bytes(10_000)
    assert foreign.exists()


@pytest.mark.slow
def test_compiling_evicts_old_code(tmp_path):
    old = tmp_path / "compiled" / ("a" * 16) / "kernel"
    old.parent.mkdir(parents=True)
    with old.open("wb") as sparse:
        sparse.truncate(MAX_BYTES)
    os.utime(old, (0, 0))
    run_together(tmp_path, LAYOUTS[:1])
    assert not old.parent.exists()
    assert run_together(tmp_path, LAYOUTS[:1])[0] == [True]
