"""Finding a user's class by its import path, also in the current folder."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from driftlab._utils.errors import blaming

IMPORT_PATH = re.compile(r"[^\W\d]\w*(?:[.:][^\W\d]\w*)+")


def is_import_path(name: str) -> bool:
    return "." in name or ":" in name


def packages_in(values: Iterable[Any]) -> set[str]:
    """The top-level packages of the import paths that the values mention."""
    paths = IMPORT_PATH.findall(" ".join(map(str, values)))
    return {re.split("[.:]", path)[0] for path in paths}


def import_object(path: str) -> Any:
    # The current folder comes last, so that no file there can hide an installed package.
    sys.path[:] = dict.fromkeys([*sys.path, str(Path.cwd())])
    with blaming(f"{path} cannot be imported"):
        return resolve_name(path)
