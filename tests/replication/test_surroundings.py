"""The workflow on machines that are not like ours."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import driftlab
from support import PROJECT

FIGURE, STREAM = "syncstream_fig3", "results/full/streams/toy"

NO_FLOCK = """
import errno, fcntl, os

def refuse(*arguments):
    raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

fcntl.flock = refuse
"""


def test_a_file_system_without_flock(project):
    (project.folder / "src" / "sitecustomize.py").write_text(NO_FLOCK)
    assert "results/full cannot be locked" in project.run("results/full/runs/toy/no-change.npz")
    assert len(project.predictions("no-change")) == 1500


def test_a_temporary_folder_with_a_long_name(project, monkeypatch):
    with TemporaryDirectory(dir="/tmp") as short:
        long = Path(f"{short}/".ljust(85, "x"))
        long.mkdir()
        monkeypatch.setenv("TMPDIR", str(long))
        project.run(FIGURE)
    assert (project.results / "figures" / f"{FIGURE}.png").is_file()


def test_no_cache_folder_that_can_be_written(project, monkeypatch, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder below this
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file" / "cache"))
    monkeypatch.setenv("DRIFTLAB_CACHE", str(tmp_path / "file" / "compiled"))
    project.program = ["driftlab", "replicate"]
    output = project.run("results/full/runs/toy/knn.npz")
    assert ".snakemake/cache is the cache" in output
    assert output.count("compiled code cannot be kept") == 1
    assert len(project.predictions("knn")) == 1500


def test_a_folder_called_default(project):
    (project.folder / "default").mkdir()
    project.program = ["driftlab", "replicate"]
    assert "profiles/default/config.yaml" in project.run(STREAM)
    assert (project.folder / STREAM).is_dir()


def test_the_rules_conda_environment_gets_this_very_package(tmp_path):
    """A bare environment stands in for conda's. tests/conda/run does it with the real one."""
    prefix, package = tmp_path / "an env", Path(driftlab.__file__).parent
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    variables = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "CONDA_PREFIX": str(prefix)}

    def call(*command, package=package):
        variables["DRIFTLAB_PACKAGE"] = str(package)
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    assert call("bash", PROJECT / "workflow/envs/steps.post-deploy.sh").stderr == ""
    assert "generate" in call(prefix / "bin/driftlab", "step", "generate", "--help").stdout
    assert "another copy's" in call(prefix / "bin/driftlab", "--help", package=tmp_path).stderr
