"""Keeping one run's results in the repository, and checking another run against them."""

import csv
import math
import shutil
from collections import Counter
from pathlib import Path

from driftlab import atomic, folders
from driftlab.errors import UserError

LARGEST_SNAPSHOT = 15_000_000  # bytes
RELATIVE_TOLERANCE = 1e-6  # for rounding alone

_NOT_RUN = "not run"
_MOST_LISTED = 20  # for each table


def take_snapshot(results: Path, files: list[str], snapshot: Path) -> int:
    """Replace `snapshot` with these files of `results`. Returns their size in bytes."""
    if snapshot.exists() and not (snapshot / "claims.csv").is_file() and any(snapshot.iterdir()):
        raise UserError(f"{snapshot} holds something other than a snapshot")
    size = sum((results / name).stat().st_size for name in files)
    if size > LARGEST_SNAPSHOT:
        raise UserError(f"the snapshot would have {size:,} bytes, over {LARGEST_SNAPSHOT:,}")
    local = {f"{path}/".encode() for path in (Path.cwd(), Path.home(), folders.PROJECT)} - {b"//"}
    with atomic.replacing(snapshot) as draft:
        for name in files:
            content = (results / name).read_bytes()
            # Images are embedded as base64, in which a short path can turn up by chance.
            readable = b" ".join(word for word in content.split() if len(word) < 2000)
            if not name.startswith("figures/") and any(path in readable for path in local):
                raise UserError(f"{results / name} names a folder of this machine")
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(results / name, draft / name)
    return size


def compare_with_snapshot(results: Path, snapshot: Path) -> tuple[list[str], list[str]]:
    """What moved or is no longer run, and what else a reader should know. Times are left aside."""
    if not (snapshot / "claims.csv").is_file():
        raise UserError(f"there is no snapshot in {snapshot}")
    faults, notes = [], []
    for kept in (snapshot / "claims.csv", *sorted(snapshot.glob("tables/*.csv"))):
        name = kept.relative_to(snapshot)
        if not (results / name).is_file():
            faults.append(f"{name}: was not made")
            continue
        moved, unrun = _compare_rows(_rows(kept), _rows(results / name))
        faults += [f"{name}: {line}" for line in moved[:_MOST_LISTED]]
        faults += [f"{name}: and {len(moved) - _MOST_LISTED} more"] * (len(moved) > _MOST_LISTED)
        notes += [f"{name}: {what} ({count} rows)" for what, count in unrun.items()]
    return faults, notes


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    untimed = [row for row in rows if row.get("timed") != "True"]
    return [{name: cell for name, cell in row.items() if "seconds" not in name} for row in untimed]


def _compare_rows(
    old: list[dict[str, str]], new: list[dict[str, str]]
) -> tuple[list[str], Counter]:
    if len(old) != len(new) or (old and old[0].keys() != new[0].keys()):
        return [
            f"has other rows or columns ({len(new)} rows, and {len(old)} in the snapshot)"
        ], Counter()
    moved: list[str] = []
    unrun: Counter[str] = Counter()
    for before, after in zip(old, new, strict=True):
        label = before.get("id") or " / ".join(list(before.values())[:3])
        was, now = (_NOT_RUN in row.values() for row in (before, after))
        if was:
            state = "not run, as in the snapshot" if now else "run now, but not in the snapshot"
            unrun[f"{before['stream']}: {state}" if "stream" in before else state] += 1
        elif now:
            moved.append(f"{label}: not run")
        else:
            changed = (name for name in before if not _same(before[name], after[name]))
            moved += [
                f"{label}: {name} moved from {before[name]} to {after[name]}" for name in changed
            ]
    return moved, unrun


def _same(first: str, second: str) -> bool:
    try:
        return math.isclose(float(first), float(second), rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-12)
    except ValueError:
        return first == second
