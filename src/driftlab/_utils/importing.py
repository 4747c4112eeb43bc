"""Finding a user's class by its import path, also in the current folder."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from driftlab._utils.errors import blaming

IMPORT_PATH = re.compile(r"[^\W\d]\w*(?:[.:][^\W\d]\w*)+")


def is_import_path(name: str) -> bool:
    return "." in name or ":" in name


def import_paths(values: Iterable[Any]) -> list[str]:
    """Those that the values mention."""
    return sorted({path for value in values for path in IMPORT_PATH.findall(str(value))})


def import_object(path: str) -> Any:
    sys.path[:] = _search_path()
    with blaming(f"{path} cannot be imported"):
        return resolve_name(path)


@cache
def source_hash(path: str) -> str:
    """A hash of the Python files of the top-level module or package, without importing it."""
    name = path.replace(":", ".").split(".")[0]
    spec = PathFinder.find_spec(name, _search_path())
    folders = (spec and spec.submodule_search_locations) or []
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    if spec and spec.origin and not files:
        files = [Path(spec.origin)]
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def _search_path() -> list[str]:
    """The current folder comes last, so that no file there can hide an installed package."""
    return list(dict.fromkeys([*sys.path, str(Path.cwd())]))
