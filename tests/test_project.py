"""Promises about the repository itself."""

import re

import pytest
import yaml

from driftlab.fingerprint import imports_of
from support import PROJECT

PACKAGE = PROJECT / "src" / "driftlab"
LATER_PARTS = {
    "streams": {"learners", "adapters", "evaluation", "pipeline", "reporting", "commands"},
    "learners": {"adapters", "evaluation", "pipeline", "reporting", "commands"},
    "evaluation": {"pipeline", "reporting", "commands"},
    "pipeline": {"reporting", "commands"},
}


@pytest.mark.parametrize("part", LATER_PARTS)
def test_imports_run_one_way(part):
    for source in (PACKAGE / part).rglob("*.py"):
        assert not {name.split(".")[1] for name in imports_of(source)} & LATER_PARTS[part], source


def test_conda_and_pip_pin_the_same_versions():
    pinned = set(re.findall(r"^\S+==\S+", (PROJECT / "requirements.txt").read_text(), re.MULTILINE))
    *conda, through_pip = yaml.safe_load((PROJECT / "environment.yml").read_text())["dependencies"]
    listed = {re.sub("(-base)?=+", "==", entry) for entry in conda + through_pip["pip"]}
    assert listed - pinned == {"python==3.11", "pip", "-e ."}
