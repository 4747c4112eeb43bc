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


def compare_table(expected: Path, actual: Path, rounded: Collection[str]) -> Changes:
    """Compare two tables, except for the rows of the `rounded` base learners.

    Rounding moved the runs of those base learners, and `compare_runs` has already checked them.
    """
    if not actual.is_file():
        return Changes(["was not made"])
    old, new = _read_untimed_rows(expected), _read_untimed_rows(actual)
    changes = Changes()
    for column in ("stream", "method"):
        if added := {row.get(column) for row in new} - {row.get(column) for row in old}:
            changes.notes.append(f"not in the snapshot: {', '.join(sorted(map(str, added)))}")
            new = [row for row in new if row.get(column) not in added]
    old, new = (
        [row for row in rows if _base_learners(row).isdisjoint(rounded)] for rows in (old, new)
    )
    return changes + _compare_rows(old, new)


def compare_claims(expected: Path, actual: Path, rounded: Collection[str]) -> Changes:
    """`rounded` are the targets in which rounding moved a run, and so may move a verdict."""
    if not actual.is_file():
        return Changes(["was not made"])
    old, new = _read_untimed_rows(expected), _read_untimed_rows(actual)
    may_move = {row["id"]: row for row in old if row["target"] in rounded}
    notes = [
        f"{row['id']}: now {row['verdict']} ({row['measured']}), and in the snapshot "
        f"{before['verdict']} ({before['measured']}); it rests on runs that depend on the processor"
        for row in new
        if (before := may_move.get(row["id"])) and before["verdict"] != row["verdict"]
    ]
    old, new = ([row for row in rows if row["id"] not in may_move] for rows in (old, new))
    return Changes(notes=notes) + _compare_rows(old, new)


def _read_untimed_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    untimed = [row for row in rows if row.get("timed") != "True"]
    return [{name: cell for name, cell in row.items() if "seconds" not in name} for row in untimed]


def _base_learners(row: Row) -> set[str]:
    """The row's base learners, from the column `base` or from a name like "Automaton with SVM"."""
    text = row.get("base") or row.get("method", "").rpartition(" with ")[2]
    return set(text.lower().split(", "))


def _compare_rows(old: list[Row], new: list[Row]) -> Changes:
    if len(old) != len(new) or (old and old[0].keys() != new[0].keys()):
        return Changes([f"has other rows or columns ({len(new)} rows, and {len(old)} before)"])
    moved: list[str] = []
    not_run: Counter[str] = Counter()
    for before, after in zip(old, new, strict=True):
        label = before.get("id") or " / ".join(list(before.values())[:3])
        # A claim on several streams ends by saying how many of them were not run.
        not_run_before, not_run_now = (
            any(c.endswith(_NOT_RUN) for c in row.values()) for row in (before, after)
        )
        if not_run_before:
            state = (
                "not run, as in the snapshot" if not_run_now else "run now, but not in the snapshot"
            )
            not_run[f"{before['stream']}: {state}" if "stream" in before else state] += 1
        elif not_run_now:
            moved.append(f"{label}: not run")
        else:
            changed = (name for name in before if not _cells_match(before[name], after[name]))
            moved += [f"{label}: {n} moved from {before[n]} to {after[n]}" for n in changed]
    return Changes(moved, [f"{what} ({count} rows)" for what, count in not_run.items()])


def _cells_match(first: str, second: str) -> bool:
    try:
        return math.isclose(float(first), float(second), rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-12)
    except ValueError:
        return first == second
