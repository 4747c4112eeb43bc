"""A copy of the project, with few and quick methods, in which the workflow runs for real."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import yaml

from driftlab.evaluation.result import Result
from support import PROJECT, git_blob_sha1, sensor_like

TABLE = "syncstream_table1"
TOY = {"generator": "mixed", "parameters": {"rows": 1500, "seed": 0}}
SENSOR_HEADER = (
    "@relation s\n"
    + "".join(f"@attribute a{n} numeric\n" for n in range(5))
    + f"@attribute class {{{','.join(map(str, range(1, 59)))}}}\n@data\n"
).encode()


def served_sensor(server, *contents):
    """The catalogue's entry for Sensor, changed to expect these editions from the server."""
    entry = yaml.safe_load((PROJECT / "data" / "catalogue.yaml").read_text())["sensor"]
    for edition, content in zip(entry["editions"], contents, strict=True):
        path = f"/{edition['file']}"
        server.answers[path] = [content]
        edition |= {"urls": [server.url(path)], "git_blob_sha1": git_blob_sha1(content)}
    return entry


class Project:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results" / "full"
        self.launcher, self.program = [], ["snakemake"]
        for name in ("src", "workflow", "notebooks", "benchmarks", "profiles", "data"):
            leave = shutil.ignore_patterns("downloads")
            shutil.copytree(PROJECT / name, folder / name, ignore=leave)
        for name in ("Snakefile", "environment.yml"):
            shutil.copy(PROJECT / name, folder)
        methods = {name: {"learner": name} for name in ("no-change", "knn")}
        smoke = yaml.safe_load((PROJECT / "workflow/config/smoke.yaml").read_text())
        figures = smoke["syncstream"] | {"curve_streams": ["toy"], "sensitivity_stream": "toy"}
        full = yaml.safe_load((PROJECT / "workflow/config/full.yaml").read_text())
        automata, revisited = full["automata"], full["revisited"]
        for part in ("sample", "calibration"):  # fewer runs to list at each start
            automata[part] |= smoke["automata"][part]
        self.configure(automata=automata | {"chain_source": "toy", "real_streams": ["toy"]})
        self.configure(revisited=revisited | {"real_streams": ["toy"], "timed_streams": []})
        self.configure(detectors=full["detectors"] | smoke["detectors"] | {"source": "toy"})
        self.configure(streams=["toy"], generated={"toy": TOY}, methods=methods, syncstream=figures)

    def configure(self, **changes):
        path = self.folder / "workflow" / "config" / "full.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | changes))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def serve_sensor(self, server, monkeypatch):
        """Make the catalogue expect made-up rows, from a server that does not have them yet."""
        path = self.folder / "data" / "catalogue.yaml"
        entry = yaml.safe_load(path.read_text())["sensor"]
        edition = entry["editions"][0]
        edition |= {"urls": [server.url("/sensor")], "git_blob_sha1": git_blob_sha1(sensor_like())}
        path.write_text(yaml.safe_dump({"sensor": entry | {"editions": [edition]}}))
        monkeypatch.setenv("DRIFTLAB_SOURCES", "mirror,url")
        monkeypatch.delenv("DRIFTLAB_DOWNLOADS")

    def start(self, *arguments):
        return subprocess.Popen(
            [*self.launcher, sys.executable, "-m", *self.program, "--cores", "2", *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder / "src")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, succeeds=True):
        process = self.start(*arguments)
        output = process.communicate(timeout=600)[0]
        assert (process.returncode == 0) == succeeds, output
        assert "Traceback" not in output, output
        return output

    def remade(self, *arguments):
        """Run, and name the runs and tables that were written."""

        def times():
            paths = [*self.results.glob("runs/*/*.npz"), *self.results.glob("tables/*.csv")]
            return {path: path.stat().st_mtime_ns for path in paths}

        before = times()
        self.run(*arguments)
        return {path.stem for path, moment in times().items() if before.get(path) != moment}

    def table(self):
        return pd.read_csv(self.results / "tables" / f"{TABLE}.csv").set_index(["stream", "method"])

    def predictions(self, method):
        return Result.load(self.results / "runs" / "toy" / f"{method}.npz").predictions
