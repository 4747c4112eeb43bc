"""Finding a user's class by its import path, also in the current folder."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from driftlab._utils.errors import UserError, blaming

IMPORT_PATH = re.compile(r"[^\W\d]\w*(?:[.:][^\W\d]\w*)+")

_is_allowed: ContextVar[Callable[[str], bool]] = ContextVar("allowed", default=lambda _: True)


def is_import_path(name: str) -> bool:
    return "." in name or ":" in name


def packages_in(values: Iterable[Any]) -> set[str]:
    """The top-level packages of the import paths that the values mention."""
    paths = IMPORT_PATH.findall(" ".join(map(str, values)))
    return {re.split("[.:]", path)[0] for path in paths}


@contextmanager
def importing_only(is_allowed: Callable[[str], bool]) -> Iterator[None]:
    """For text from a file, which must not choose what is imported or called."""
    token = _is_allowed.set(is_allowed)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def import_object(path: str) -> Any:
    if not _is_allowed.get()(path):
        raise UserError(f"{path} may not be imported here")
    # The current folder comes last, so that no file there can hide an installed package.
    sys.path[:] = dict.fromkeys([*sys.path, str(Path.cwd())])
    with blaming(f"{path} cannot be imported"):
        return resolve_name(path)
