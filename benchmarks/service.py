"""A saved model in service: piped lines, and labels that arrive by the clock."""

import os
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, table
from benchmarks.contestants import Sample
from driftlab.evaluation import prequential
from driftlab.evaluation.protocol import Protocol
from driftlab.model.model import Model
from driftlab.model.spec import LearnerSpec
from driftlab.plotting.tables import Table
from driftlab.replication.steps.usage import Usage
from driftlab.streams.stream import Stream
from driftlab.streams.times import NUMBERS

FEATURES, CLASSES = 5, 2
TIMED_LINES, DELAY_ROWS = 200, 100
LEARNERS = ("majority", "hat", "syncstream", "mixture")
_COMMAND = [sys.executable, "-m", "driftlab", "evaluate"]


def latency(bench: Bench) -> Table:
    """A third of the longest pipe's rows are the model's history, and a tenth of those wait."""
    count, rows = max(bench.settings["piped_rows"]) // 3, []
    frame = _orders(bench, count + TIMED_LINES)
    frame["label"] = frame["label"].astype("Int64").mask(frame.index % 10 == 0)
    for name in LEARNERS:
        model = _trained(bench, frame[:count], name, "--time=at", "--id=id")
        first, *others = seconds = _answer_times(model, frame[count:])
        bench.referee.record.append({"part": "latency", "case": name, "seconds": median(others)})
        times = {"First": first, "Median": median(others), "Worst": max(seconds)}
        rows.append({"Learner": name} | {key: 1000 * value for key, value in times.items()})
    caption = (
        f"Wall milliseconds from a piped line to its answer, over {TIMED_LINES} lines. The model "
        f"has seen {count:,} rows, of which a tenth wait for their labels."
    )
    return table(caption, rows, dict.fromkeys(("First", "Median", "Worst"), ".1f"))


def piped(bench: Bench) -> Table:
    counts, rows = bench.settings["piped_rows"], []
    frame = _orders(bench, 1000 + max(counts))
    for has_ids, has_labels in product((False, True), (True, False)):
        own = frame if has_ids else frame.drop(columns="id")
        model = _trained(bench, own[:1000], "hat", "--time=at", *["--id=id"] * has_ids)
        entrants = {}
        for count in counts:
            file, lines = bench.scratch / f"piped-{count}.csv", own[1000 : 1000 + count]
            (lines if has_labels else lines.drop(columns="label")).to_csv(file, index=False)
            entrants[f"{count:,}"] = partial(_pipe, file, model)
        case = f"{'With' if has_labels else 'Without'} labels, {'with' if has_ids else 'no'} ids"
        row: dict[str, object] = {"Lines": case}
        for size, timing in bench.referee.compare("piped", case, entrants, most_turns=1).items():
            row |= {f"Seconds, {size}": str(timing), f"MB, {size}": timing.megabytes}
        rows.append(row)
    caption = (
        "Wall seconds and peak memory of piping so many lines through hat, which is then saved. "
        "Rows without labels wait in the model."
    )
    return table(caption, rows, {f"MB, {count:,}": ".0f" for count in counts})


def schedule(bench: Bench) -> Table:
    count, rows = max(bench.settings["piped_rows"]) // 5, []
    folder = bench.synthetic(count, FEATURES, CLASSES)
    bench.compile(*((name, {}) for name in LEARNERS))
    for name in LEARNERS:
        entrants = {by: partial(_delayed, folder, name, by == "time") for by in ("rows", "time")}
        by_rows, by_time = bench.referee.compare("schedule", name, entrants, fresh=False).values()
        times = {"By rows": str(by_rows), "By time": str(by_time)}
        rows.append({"Learner": name, **times, "Ratio": by_time.median / by_rows.median})
    caption = (
        f"CPU seconds of evaluating {count:,} synthetic rows whose labels are {DELAY_ROWS} rows "
        "late, or as late on average but each at its own time."
    )
    return table(caption, rows, {"Ratio": ".2f"})


def _orders(bench: Bench, rows: int) -> pd.DataFrame:
    stream = Stream.open(bench.synthetic(rows, FEATURES, CLASSES))
    times = pd.date_range("2024-01-01", periods=rows, freq="90s")
    frame = pd.DataFrame(stream.features).round(4).add_prefix("x")
    return frame.assign(id=frame.index, at=times, label=stream.labels)


def _trained(bench: Bench, history: pd.DataFrame, learner: str, *options: str) -> Path:
    file, model = bench.scratch / "history.csv", bench.scratch / "model.npz"
    history.to_csv(file, index=False)
    words = [file, "--learner", learner, "--save", model, "--force", *options]
    subprocess.run([*_COMMAND, *words], check=True, capture_output=True)
    return model


def _answer_times(model: Path, frame: pd.DataFrame) -> list[float]:
    header, *lines = frame.to_csv(index=False).encode().splitlines(keepends=True)
    command, seconds = [*_COMMAND, "-", "--resume", model, "--predictions", "-"], []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes) as process:
        # Blank lines are no rows. Once it has taken more than a pipe holds, the process is up.
        process.stdin.write(header + (b" " * 1000 + b"\n") * 100)
        process.stdin.flush()
        for line in lines:
            began = perf_counter()
            process.stdin.write(line)
            process.stdin.flush()
            if not process.stdout.readline():
                raise subprocess.CalledProcessError(process.wait(), command)
            seconds.append(perf_counter() - began)
        process.communicate()
    return seconds


def _pipe(file: Path, model: Path) -> Sample:
    with (
        TemporaryDirectory(prefix="driftlab-") as folder,
        subprocess.Popen(["cat", file], stdout=subprocess.PIPE) as cat,
    ):
        words = ["-", "--resume", model, "--predictions", "-", "--save", Path(folder, "model")]
        quiet, began = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL), perf_counter()
        process = subprocess.Popen([*_COMMAND, *words], stdin=cat.stdout, **quiet)
        cat.stdout.close()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return Sample(perf_counter() - began, Usage.of(usage).megabytes)


def _delayed(folder: Path, learner: str, by_time: bool) -> Sample:
    """With the schedule's own time, which a result's `seconds` leave out."""
    stream, protocol = Stream.open(folder), Protocol(delay=0 if by_time else DELAY_ROWS)
    if by_time:
        random = np.random.default_rng(1)
        times = random.exponential(size=len(stream)).cumsum()
        stamps = {"time": times, "label_time": times + random.exponential(DELAY_ROWS, len(stream))}
        stream = Stream(
            stream.schema, stream.features, stream.labels, stamps=stamps, time_kind=NUMBERS
        )
    model = Model(LearnerSpec.of(learner))
    model.prepare(stream).compile()
    began = thread_time()
    prequential.evaluate(model, stream, protocol)
    return Sample(thread_time() - began, Usage.current().megabytes)
