"""Comparing the runs of two replications, by their digests."""

from collections import Counter
from collections.abc import Iterable, Mapping

from driftlab.replication.steps.changes import Changes
from driftlab.replication.steps.digests import Digest

# For one run that depends on the processor. docs/results.md has the measurement behind it.
ACCURACY_TOLERANCE = 0.02

Digests = Mapping[str, list[Digest]]  # by target


def compare_runs(kept: Digests, made: Digests) -> tuple[Changes, dict[str, set[str]]]:
    """Also gives, for each target in which rounding moved a run, the base learners of those."""
    old, new = _by_name(kept.values()), _by_name(made.values())
    changes, same = Changes(), 0
    gaps: dict[tuple[str, str], float] = {}
    for name, before in old.items():
        after, label = new.get(name), " / ".join(name)
        if after is None:
            changes.faults.append(f"{label}: not run")
        elif after == before:
            same += 1
        elif after.rows != before.rows:
            changes.faults.append(f"{label}: has {after.rows:,} rows, and had {before.rows:,}")
        elif (gap := abs(after.accuracy - before.accuracy)) <= ACCURACY_TOLERANCE and before.rounds:
            gaps[name] = gap
        else:
            accuracies = f"accuracy {after.accuracy:.4f}, and {before.accuracy:.4f} before"
            changes.faults.append(f"{label}: predicts otherwise ({accuracies})")

    if same:
        changes.notes.append(f"{same:,} are the same, row for row")
    if gaps:
        bases = " or ".join(sorted({old[name].base for name in gaps}))
        changes.notes.append(
            f"{len(gaps):,} with {bases}, which depend on the processor, moved by at most "
            f"{max(gaps.values()):.4f} in accuracy ({ACCURACY_TOLERANCE} is allowed)"
        )
    added = Counter(stream for stream, _ in new.keys() - old.keys())
    changes.notes += [
        f"{count} on {stream} are not in the snapshot" for stream, count in _few(added)
    ]
    rounded = {
        target: bases_moved
        for target, digests in kept.items()
        if (bases_moved := {d.base for d in digests if (d.stream, d.method) in gaps})
    }
    return changes.of("runs"), rounded


def _by_name(lists: Iterable[list[Digest]]) -> dict[tuple[str, str], Digest]:
    """Those that were run, each once, although targets share some."""
    return {(d.stream, d.method): d for digests in lists for d in digests if d.rows}


def _few(counts: Counter[str]) -> list[tuple[str, int]]:
    """More seeds in the config make hundreds of new streams."""
    return (
        sorted(counts.items()) if len(counts) <= 5 else [(f"{len(counts)} streams", counts.total())]
    )
