"""What a Snakemake user expects of the rules."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from driftlab._utils.lock import lock_folder
from driftlab.evaluation.result import Result
from driftlab.streams.generators import drifting
from project import TABLE, TOY
from support import predictions_of

KNN = "results/full/runs/toy/knn.npz"


def files(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {p: p.stat().st_mtime_ns for p in paths if p.is_file() or ".snakemake" not in p.parts}


def test_the_printed_commands_can_be_copied_and_run(project):
    lines = project.run(TABLE, "--dry-run", "--printshellcmds").splitlines()
    commands = [line.removeprefix("Shell command: ") for line in lines if "driftlab step " in line]
    assert [command.split()[2] for command in commands] == [
        "generate",
        "run",
        "run",
        "score",
        "draw",
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "PYTHONPATH": str(project.folder / "src")}
    for command in commands:
        subprocess.run(command, shell=True, cwd=project.folder, env=variables, check=True)
    expected = predictions_of("knn", drifting.mixed(**TOY["parameters"]))
    np.testing.assert_array_equal(project.predictions("knn"), expected)
    assert len(project.table()) == 2


def test_looking_changes_nothing_and_asks_no_server_even_beside_a_live_run(
    project, server, monkeypatch
):
    project.serve_sensor(server, monkeypatch)
    project.configure(streams=["sensor"])
    project.run("--dry-run")
    assert not (project.folder / "results").exists()

    project.run("results/full/streams/sensor")
    lock_folder(project.results)
    (project.results / ".half-written.partial").touch()
    before, asked = files(project.results), len(server.asked)
    assert "run_learner" in project.run("--dry-run")
    assert "good condition" in project.run("--lint")
    assert "run_learner" in project.run("--rulegraph")
    assert (files(project.results), len(server.asked)) == (before, asked)


def test_any_method_on_any_stream_can_be_asked_for_by_its_path(project):
    other = {"generator": "mixed", "parameters": {"rows": 1700, "seed": 5}}
    project.configure(generated={"toy": TOY, "unused": other})
    output = project.run("results/full/runs/unused/knn.npz")
    assert output.endswith("Built in results/full: 1 run.\n")
    assert len(Result.load(project.results / "runs/unused/knn.npz").predictions) == 1700
    assert "did you mean 'knn'" in project.run("results/full/runs/toy/knm.npz", succeeds=False)


EDITS = [
    ("evaluation/schedule.py", "min(self._delay_rows, ", "min(self._delay_rows + 1, ", True),
    ("model/spec.py", "\ndef _completed", "\nEDITED = 1\n\n\ndef _completed", True),
    ("streams/prepared.py", "\ndef open_prepared", "\nEDITED = 1\n\n\ndef open_prepared", True),
    ("learners/neighbours/knn.py", "Rows kept.", "How many rows are kept.", False),
    ("learners/pasc.py", "\nclass ", "\nEDITED = 1\n\n\nclass ", False),
]


def test_the_hash_covers_what_can_change_a_run_and_no_more(project):
    def code():
        printed = project.run(KNN, "--dry-run", "--printshellcmds")
        return printed.split("driftlab step run")[1].split("--code")[1].split()[0]

    after = code()
    for source, old, new, reruns in EDITS:
        project.edit(f"src/driftlab/{source}", old, new)
        before, after = after, code()
        assert (after != before) == reruns, source


@pytest.mark.parametrize(("package", "reruns"), [("scikit-learn", True), ("seaborn", False)])
def test_an_upgrade_reruns_what_it_can_change(project, package, reruns):
    project.run(TABLE)
    upgraded = project.folder / "src" / f"{package.replace('-', '_')}-99.dist-info"
    upgraded.mkdir()
    (upgraded / "METADATA").write_text(f"Name: {package}\nVersion: 99\n")
    planned = project.run(TABLE, "--dry-run")
    assert f"draw_{TABLE}" in planned
    assert ("run_learner" in planned) == reruns


def test_a_changed_parameter_reruns_with_or_without_snakemakes_records(project):
    project.run(KNN)
    for window, forget in ((50, False), (60, True)):
        project.configure(methods={"knn": {"learner": "knn", "parameters": {"window": window}}})
        if forget:
            shutil.rmtree(project.folder / ".snakemake")
        assert project.remade(KNN) == {"knn"}
        assert Result.load(project.folder / KNN).parameters["window"] == window


def test_the_whole_plan_is_printed_without_long_lists_of_paths(project):
    rule_all = project.run("--dry-run").split("rule all:")[1].split("\n\n")[0]
    assert "report.html" in rule_all
    assert rule_all.count("results/full/") < 12
