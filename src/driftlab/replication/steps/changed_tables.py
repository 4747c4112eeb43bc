"""Comparing the tables and verdicts of two replications."""

import csv
import math
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from driftlab.replication.steps.changes import Changes

RELATIVE_TOLERANCE = 1e-6  # for the rounding of sums

_NOT_RUN = "not run"

Row = dict[str, str]


def compare_table(kept: Path, made: Path, rounded: Collection[str]) -> Changes:
    """The rows of the `rounded` base learners are left out: their runs were judged already."""
    if not made.is_file():
        return Changes(["was not made"])
    old, new = _rows(kept), _rows(made)
    changes = Changes()
    for column in ("stream", "method"):
        if added := {row.get(column) for row in new} - {row.get(column) for row in old}:
            changes.notes.append(f"not in the snapshot: {', '.join(sorted(map(str, added)))}")
            new = [row for row in new if row.get(column) not in added]
    old, new = ([row for row in rows if _bases(row).isdisjoint(rounded)] for rows in (old, new))
    return changes + _compare_rows(old, new)


def compare_claims(kept: Path, made: Path, rounded: Collection[str]) -> Changes:
    """`rounded` are the targets in which rounding moved a run, and so may move a verdict."""
    if not made.is_file():
        return Changes(["was not made"])
    old, new = _rows(kept), _rows(made)
    loose = {row["id"]: row for row in old if row["target"] in rounded}
    notes = [
        f"{row['id']}: now {row['verdict']} ({row['measured']}), and in the snapshot "
        f"{was['verdict']} ({was['measured']}); it rests on runs that depend on the processor"
        for row in new
        if (was := loose.get(row["id"])) and was["verdict"] != row["verdict"]
    ]
    old, new = ([row for row in rows if row["id"] not in loose] for rows in (old, new))
    return Changes(notes=notes) + _compare_rows(old, new)


def _rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    untimed = [row for row in rows if row.get("timed") != "True"]
    return [{name: cell for name, cell in row.items() if "seconds" not in name} for row in untimed]


def _bases(row: Row) -> set[str]:
    """A table lists them in a column, or has one in a name such as "Automaton with SVM"."""
    text = row.get("base") or row.get("method", "").rpartition(" with ")[2]
    return set(text.lower().split(", "))


def _compare_rows(old: list[Row], new: list[Row]) -> Changes:
    if len(old) != len(new) or (old and old[0].keys() != new[0].keys()):
        return Changes([f"has other rows or columns ({len(new)} rows, and {len(old)} before)"])
    moved: list[str] = []
    unrun: Counter[str] = Counter()
    for before, after in zip(old, new, strict=True):
        label = before.get("id") or " / ".join(list(before.values())[:3])
        # A claim on several streams ends by saying how many of them were not run.
        was, now = (any(c.endswith(_NOT_RUN) for c in row.values()) for row in (before, after))
        if was:
            state = "not run, as in the snapshot" if now else "run now, but not in the snapshot"
            unrun[f"{before['stream']}: {state}" if "stream" in before else state] += 1
        elif now:
            moved.append(f"{label}: not run")
        else:
            changed = (name for name in before if not _same(before[name], after[name]))
            moved += [f"{label}: {n} moved from {before[n]} to {after[n]}" for n in changed]
    return Changes(moved, [f"{what} ({count} rows)" for what, count in unrun.items()])


def _same(first: str, second: str) -> bool:
    try:
        return math.isclose(float(first), float(second), rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-12)
    except ValueError:
        return first == second
