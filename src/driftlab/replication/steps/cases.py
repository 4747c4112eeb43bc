"""driftlab step cases"""

import csv
from pathlib import Path

from driftlab._utils import atomic
from driftlab._utils.options import Json, Location, Text
from driftlab.replication.experiments.designs import build_design
from driftlab.replication.experiments.layout import Layout


def main(target: Text, settings: Json, out: Location, overrides: Json = None) -> None:
    """List what each of a target's runs stands for, and where its file is among the results."""
    design, layout = build_design(target, settings, overrides or {}), Layout(Path())
    files = {(run.stream, run.method): run.path(layout) for run in design.runs}
    rows = [case | {"file": files[case["stream"], case["method"]]} for case in design.cases]
    with atomic.replacing(out) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        columns = dict.fromkeys(column for row in rows for column in row)
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
