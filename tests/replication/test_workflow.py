"""The workflow, run for real in a copy of the project with few and quick methods."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from driftlab.evaluation.result import Result
from driftlab.streams.generators import drifting
from driftlab.streams.stream import Stream
from project import TABLE, TOY
from support import PROJECT, sensor_like, write_csv


def test_an_edit_redoes_what_it_touches_and_no_more(project):
    assert project.remade(TABLE) == {"knn", "no-change", TABLE}
    assert str(project.folder) not in (project.results / "notebooks" / f"{TABLE}.ipynb").read_text()
    before = project.predictions("knn")

    helper = "src/driftlab/learners/neighbours/scaling.py"
    project.edit(helper, "RECENT_ROWS = 1000\n", "RECENT_ROWS = 1000  # a remark\n")
    project.edit(helper, "Take in a learned row", "Absorb a learned row")
    assert "Nothing to be done" in project.run(TABLE)

    # knn's kernel is in another file, where numba alone would keep the old helper. Snakemake's
    # own records are not needed either.
    project.edit(helper, "SPAN / (most - least)", "0.0")
    shutil.rmtree(project.folder / ".snakemake")
    assert project.remade(TABLE) == {"knn", TABLE}
    assert (project.predictions("knn") != before).any()

    project.edit("src/driftlab/evaluation/metrics.py", '"recall": recall', '"recall": 0.5')
    assert project.remade(TABLE) == {TABLE}
    assert set(project.table().recall_measured) == {0.5}

    project.edit("notebooks/syncstream_table1.py", '"added here"', '"ours"')
    assert project.remade(TABLE) == {TABLE}


@pytest.mark.parametrize("arrival", ["put in place", "served"])
def test_a_missing_stream_is_not_run_until_it_arrives(project, server, monkeypatch, arrival):
    project.serve_sensor(server, monkeypatch)
    project.configure(streams=["toy", "sensor"], methods={"no-change": {"learner": "no-change"}})
    advice = "put it at data/downloads/sensor.data"

    assert advice in project.run(TABLE).split("Not run, for want of data")[1]
    assert project.table().accuracy_measured["Sensor", "no-change"] == "not run"
    assert float(project.table().accuracy_measured["toy", "no-change"]) > 0

    if arrival == "served":
        second = project.run(TABLE)
        assert "Nothing to be done" in second
        assert advice in second
        server.answers["/sensor"] = [sensor_like()]
    else:
        assert advice in project.run(TABLE, "--config", "strict=true", succeeds=False)
        (project.folder / "data" / "downloads").mkdir(exist_ok=True)
        (project.folder / "data" / "downloads" / "sensor.data").write_bytes(sensor_like())
    assert "Not run" not in project.run(TABLE)
    assert project.table().accuracy_measured["Sensor", "no-change"] > 0
    assert "Nothing to be done" in project.run(TABLE, "--config", "strict=true")


def test_one_entry_adds_a_stream_and_one_a_learner(project):
    pytest.importorskip("river")
    write_csv(drifting.mixed(900, 1, concepts=1), project.folder / "mine.csv")
    forest = {
        "learner": "river.forest.ARFClassifier",
        "parameters": {"n_models": 2},
        "label": "=$a_$",
    }
    methods = {"no-change": {"learner": "no-change"}, "forest": forest}
    mine = {"path": "mine.csv", "header": False, "drop": [1], "missing": "it's gone"}
    project.configure(files={"mine": mine}, methods=methods)
    project.run(TABLE, "curves_mine")
    assert Stream.open(project.results / "streams" / "mine").schema.features[0].name == "2"
    table = project.table()
    assert table.accuracy_measured["mine", "forest"] > table.accuracy_measured["mine", "no-change"]
    assert table.label["mine", "forest"] == "'=$a_$"
    assert (project.results / "figures" / "curves_mine.png").is_file()


def test_a_block_learner_is_run_again_when_a_module_that_it_imports_changes(project):
    (project.folder / "helper.py").write_text("ANSWER = 0\n")
    (project.folder / "mine.py").write_text(
        "import helper\n"
        "class Block:\n"
        "    def __init__(self, shift=0): self.shift = shift\n"
        "    def test_then_train(self, X, y):\n"
        "        return [sorted({*y})[helper.ANSWER + self.shift]] * len(y)\n"
    )
    project.configure(methods={"mine": {"learner": "mine:Block,shift=-1"}})
    run = "results/full/runs/toy/mine.npz"
    assert project.remade(run) == {"mine"}
    before = project.predictions("mine")
    assert project.remade(run) == set()
    project.edit("helper.py", "0", "1 + 0")
    assert project.remade(run) == {"mine"}
    assert before[0] > project.predictions("mine")[0] == 0


def test_one_core_and_two_give_the_same_predictions(tmp_path):
    found = []
    for cores in "12":
        runs = [
            f"results/smoke/runs/synthetic-mixed/syncstream-{name}.npz"
            for name in ("pca", "adaptive")
        ]
        command = [sys.executable, "-m", "snakemake", *runs, "--cores", cores]
        command += [
            "--directory",
            tmp_path / cores,
            "--configfile",
            PROJECT / "workflow/config/smoke.yaml",
        ]
        subprocess.run(command, cwd=PROJECT, check=True)
        found.append([Result.load(tmp_path / cores / run).predictions for run in runs])
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"strikt": True}, "'strikt' was unexpected"),
        ({"streams": ["spamm"]}, "did you mean 'spam'"),
        ({"methods": {"m": {"learner": "knm"}}}, "did you mean 'knn'"),
        ({"generated": {"spam": TOY}}, "may not take the name"),
    ],
)
def test_a_wrong_config_is_refused_at_once(project, change, cause):
    project.configure(**change)
    assert cause in project.run(succeeds=False)
    assert not project.results.exists()
