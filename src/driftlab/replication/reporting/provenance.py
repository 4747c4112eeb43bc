"""What a report was made with. Nothing here names a path, a user or a host."""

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
    details = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", details.read_text()) if details.is_file() else None
    return found[1] if found else platform.processor() or "unknown"
