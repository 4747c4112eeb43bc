"""How ./run chooses a Python, and what it says when it cannot install. No index is asked."""

import os
import platform
import shutil
import subprocess
import sys

import pytest

from support import PROJECT, zipped

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, monkeypatch):
    shutil.copy(PROJECT / "run", tmp_path)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "requirements.txt").write_text("# a pin\nrare==1 ; python_version >= '3'\n")
    monkeypatch.delenv("PYTHON", raising=False)

    def call(**variables):
        command = [shutil.which("bash"), tmp_path / "run"]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 1
        return done.stderr.splitlines()[-1]

    return call


@pytest.mark.parametrize(
    ("minors", "chosen"),
    [
        ({"python3": 14, "python3.12": 12}, "python3.12"),
        ({"python3": 11, "python3.13": 13}, "python3"),
        ({"python3": 9, "python3.14": 14}, "python3.14"),
        ({"python3": 10}, "Python 3.11 or later was not found"),
    ],
)
def test_a_python_with_wheels_comes_first(run, tmp_path, minors, chosen):
    (folder := tmp_path / "bin").mkdir()
    (folder / "dirname").symlink_to(shutil.which("dirname"))
    for name, minor in minors.items():
        # It claims that version, and fails at anything but -c, so that the error names it.
        claim = f"import sys; sys.version_info = (3, {minor}, 0)"
        script = f'#!/bin/sh\n[ "$1" = -c ] && exec "{sys.executable}" -S -c "{claim}; $2"\n'
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    assert run(PATH=str(folder)).split(" cannot make")[0].split(";")[0] == f"run: {chosen}"


def test_a_pin_without_a_wheel_is_told_from_an_index_that_does_not_answer(run, tmp_path, server):
    settings = {"PYTHON": sys.executable, "PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": ""}
    settings |= {"PIP_INDEX_URL": server.url("/"), "PIP_EXTRA_INDEX_URL": ""}
    assert "cannot reach its package index" in run(**settings)

    for name in ("pip-1-py3-none-any.whl", "rare-1-cp27-cp27m-win32.whl", "rare-1.tar.gz"):
        (tmp_path / name).write_bytes(zipped({}))
    cause = run(**settings | {"PIP_FIND_LINKS": str(tmp_path)})
    assert f"rare==1 has no wheel for Python {platform.python_version()} on " in cause
    assert f"({platform.machine()})" in cause
