"""That the benchmark measures and reports. How fast anything is, is not tested."""

import os
from functools import partial

import pandas as pd

from benchmarks.contestants import Sample
from benchmarks.turns import Referee, Timing
from driftlab.replication.experiments.config import default_config
from driftlab.replication.steps.usage import Usage
from project import TABLE


def test_a_time_is_a_median_with_its_range_and_turns():
    assert str(Timing([Sample(seconds, 1) for seconds in (120.4, 0.5, 2)])) == "2.00 (0.500–120; 3)"
    assert str(Timing([Sample(18.26, 1)])) == "18.3 (1)"


def test_contestants_alternate_until_the_turns_or_the_patience_end():
    contestants = {"a": partial(Sample, 1.0, 10), "b": partial(Sample, 2.0, 20)}
    patient, hasty = Referee(turns=2, patience=1e9), Referee(turns=2, patience=0)
    for referee in (patient, hasty):
        assert referee.compare("part", "case", contestants, fresh=False)["b"].median == 2
    assert [turn["contestant"] for turn in patient.record] == ["a", "b", "a", "b"]
    assert [turn["contestant"] for turn in hasty.record] == ["a", "b"]


def test_a_jobs_usage_is_read_back_from_its_log():
    assert Usage.from_log(f"driftlab: done\ndriftlab: {Usage(3.24, 190.7)}\n") == (3.2, 191)
    assert Usage.from_log("driftlab: error") is None


def test_the_target_measures_what_it_can_and_skips_a_missing_peer(project, tmp_path, monkeypatch):
    (tmp_path / "javac").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "javac").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    sizes = default_config()["benchmark"] | {"river_rows": 200, "dense_rows": 200}
    parts = ["product", "moa", "one_row", "workflow"]
    project.configure(benchmark=sizes | {"turns": 1, "parts": parts})
    project.run(f"results/full/metrics/{TABLE}.csv")

    assert "the part moa is skipped: no Java development kit" in project.run("benchmark")
    page = (project.results / "benchmark.md").read_text()
    assert "| released, PCA |" in page
    assert "| run\\_learner | 2 |" in page
    assert "The part moa was skipped" in page
    turns = pd.read_csv(project.results / "benchmark.csv").set_index("contestant")
    assert list(turns.part) == ["product"] * 5 + ["one_row"] * 2
    assert turns.accuracy[["ours", "River"]].min() > 0.5
    assert turns.checksum["released, PCA"] == turns.checksum["released, Stat."]
