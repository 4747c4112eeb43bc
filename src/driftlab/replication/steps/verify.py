"""driftlab step verify"""

import logging
from pathlib import Path

from driftlab._utils.errors import UserError
from driftlab._utils.options import Location
from driftlab.replication.experiments.layout import Layout
from driftlab.replication.experiments.report import REPORT
from driftlab.replication.steps.changed_runs import compare_runs
from driftlab.replication.steps.changed_tables import compare_claims, compare_table
from driftlab.replication.steps.changes import Changes
from driftlab.replication.steps.digests import Digest, load_digests
from driftlab.replication.steps.trial_fits import compare_trial_fits

log = logging.getLogger(__name__)


def main(targets: list[str], results: Location, snapshot: Location) -> None:
    """Compare the targets' predictions and tables with the snapshot's. Times are left aside."""
    changes = compare(targets, results, snapshot)
    for line in (*changes.notes, *changes.faults):
        log.info("%s", line)
    if changes.faults:
        raise UserError(f"{results} differs from {snapshot}")
    scope = "" if REPORT in targets else f" on {', '.join(targets)}"
    log.info("%s agrees with %s%s, times aside", results, snapshot, scope)


def compare(targets: list[str], results: Path, snapshot: Path) -> Changes:
    if not (snapshot / "claims.csv").is_file():
        raise UserError(f"there is no snapshot in {snapshot}")
    expected, actual = Layout(snapshot), Layout(results)
    before, after = (
        {t: _load_target_digests(side, t) for t in targets} for side in (expected, actual)
    )
    if (snapshot / "hashes").is_dir():
        changes, rounded = compare_runs(before, after)
        if bases := {d.base for digests in before.values() for d in digests if d.rounds}:
            changes += compare_trial_fits(bases, expected.trial_fits())
    else:
        changes, rounded = Changes(notes=["the snapshot has no hashes: only tables count"]), {}
    for target in targets:
        pairs = zip(expected.csv_files(target), actual.csv_files(target), strict=True)
        tables = [(old, new) for old, new in pairs if old.is_file()]
        for old, new in tables:
            changes += compare_table(old, new, rounded.get(target, set())).with_prefix(
                f"tables/{old.name}"
            )
        if not (tables or before[target] or after[target] or target == REPORT):
            changes.notes.append(f"{target}: has neither runs nor a table to compare")
    if REPORT in targets:
        changes += compare_claims(expected.report()[0], actual.report()[0], rounded).with_prefix(
            "claims.csv"
        )
    return changes


def _load_target_digests(layout: Layout, target: str) -> list[Digest]:
    return load_digests(layout.hashes(target)) if layout.hashes(target).is_file() else []
