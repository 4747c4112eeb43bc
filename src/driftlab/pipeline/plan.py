"""From the configuration to an order for each job.

An order is a small JSON file with all that decides a job's result, the fingerprint of its code
included. It is the job's input and is rewritten only when it changes, so Snakemake redoes
exactly the jobs that an edit touches, even if its own records are gone.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from operator import itemgetter
from pathlib import Path
from typing import Any

from driftlab import atomic
from driftlab.errors import UserError
from driftlab.fingerprint import fingerprint, imports_of
from driftlab.importing import is_import_path, source_hash
from driftlab.learners.registry import import_path
from driftlab.pipeline.automata_targets import automata_targets
from driftlab.pipeline.layout import Layout
from driftlab.pipeline.report_target import REPORT, report_target
from driftlab.pipeline.syncstream_targets import syncstream_targets
from driftlab.pipeline.targets import Config, RunSpec
from driftlab.streams import transfer
from driftlab.streams.catalogue import catalogue
from driftlab.streams.retrieval import Search

EVERY_RUN = "all"  # the name under which all runs are scored together

_TEMPLATE = Path(__file__).parents[1] / "reporting" / "report.md.jinja"

Order = dict[str, Any]


class Plan:
    def __init__(self, config: Config, project: Path) -> None:
        self.config, self.project = config, project
        self.layout = Layout(Path(config["results"]))
        self.search = Search.from_environment(config.get("mirrors"))
        self.targets = syncstream_targets(config) | automata_targets(config)
        self.targets[REPORT] = report_target(config, self.targets)
        self._generated = dict(config["generated"])
        self._runs: dict[tuple[str, str], RunSpec] = {}
        for target in self.targets.values():
            self._generated |= target.generated
            for run in target.runs:
                if self._runs.setdefault((run.stream, run.method), run) != run:
                    raise UserError(f"two different runs are named {run.stream}/{run.method}")
        self._batches: dict[str, list[RunSpec]] = {}
        for run in self._runs.values():
            if run.batch:
                self._batches.setdefault(run.batch, []).append(run)
        drawn = (stream for target in self.targets.values() for stream in target.streams)
        self.streams = _distinct([*map(self._reads, self._runs.values()), *drawn])

    def place_orders(self) -> None:
        for stream in self.streams:
            self._place(f"streams/{stream}", self._stream_order(stream))
        for run in self._runs.values():
            if not run.batch:
                self._place(
                    f"runs/{run.stream}/{run.method}", {"job": "run", **self._run_order(run)}
                )
        for batch, members in self._batches.items():
            orders = sorted(map(self._run_order, members), key=itemgetter("stream", "method"))
            self._place(f"batches/{batch}", {"job": "run", "runs": orders})
        for group in (*self.targets, EVERY_RUN):
            runs = [[r.stream, r.method, r.batch, _run_code(r)] for r in self._runs_of(group)]
            order = {"job": "score", "runs": runs, "code": fingerprint("driftlab.pipeline.scoring")}
            self._place(f"metrics/{group}", order)
        for name in self.targets:
            self._place(f"notebooks/{name}", self._notebook_order(name))
        kept = (
            path for name in (*self.targets[REPORT].needs, REPORT) for path in self.products(name)
        )
        files = [str(Path(path).relative_to(self.layout.root)) for path in kept]
        self._place("snapshot", {"job": "snapshot", "files": files})
        self._place("verify", {"job": "verify"})

    def batch_streams(self, batch: str) -> list[str]:
        return [
            str(self.layout.stream(s)) for s in _distinct(map(self._reads, self._batches[batch]))
        ]

    def notebook_source(self, target: str) -> Path:
        return self.project / "notebooks" / f"{self.targets[target].notebook}.py"

    def notebook_data(self, name: str) -> list[str]:
        target = self.targets[name]
        paths = [self.layout.stream(stream) for stream in target.streams]
        paths += sorted((self.project / "data" / "published").glob("*.csv"))
        paths += [self.layout.metrics(name)] if target.runs else []
        if name == REPORT:
            paths += [self.project / "data" / "claims.yaml", _TEMPLATE]
        needed = (path for other in target.needs for path in self.products(other))
        return [*map(str, paths), *needed, *self.run_files(name)]

    def run_files(self, group: str) -> list[str]:
        layout, runs = self.layout, self._runs_of(group)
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
        if name == REPORT:
            return list(map(str, self.layout.report()))
        target = self.targets[name]
        figures = self.layout.figures(name) if target.figure else []
        return list(map(str, figures + (self.layout.tables(name) if target.table else [])))

    def missing_streams(self) -> list[str]:
        """What to do about each stream that could not be had."""
        notes = map(self.layout.missing_note, self.streams)
        return [note.read_text(encoding="utf-8") for note in notes if note.is_file()]

    def _runs_of(self, group: str) -> list[RunSpec]:
        every = [target for target in self.targets.values() if target.in_all]
        targets = every if group == EVERY_RUN else [self.targets[group]]
        return list({(r.stream, r.method): r for target in targets for r in target.runs}.values())

    def _recipe(self, run: RunSpec) -> Order | None:
        """A batch makes its synthetic streams on the spot, since they are many and small."""
        return (
            self._generated.get(run.stream)
            if run.batch and run.stream not in self.config["generated"]
            else None
        )

    def _reads(self, run: RunSpec) -> str | None:
        """The prepared stream that a run needs."""
        recipe = self._recipe(run)
        return recipe.get("source") if recipe else run.stream

    def _run_order(self, run: RunSpec) -> Order:
        recipe = self._recipe(run)
        order = asdict(run) | {"reads": self._reads(run), "recipe": recipe, "code": _run_code(run)}
        return order | ({"stream_code": fingerprint("driftlab.streams.noisy")} if recipe else {})

    def _title(self, stream: str) -> str:
        return catalogue()[stream].title if stream in catalogue() else stream

    def _notebook_order(self, name: str) -> Order:
        target, notebook = self.targets[name], self.notebook_source(name)
        streams = dict.fromkeys([*(run.stream for run in target.runs), *target.streams])
        used = {run.method for run in target.runs}
        return {
            "job": "notebook",
            "target": name,
            "notebook": str(notebook),
            "streams": {stream: self._title(stream) for stream in streams},
            "methods": {key: entry for key, entry in self.config["methods"].items() if key in used},
            "runs": [[run.stream, run.method, run.batch] for run in self._runs_of(name)],
            "details": target.details,
            "code": fingerprint("driftlab.pipeline.notebooks", *imports_of(notebook)),
        }

    def _stream_order(self, stream: str) -> Order:
        if entry := self.config["files"].get(stream):
            status = Path(entry["path"]).stat()
            version = {"size": status.st_size, "modified": status.st_mtime_ns}
            return {
                "job": "read",
                **entry,
                **version,
                "code": fingerprint("driftlab.streams.reader"),
            }
        if stream not in catalogue():
            code = fingerprint("driftlab.streams.generators")
            return {"job": "generate", **self._generated[stream], "code": code}
        editions = catalogue()[stream].editions
        order = {
            "job": "retrieve",
            "stream": stream,
            "editions": [e.model_dump(mode="json", exclude={"urls", "wheel"}) for e in editions],
            "code": fingerprint("driftlab.streams.reader"),
        }
        path = self.layout.order(f"streams/{stream}")
        standing = json.loads(path.read_bytes()) if path.is_file() else {}
        missing = self.layout.missing_note(stream).is_file()
        # Where to look is of no account once the stream is there.
        if self.layout.stream(stream).is_dir() and not missing and standing | order == standing:
            return standing
        # A missing stream is tried again when a file has appeared or a server answers.
        copies = [copy for edition in editions for copy in self.search.local_copies(edition)]
        hopeful = missing and (
            ("pip" in self.search.sources and any(edition.wheel for edition in editions))
            or any(transfer.answers(url) for e in editions for url in self.search.urls(e))
        )
        return order | {
            "strict": self.config["strict"] in (True, "true"),
            "sources": self.search.sources,
            "mirrors": list(map(str, self.search.mirrors)),
            "downloads": str(self.search.downloads),
            "copies": {str(copy): [copy.stat().st_size, copy.stat().st_mtime] for copy in copies},
            "attempt": standing.get("attempt", 0) + hopeful,
        }

    def _place(self, name: str, order: Order) -> None:
        path = self.layout.order(name)
        text = json.dumps({"results": str(self.layout.root)} | order) + "\n"
        if not path.is_file() or path.read_text(encoding="utf-8") != text:
            atomic.write_text(path, text)


def _run_code(run: RunSpec) -> str:
    foreign = is_import_path(run.learner)
    module = "driftlab.adapters.foreign" if foreign else import_path(run.learner).split(":")[0]
    own = fingerprint(module, "driftlab.evaluation.prequential", "driftlab.evaluation.runs")
    paths = (run.learner, str(run.parameters.get("base")))
    return own + "".join(source_hash(path) for path in paths if is_import_path(path))


def _distinct(names: Iterable[str | None]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name]
