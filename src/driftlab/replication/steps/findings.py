"""What a notebook said when the workflow ran it.

A reviewer may edit and rerun the executed notebook, so the report reads this copy of its words.
"""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

from driftlab._utils import atomic

# The workflow sets this variable to the target's name. A parameter would stay in the notebook.
OFFICIAL_RUN = "DRIFTLAB_DRAWING"
HEADING = "## What we found"


@dataclass(frozen=True)
class NotebookText:
    title: str
    opening: str
    text: str
    notebook_sha256: str

    @classmethod
    def of(cls, notebook: Path) -> Self:
        cells = json.loads(notebook.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells]
        title, _, opening = sources[0].removeprefix("# ").partition("\n")
        start = next(
            (at for at, text in enumerate(sources) if text.startswith(HEADING)), len(cells)
        )
        said = [text.removeprefix(HEADING) for text in sources[start : start + 1]]
        shown = (out.get("data", {}) for cell in cells[start:] for out in cell.get("outputs", ()))
        said += ["".join(data["text/markdown"]) for data in shown if "text/markdown" in data]
        return cls(title, opening.strip(), "\n\n".join(said).strip(), _digest(notebook))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        atomic.write_text(path, json.dumps(asdict(self), indent=1) + "\n")

    def came_from(self, notebook: Path) -> bool:
        return _digest(notebook) == self.notebook_sha256


def _digest(notebook: Path) -> str:
    return sha256(notebook.read_bytes()).hexdigest()
