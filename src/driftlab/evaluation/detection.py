"""Scoring drift alarms against the true changes of a stream. docs/detectors.md has the rule."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from driftlab._utils.arrays import Columns
from driftlab.evaluation.result import Result
from driftlab.streams.stream import Stream

DETECTION_RATES = ("detection_precision", "detection_recall", "detection_f1", "detection_delay")
DETECTION_METRICS = (*DETECTION_RATES, "false_alarms", "missed_changes")

_TOLERATED_SHARE = 0.02  # of a concept's length (Barros and Santos, 2018)


def true_changes(stream: Stream) -> dict[str, Columns]:
    """The result's table of where each change starts and ends, if the stream's are known."""
    if stream.change_width is None:
        return {}
    middles = np.array([row for row in stream.changes if row < len(stream)], np.int64)
    reach = stream.change_width if stream.change_width > 1 else 0
    return {"true_changes": {"start": (middles - reach).clip(0), "end": middles + reach}}


def detection_scores(result: Result) -> dict[str, Any]:
    """None at all unless both the alarms and the true changes are known."""
    if result.alarms is None or "true_changes" not in result.tables:
        return {}
    changes, protocol, rows = result.tables["true_changes"], result.protocol, len(result.labels)
    starts, tolerance = changes["start"], protocol.tolerance
    if tolerance is None:
        late = protocol.delay if isinstance(protocol.delay, int) else 0  # no alarm can be sooner
        tolerance = late + round(_TOLERATED_SHARE * rows / (len(starts) + 1))
    alarms = result.alarms[result.alarms > protocol.warmup]
    # Each alarm belongs to the last change that has started, or to none, which is -1.
    change = starts.searchsorted(alarms, "right") - 1
    in_window = alarms <= np.append(changes["end"] + min(tolerance, rows), -1)[change]
    is_scored = np.append(starts >= protocol.warmup, False)
    timely = in_window & is_scored[change]
    found, firsts = np.unique(change[timely], return_index=True)
    counts = {
        "detected_changes": len(found),
        "missed_changes": int(is_scored.sum()) - len(found),
        "false_alarms": int((~in_window).sum()),
        "repeated_alarms": int(timely.sum()) - len(found),
    }
    rates = detection_rates(counts, (alarms[timely][firsts] - starts[found]).sum())
    return {name: float(rate) for name, rate in rates.items()} | counts | {"tolerance": tolerance}


def detection_rates(counts: Mapping[str, Any], total_delay: Any) -> dict[str, Any]:
    """From the counts of one run, or from columns of their sums. NaN where nothing is to divide."""
    hits = np.float64(1) * counts["detected_changes"]
    alarms = hits + counts["repeated_alarms"] + counts["false_alarms"]
    changes = hits + counts["missed_changes"]
    with np.errstate(all="ignore"):
        recall = hits / changes
        f1 = 2 * hits / (alarms + changes) + 0 * recall  # undefined without a change
        return dict(
            zip(DETECTION_RATES, (hits / alarms, recall, f1, total_delay / hits), strict=True)
        )


def pooled_rates(runs: Any, by: list[str]) -> dict[str, Any]:
    """For a frame of runs' scores. A mean of their rates would overweight a run with few alarms."""
    delays = runs["detection_delay"].fillna(0) * runs["detected_changes"]
    sums = runs.assign(delays=delays).groupby(by, sort=False).sum(numeric_only=True, min_count=1)
    return detection_rates(sums, sums["delays"])
