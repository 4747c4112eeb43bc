"""A study's runs on disk. Those that it lacks are made by the workflow's rule `run_learner`."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from driftlab._utils import atomic, folders
from driftlab._utils.errors import UserError
from driftlab._utils.fingerprint import fingerprint, short_hash
from driftlab._utils.lock import claim
from driftlab.comparison.attempt import failed, has_its_sources
from driftlab.comparison.launching import with_cache
from driftlab.comparison.methods import REFERENCE
from driftlab.comparison.study import Study, Task
from driftlab.evaluation.result import Result
from driftlab.replication.experiments import hashes
from driftlab.replication.experiments.layout import Layout
from driftlab.replication.experiments.targets import RunSpec

_POLL_SECONDS = 0.2
_LAST_LINES = 12

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Store:
    """Streams and runs are named for their content, and not for a title or a file."""

    layout: Layout
    study: Study
    cores: int | None
    profile: Path | None

    def runs(self, tasks: list[Task]) -> Iterator[Result]:
        claim(self.layout.root)
        streams = {id(task.stream): task.stream for task in tasks}
        names = {key: stream.digest() for key, stream in streams.items()}
        specs = [self._spec(task, names[id(task.stream)]) for task in tasks]
        # The previous label takes less time than starting a job.
        jobs = {
            spec.path(self.layout): (task, spec)
            for task, spec in zip(tasks, specs, strict=True)
            if spec.learner != REFERENCE
        }
        lacking = {path: job for path, job in jobs.items() if not self._has(job[1])}
        if len(lacking) < len(jobs):
            log.info("runs kept from before: %d of %d", len(jobs) - len(lacking), len(jobs))
        if lacking:
            self._make(lacking, len(tasks))
        for task, spec in zip(tasks, specs, strict=True):
            yield self.study.attempt(task) if spec.learner == REFERENCE else self._loaded(spec)

    @property
    def _conditions(self) -> dict[str, object]:
        """A warm-up changes only the scores, and of those a run keeps the probabilities' alone."""
        conditions, probabilities = self.study.conditions, self.study.needs_probabilities
        warmup = conditions.warmup if probabilities else 0
        return asdict(replace(conditions, warmup=warmup)) | {"probabilities": probabilities}

    def _spec(self, task: Task, stream: str) -> RunSpec:
        learner, delay = task.method.learner, self.study.conditions.delay
        name = short_hash(learner, task.settings, json.dumps(self._conditions))
        return RunSpec(stream, name, learner, task.method.parameters, delay)

    def _has(self, spec: RunSpec) -> bool:
        with suppress(UserError, OSError):
            run = Result.load(spec.path(self.layout))
            return run.was_run and run.code == _code(spec) and has_its_sources(run)
        return False

    def _loaded(self, spec: RunSpec) -> Result:
        if spec.path(self.layout).exists():
            return Result.load(spec.path(self.layout))
        run = Result(spec.stream, spec.method, spec.learner, spec.parameters, spec.delay, "")
        cause = f"its process ended early; see {self._workflow_log}"
        return failed(run, cause, self._log_of(spec).read_text("utf-8", "replace"))

    def _make(self, jobs: dict[Path, tuple[Task, RunSpec]], total: int) -> None:
        for path, (_, spec) in jobs.items():
            path.unlink(missing_ok=True)
            self._log_of(spec).unlink(missing_ok=True)
        try:
            for name, stream in {spec.stream: task.stream for task, spec in jobs.values()}.items():
                with atomic.replacing(self.layout.stream(name)) as draft:
                    stream.save(draft)
            runs = [asdict(spec) | {"code": _code(spec)} for _, spec in jobs.values()]
            request = {"runs": runs, "study": self._conditions | {"folder": str(Path.cwd())}}
            atomic.write_text(self.layout.root / "request.json", json.dumps(request))
            self._follow({path: task for path, (task, _) in jobs.items()}, total)
        finally:
            shutil.rmtree(self.layout.root / "streams", ignore_errors=True)
        # A job that was never started has no log, and that is no learner's fault.
        if not all(path.exists() or self._log_of(s).exists() for path, (_, s) in jobs.items()):
            lines = self._workflow_log.read_text("utf-8", "replace").splitlines()[-_LAST_LINES:]
            raise UserError("\n".join([f"Snakemake stopped; {self._workflow_log} ends:", *lines]))

    def _follow(self, waiting: dict[Path, Task], total: int) -> None:
        """Run Snakemake, and name each run as its file appears, which works for any executor."""
        log.info("runs to do: %d (a learner is compiled in its first)", len(waiting))
        self._workflow_log.parent.mkdir(exist_ok=True)
        with (
            self._workflow_log.open("w") as output,
            # It ends with its input, and so with this process: see the Snakefile.
            subprocess.Popen(
                self._command(),
                cwd=self.layout.root,
                env=with_cache(_environment(), self.layout.root),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            ) as snakemake,
        ):
            while snakemake.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    snakemake.wait(_POLL_SECONDS)
                for path in [path for path in waiting if path.exists()]:
                    task = waiting.pop(path)
                    log.info("[%d/%d] %s", total - len(waiting), total, task)

    def _command(self) -> list[str]:
        options = {
            "--snakefile": folders.PROJECT / "workflow/study.smk",
            "--workflow-profile": folders.PROJECT / "profiles/default/config.yaml",
            "--profile": self.profile,
            "--cores": self.cores or "all",
        }
        words = [str(word) for option in options.items() if option[1] for word in option]
        return [sys.executable, "-m", "snakemake", *words, "--keep-going"]

    @property
    def _workflow_log(self) -> Path:
        return self.layout.log("workflow")

    def _log_of(self, spec: RunSpec) -> Path:
        return self.layout.log(f"runs/{spec.stream}/{spec.method}")


def _code(spec: RunSpec) -> str:
    return short_hash(hashes.of_runs([spec]), fingerprint(hashes.IN_STUDIES))


def _environment() -> dict[str, str]:
    """Snakemake works in the store, so that it leaves nothing in the user's folder."""
    variables = dict(os.environ)
    for name in ("PYTHONPATH", "DRIFTLAB_CACHE"):
        if variables.get(name):
            parts = variables[name].split(os.pathsep)
            variables[name] = os.pathsep.join(str(Path(part).absolute()) for part in parts)
    return variables
