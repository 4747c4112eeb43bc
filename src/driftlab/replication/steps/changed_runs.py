"""Comparing the runs of two replications, by their digests."""

from collections import Counter
from collections.abc import Iterable, Mapping

from driftlab.replication.steps.changes import Changes
from driftlab.replication.steps.digests import Digest

# How far the accuracy of a processor-dependent run may move. docs/results.md has the measurement
# behind this bound.
ACCURACY_TOLERANCE = 0.02

Digests = Mapping[str, list[Digest]]  # by target


def compare_runs(expected: Digests, actual: Digests) -> tuple[Changes, dict[str, set[str]]]:
    """Compare the runs of a snapshot with new runs.

    Also return, by target, the base learners whose runs moved within the tolerance for rounding.
    """
    old, new = _index_by_name(expected.values()), _index_by_name(actual.values())
    changes, same = Changes(), 0
    differences: dict[tuple[str, str], float] = {}
    for name, before in old.items():
        after, label = new.get(name), " / ".join(name)
        if after is None:
            changes.faults.append(f"{label}: not run")
        elif after == before:
            same += 1
        elif after.rows != before.rows:
            changes.faults.append(f"{label}: has {after.rows:,} rows, and had {before.rows:,}")
        elif (gap := abs(after.accuracy - before.accuracy)) <= ACCURACY_TOLERANCE and before.rounds:
            differences[name] = gap
        else:
            accuracies = f"accuracy {after.accuracy:.4f}, and {before.accuracy:.4f} before"
            changes.faults.append(f"{label}: predicts otherwise ({accuracies})")

    if same:
        changes.notes.append(f"{same:,} are the same, row for row")
    if differences:
        bases = " or ".join(sorted({old[name].base for name in differences}))
        changes.notes.append(
            f"{len(differences):,} with {bases}, which depend on the processor, moved by at most "
            f"{max(differences.values()):.4f} in accuracy ({ACCURACY_TOLERANCE} is allowed)"
        )
    added = Counter(stream for stream, _ in new.keys() - old.keys())
    changes.notes += [
        f"{count} on {stream} are not in the snapshot" for stream, count in _summarise_counts(added)
    ]
    rounded = {
        target: bases_moved
        for target, digests in expected.items()
        if (bases_moved := {d.base for d in digests if (d.stream, d.method) in differences})
    }
    return changes.with_prefix("runs"), rounded


def _index_by_name(lists: Iterable[list[Digest]]) -> dict[tuple[str, str], Digest]:
    """The digests of completed runs, by (stream, method). A run that targets share appears once."""
    return {(d.stream, d.method): d for digests in lists for d in digests if d.rows}


def _summarise_counts(counts: Counter[str]) -> list[tuple[str, int]]:
    """List the counts, or only their total: more seeds can add hundreds of streams."""
    return (
        sorted(counts.items()) if len(counts) <= 5 else [(f"{len(counts)} streams", counts.total())]
    )
