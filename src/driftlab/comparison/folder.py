"""The folder that a study is written to, in which the user may keep other files."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab._utils import atomic
from driftlab._utils.errors import UserError
from driftlab.comparison.study import Study

STORE = ".driftlab"
PAGE_TITLE = "driftlab compare"
# The stem of each part's files, and its heading on the page.
SECTIONS = {
    "paper": "Streams by learners",
    "ranks": "Across the streams",
    "pairs": "Pair by pair",
    "sweeps": "Sweeps",
    "curves": "Along the streams",
    "table": "All metrics",
}


def files_of(*stems: str) -> list[str]:
    tables, figures = ("csv", "md", "tex"), ("png", "pdf")
    suffixes = {"ranks": (*tables, *figures), "sweeps": figures, "curves": figures}
    return [f"{stem}.{suffix}" for stem in stems for suffix in suffixes.get(stem, tables)]


def planned_files(study: Study) -> list[str]:
    """The files that a study writes, if no learner fails."""
    is_ranked = len({source.data_set for source in study.sources}) > 1 and len(study.methods) > 1
    stems = ["paper", "curves", "table", *["ranks", "pairs"] * is_ranked]
    stems += ["sweeps"] * any(method.swept for method in study.methods)
    return ["index.html", "scores.csv", *files_of(*stems)]


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    def check_free(self, names: Collection[str]) -> None:
        ours = self._own_files()
        for name in names:
            if (self.path / name).exists() and name not in ours:
                raise UserError(
                    f"{self.path / name} is not as driftlab left it, and would be overwritten; "
                    "move it, or choose another folder"
                )

    @contextmanager
    def replacing_files(self) -> Iterator[Path]:
        """What is written to the folder given here takes the place of our earlier files."""
        (self.path / STORE).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", ".", self.path / STORE) as scratch:
            yield Path(scratch)
            new = {file.name: _hash(file) for file in Path(scratch).iterdir()}
            self.check_free(new)
            old = self._own_files()
            self._record([*old.items(), *new.items()])  # either is ours if this is cut short
            for name in new:
                Path(scratch, name).replace(self.path / name)
            for name in old.keys() - new.keys():  # it would pass for a part of this study
                (self.path / name).unlink()
            self._record(list(new.items()))

    def _own_files(self) -> dict[str, str]:
        """The files that we wrote, and that nobody has changed since."""
        try:
            written = json.loads((self.path / STORE / "written.json").read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {name: _hash(self.path / name) for name in self._unrecorded()}
        return {name: digest for name, digest in written if _hash(self.path / name) == digest}

    def _unrecorded(self) -> list[str]:
        """In a folder without the record, our own page tells which files came with it."""
        page = ""
        with suppress(OSError):
            page = (self.path / "index.html").read_text("utf-8", "replace")
        if f"<title>{PAGE_TITLE}</title>" not in page:
            return []
        parts = [stem for stem, heading in SECTIONS.items() if f"<h2>{heading}</h2>" in page]
        names = ["index.html", *files_of("table", *parts), *["scores.csv"] * ("paper" in parts)]
        return [name for name in names if (self.path / name).is_file()]

    def _record(self, written: list[tuple[str, str]]) -> None:
        atomic.write_text(self.path / STORE / "written.json", json.dumps(written))


def _hash(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
