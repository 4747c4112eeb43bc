"""After a fault its cause is named, and the next run gives the results of an undisturbed one."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from driftlab.evaluation.result import Result
from project import SENSOR_HEADER, TABLE, Project, served_sensor
from support import sensor_like

METRICS = f"results/full/metrics/{TABLE}.csv"


def outcome(results):
    """All the predictions and metrics, without the times."""
    assert not list(results.rglob("*.partial"))
    runs = {path.name: Result.load(path).predictions.tolist() for path in results.glob("runs/*/*")}
    lines = (results / "metrics" / f"{TABLE}.csv").read_text().splitlines()
    assert runs
    return runs, [line for line in lines if "seconds" not in line]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    assert "killed" not in project.run(METRICS) + project.run(METRICS)
    return outcome(project.results)


@pytest.mark.parametrize("victim", ["workflow", "job"])
def test_a_kill_while_a_result_is_half_written(project, undisturbed, victim):
    # The job stops there, and says who it is, for as long as this file exists.
    hold, held = project.folder / "hold", project.folder / "held"
    hold.touch()
    stall = """
            if self.method == "knn" and Path("hold").exists():
                archive.fp.truncate(99)
                atomic.write_text(Path("held"), str(__import__("os").getpid()))
                __import__("time").sleep(600)"""
    project.edit(
        "src/driftlab/evaluation/result.py",
        "allow_pickle=False)\n\n",
        f"allow_pickle=False){stall}\n\n",
    )
    process = project.start(METRICS)
    try:
        deadline = time.monotonic() + 120
        while not held.exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        if victim == "job":
            os.kill(int(held.read_text()), signal.SIGKILL)
            assert "Killed" in process.communicate(timeout=120)[0]
        else:
            assert "another run is at work" in project.run(METRICS, succeeds=False)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert not (project.results / "runs" / "toy" / "knn.npz").exists()

    hold.unlink()
    assert ("the last run in results/full was killed" in project.run(METRICS)) == (victim != "job")
    assert outcome(project.results) == undisturbed


@pytest.fixture
def small_disk(project):
    """Mounts a small file system, which only the project's runs see, and returns our way to it."""
    keepers = []

    def mount(folder):
        folder.mkdir(parents=True)
        script = 'mount -t tmpfs -o size=8m none "$0" && echo mounted && cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
        if shutil.which("unshare") and shutil.which("nsenter"):
            keepers.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if not keepers or not keepers[0].stdout.readline():
            pytest.skip("this system lets no user mount a file system")
        entering = ["nsenter", "--target", str(keepers[0].pid), "--user", "--mount"]
        project.launcher = [*entering, "--preserve-credentials", "env", "-C", project.folder]
        return lambda path: Path(f"/proc/{keepers[0].pid}/root{path}")

    yield mount
    for keeper in keepers:
        keeper.communicate()


@pytest.mark.parametrize("part", ["", "streams", "runs", "tables"], ids=lambda p: p or "everything")
def test_a_full_disk(project, undisturbed, small_disk, part):
    seen_by_runs = small_disk(project.results / part)
    filler = seen_by_runs(project.results / part / "filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(9 << 20))
    target = TABLE if part == "tables" else METRICS

    lines = project.run(target, succeeds=False).splitlines()
    complaint = next(line for line in lines if line.startswith("driftlab: error:"))
    assert "No space left on device" in complaint
    assert f"results/full/{part}" in complaint

    filler.unlink()
    project.run(target)
    assert outcome(seen_by_runs(project.results)) == undisturbed


def test_a_truncated_download(project, server, monkeypatch):
    project.serve_sensor(server, monkeypatch)
    project.configure(streams=["sensor"], methods={"knn": {"learner": "knn"}})
    project.edit(
        "src/driftlab/streams/sources/transfer.py", "PAUSE_SECONDS = 1.0", "PAUSE_SECONDS = 0.0"
    )
    kept = project.folder / "data" / "downloads" / "sensor.data"
    server.answers["/sensor"] = [sensor_like()]
    project.run(METRICS)
    expected = outcome(project.results)

    # The copy on disk is cut short, and then so is each attempt to replace it.
    shutil.rmtree(project.results)
    kept.write_bytes(sensor_like()[:-100])
    server.answers["/sensor"] = ["cut"]
    advice = project.run(METRICS).split("Not run, for want of data")[1]
    assert "does not have the catalogue's checksum" in advice
    assert "the transfer was cut short" in advice

    server.answers["/sensor"] = [sensor_like()]
    assert "Not run" not in project.run(METRICS)
    assert outcome(project.results) == expected


def test_a_download_that_has_its_checksum_and_does_not_parse(project, server, monkeypatch):
    entry = served_sensor(server, sensor_like() + b"1,2,3\n", SENSOR_HEADER + sensor_like(600))
    (project.folder / "data" / "catalogue.yaml").write_text(yaml.safe_dump({"sensor": entry}))
    monkeypatch.setenv("DRIFTLAB_SOURCES", "url")
    project.configure(streams=["toy", "sensor"], methods={"knn": {"learner": "knn"}})
    second_edition, server.answers["/sensor.arff"] = server.answers["/sensor.arff"], [(202, "")]

    advice = project.run(TABLE).split("Not run, for want of data")[1]
    assert "sensor.data has the right checksum, but does not parse: line 701" in advice
    assert "sensor.arff: the server refused to send the file (HTTP status 202)" in advice
    assert "Get sensor.arff" in advice
    assert project.table().accuracy_measured["Sensor", "knn"] == "not run"
    assert float(project.table().accuracy_measured["toy", "knn"]) > 0
    assert "Nothing to be done" in project.run(TABLE)

    server.answers["/sensor.arff"] = second_edition
    assert "Not run" not in project.run(METRICS)
    assert len(Result.load(project.results / "runs/sensor/knn.npz").predictions) == 600
    assert server.asked.count("/sensor.data") == 1


def test_a_damaged_prepared_stream(project, undisturbed):
    project.run("results/full/streams/toy")
    features = project.results / "streams" / "toy" / "features.f64"
    content = bytearray(features.read_bytes())
    content[5000] ^= 1  # too little to show in any other way
    features.write_bytes(content)

    output = project.run(METRICS, succeeds=False)
    assert "results/full/streams/toy is damaged (its checksum is wrong)" in output
    assert not list(project.results.glob("runs/*/*"))
    project.run(METRICS)
    assert outcome(project.results) == undisturbed
