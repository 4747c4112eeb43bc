"""Whole commands: starting up, reading large files, and the workflow's jobs."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import contestants
from benchmarks.bench import TABLE_1, Bench, SkippedError, table
from driftlab.plotting.tables import Table
from driftlab.replication.steps.usage import Usage
from driftlab.streams.stream import Stream

SHORT_ROWS, FEATURES, CLASSES = 100, 5, 3
RULES = {
    "streams": "retrieve_, read_ and generate_stream",
    "runs": "run_learner",
    "batches": "run_batch",
    "metrics": "score_runs",
    "notebooks": "draw_TARGET",
}


def start(bench: Bench) -> Table:
    bench.compile(*TABLE_1.values())
    file, rows = _written(bench, SHORT_ROWS, "csv"), []
    for label, (name, parameters) in TABLE_1.items():
        command = partial(contestants.evaluate, file, name, parameters)
        entrants = {"cold": partial(command, cold=True), "warm": command}
        cold, warm = bench.referee.compare("start", label, entrants, most_turns=2).values()
        rows.append(
            {
                "Learner": label,
                "First call": str(cold),
                "First call's MB": cold.megabytes,
                "Later calls": str(warm),
                "Later calls' MB": warm.megabytes,
            }
        )
    caption = f"Wall seconds of driftlab evaluate on {SHORT_ROWS} rows: the first time, and later."
    return table(caption, rows, {"First call's MB": ".0f", "Later calls' MB": ".0f"})


def files(bench: Bench) -> Table:
    bench.compile(("hat", {}))
    rows = []
    for count in bench.settings["file_rows"]:
        entrants = {
            kind: partial(contestants.evaluate, _written(bench, count, kind.lower()), "hat", {})
            for kind in ("CSV", "Parquet")
        }
        timings = bench.referee.compare("files", f"{count} rows", entrants, most_turns=2)
        rows += [
            {"File": kind, "Rows": count, "Seconds": str(timing), "MB": timing.megabytes}
            for kind, timing in timings.items()
        ]
    caption = f"Wall seconds of driftlab evaluate with hat, on {FEATURES} synthetic features."
    return table(caption, rows, {"Rows": ",d", "MB": ".0f"})


def reading(bench: Bench) -> Table:
    """The stream with the most cells, which is Covtype in the full config, and a quarter of it."""
    streams = {title: Stream.open(folder) for title, folder in bench.real_streams().items()}
    title = max(streams, key=lambda title: streams[title].features.size)
    stream, file, rows = streams[title], bench.scratch / "reading.csv", []
    for count in (len(stream) // 4, len(stream)):
        cells = np.column_stack([stream.features[:count], stream.labels[:count]])
        names = [*(feature.name for feature in stream.schema.features), "label"]
        np.savetxt(file, cells, "%.10g", ",", header=",".join(names), comments="")
        entrants = {
            "driftlab": partial(contestants.reader, file, arrow=False),
            "pyarrow": partial(contestants.reader, file, arrow=True),
        }
        ours, arrows = bench.referee.compare("reading", f"{count} rows", entrants).values()
        rows.append(
            {
                "Rows": count,
                "driftlab": str(ours),
                "pyarrow": str(arrows),
                "Ratio": ours.median / arrows.median,
                "driftlab's MB": ours.megabytes,
                "pyarrow's MB": arrows.megabytes,
            }
        )
    formats = {"Rows": ",d", "Ratio": ".2f", "driftlab's MB": ".0f", "pyarrow's MB": ".0f"}
    return table(f"Wall seconds to read {title} as CSV, on one thread.", rows, formats)


def workflow(bench: Bench) -> Table:
    jobs: dict[str, list[Usage]] = defaultdict(list)
    for folder, rule in RULES.items():
        for log in (bench.layout.log(folder).parent / folder).rglob("*.log"):
            if usage := Usage.from_log(log.read_text(encoding="utf-8", errors="replace")):
                jobs[rule].append(usage)
    if "run_learner" not in jobs:
        raise SkippedError("the replication has not been run into this results folder")
    rows = [
        {
            "Rule": rule,
            "Jobs": len(usages),
            "CPU seconds": sum(usage.seconds for usage in usages),
            "Longest": max(usage.seconds for usage in usages),
            "Most MB": max(usage.megabytes for usage in usages),
        }
        for rule, usages in jobs.items()
    ]
    formats = {"Jobs": "d", "CPU seconds": ".0f", "Longest": ".0f", "Most MB": ".0f"}
    return table("The workflow's jobs when they last ran, from their logs.", rows, formats)


def _written(bench: Bench, rows: int, suffix: str) -> Path:
    stream = Stream.open(bench.synthetic(rows, FEATURES, CLASSES))
    frame = pd.DataFrame(stream.features).add_prefix("x").assign(label=stream.labels)
    path = bench.scratch / f"{rows}.{suffix}"
    getattr(frame, f"to_{suffix}")(path, index=False)
    return path
