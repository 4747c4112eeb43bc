"""The folder that a study is written to, in which the user may keep other files."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab._utils import atomic
from driftlab._utils.errors import UserError
from driftlab._utils.fingerprint import file_hash
from driftlab.comparison.study import Study

STORE = ".driftlab"
# The hashes of the files that we wrote. It is not in the store, which the user may delete.
_RECORD = ".driftlab-files.json"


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
            new = {file.name: file_hash(file) for file in Path(scratch).iterdir()}
            self.check_free(new)
            old = self._own_files()
            self._record([*old.items(), *new.items()])  # so that a crash leaves no file unlisted
            for name in new:
                atomic.replace(Path(scratch, name), self.path / name)
            for name in old.keys() - new.keys():  # or it would look like a part of this study
                (self.path / name).unlink()
            self._record(list(new.items()))

    def _own_files(self) -> dict[str, str]:
        """The files that we wrote, and that nobody has changed since."""
        records = (self.path / _RECORD, self.path / STORE / "written.json")  # or its former place
        with suppress(StopIteration, ValueError):
            written = json.loads(next(filter(Path.is_file, records)).read_bytes())
            return {
                name: digest for name, digest in written if file_hash(self.path / name) == digest
            }
        return {}

    def _record(self, written: list[tuple[str, str]]) -> None:
        atomic.write_text(self.path / _RECORD, json.dumps(written))
