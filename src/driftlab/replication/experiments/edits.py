"""Keeping what a reader wrote in an executed notebook, which the workflow is about to replace."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from driftlab._utils import atomic
from driftlab._utils.fingerprint import file_hash, short_hash

_STAMP = "driftlab_cells"


def stamp(notebook: dict[str, Any]) -> None:
    """Record the cells' text, without their outputs, since a mere rerun is no edit."""
    notebook["metadata"][_STAMP] = _hash_cells(notebook)


def keep_if_edited(path: Path) -> Path | None:
    """Return the copy that was made beside the notebook, if one was needed."""
    if not path.is_file():
        return None
    content = path.read_bytes()
    with suppress(ValueError, KeyError, TypeError):  # then it is not as we wrote it either
        notebook = json.loads(content)
        if notebook["metadata"][_STAMP] == _hash_cells(notebook):
            return None
    copy = path.with_suffix(f".edited-{file_hash(path)[:8]}.ipynb")
    with atomic.replacing(copy) as draft:
        draft.write_bytes(content)
    return copy


def _hash_cells(notebook: dict[str, Any]) -> str:
    return short_hash(*("".join(cell["source"]) for cell in notebook["cells"]))
