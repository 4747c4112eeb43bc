"""From the configuration to the targets, and the streams, runs and files behind each."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from driftlab.errors import UserError
from driftlab.pipeline.automata_targets import automata_targets
from driftlab.pipeline.layout import Layout
from driftlab.pipeline.report_target import REPORT, report_target
from driftlab.pipeline.syncstream_targets import syncstream_targets
from driftlab.pipeline.targets import Config, RunSpec

EVERY_RUN = "all"  # the name under which all runs are scored together


class Plan:
    def __init__(self, config: Config, project: Path) -> None:
        self.config, self.project = config, project
        self.layout = Layout(Path(config["results"]))
        self.targets = syncstream_targets(config) | automata_targets(config)
        self.targets[REPORT] = report_target(config, self.targets, project)
        self.generated = dict(config["generated"])
        named: dict[tuple[str, str], RunSpec] = {}
        for target in self.targets.values():
            self.generated |= target.generated
            for run in target.runs:
                if named.setdefault((run.stream, run.method), run) != run:
                    raise UserError(f"two different runs are named {run.stream}/{run.method}")
        self.runs = list(named.values())
        self.batches: dict[str, list[RunSpec]] = {}
        for run in self.runs:
            if run.batch:
                self.batches.setdefault(run.batch, []).append(run)
        drawn = (stream for target in self.targets.values() for stream in target.streams)
        self.streams = _distinct([*map(self.reads, self.runs), *drawn])

    def batch_streams(self, batch: str) -> list[str]:
        return [str(self.layout.stream(s)) for s in _distinct(map(self.reads, self.batches[batch]))]

    def notebook_source(self, target: str) -> Path:
        return self.project / "notebooks" / f"{self.targets[target].notebook}.py"

    def notebook_data(self, name: str) -> list[str]:
        target = self.targets[name]
        paths = [self.layout.stream(stream) for stream in target.streams]
        paths += sorted((self.project / "data" / "published").glob("*.csv"))
        paths += [self.layout.metrics(name)] if target.runs else []
        paths += target.sources
        needed = (path for other in target.needs for path in self.products(other))
        return [*map(str, paths), *needed, *self.run_files(name)]

    def run_files(self, group: str) -> list[str]:
        layout, runs = self.layout, self.runs_of(group)
        paths = (layout.batch(r.batch) if r.batch else layout.run(r.stream, r.method) for r in runs)
        return _distinct(map(str, paths))

    def products(self, name: str) -> list[str]:
        return [*self.outputs(name), str(self.layout.notebook(name))]

    def caption(self, name: str) -> str:
        """The notebook's title and first paragraph, as plain text."""
        first_cell = self.notebook_source(name).read_text(encoding="utf-8").split("\n\n")[0]
        lines = first_cell.split("\n#\n")[:2]
        title, opening = (re.sub(r"# %%.*|[#*`]", "", part).split() for part in lines)
        return f"{' '.join(title)}. {' '.join(opening)}"

    def outputs(self, name: str) -> list[str]:
        target = self.targets[name]
        paths = [self.layout.root / document for document in target.documents]
        paths += self.layout.figures(name) if target.figure else []
        paths += self.layout.tables(name) if target.table else []
        return list(map(str, paths))

    def missing_streams(self) -> list[str]:
        """What to do about each stream that could not be had."""
        notes = map(self.layout.missing_note, self.streams)
        return [note.read_text(encoding="utf-8") for note in notes if note.is_file()]

    def runs_of(self, group: str) -> list[RunSpec]:
        every = [target for target in self.targets.values() if target.in_all]
        targets = every if group == EVERY_RUN else [self.targets[group]]
        return list({(r.stream, r.method): r for target in targets for r in target.runs}.values())

    def recipe(self, run: RunSpec) -> dict[str, Any] | None:
        """A batch makes its synthetic streams on the spot, since they are many and small."""
        prepared = not run.batch or run.stream in self.config["generated"]
        return None if prepared else self.generated.get(run.stream)

    def reads(self, run: RunSpec) -> str | None:
        """The prepared stream that a run needs."""
        recipe = self.recipe(run)
        return recipe.get("source") if recipe else run.stream


def _distinct(names: Iterable[str | None]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name]
