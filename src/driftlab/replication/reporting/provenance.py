"""The commit, processor and versions behind a report. No path, user or host is named."""

import platform
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from driftlab._utils import folders

PACKAGES = ("driftlab", "numpy", "numba", "scipy", "scikit-learn", "pandas", "snakemake")


def provenance() -> dict[str, str]:
    return {
        "Commit": _commit(),
        "Processor": f"{_processor()} ({platform.machine()}, {platform.system()})",
        "Python": platform.python_version(),
        "Packages": ", ".join(_versions()),
    }


def _versions() -> Iterator[str]:
    for name in PACKAGES:
        with suppress(PackageNotFoundError):  # under --use-conda Snakemake is elsewhere
            yield f"{name} {version(name)}"


def _commit() -> str:
    if not (folders.PROJECT / ".git").exists():
        return "unknown: not run from a git checkout"

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=folders.PROJECT, text=True).strip()

    try:
        edited = git("status", "--porcelain", "--untracked-files=no", "--", ":!results")
        return git("rev-parse", "HEAD") + (", with uncommitted changes" if edited else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown: git did not answer"


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.is_file() else None
    return match[1] if match else platform.processor() or "unknown"
