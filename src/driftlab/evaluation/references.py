"""The two guesses that need no features: the previous label, and the commonest so far."""

from collections.abc import Iterator

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Ints, Labels

_BLOCK_ROWS = 100_000


def previous_labels(labels: Labels, delay: int = 0) -> Labels:
    """The latest label that is known when each row is predicted."""
    late = np.full(len(labels), NO_LABEL, np.int32)
    late[delay + 1 :] = labels[: max(len(labels) - delay - 1, 0)]
    return _carried_over(late, NO_LABEL)


def reference_blocks(
    labels: Labels, classes: int, delay: int
) -> Iterator[tuple[slice, Labels, Labels]]:
    """Spans of rows, each with the previous and the commonest label at each row."""
    counts, latest, leader = np.zeros(classes, np.int64), NO_LABEL, NO_LABEL
    for start in range(0, len(labels), _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, len(labels))
        arriving = labels[max(start - delay - 1, 0) : max(stop - delay - 1, 0)]
        arriving = np.pad(arriving, (stop - start - len(arriving), 0), constant_values=NO_LABEL)
        commonest = _carried_over(_taking_the_lead(arriving, counts), leader)
        previous = _carried_over(arriving, latest)
        latest, leader = previous[-1], commonest[-1]
        yield slice(start, stop), previous, commonest


def _carried_over(labels: Labels, earlier: int) -> Labels:
    """Each gap with the label before it."""
    last_known = np.maximum.accumulate((labels != NO_LABEL) * np.arange(1, len(labels) + 1))
    return np.r_[earlier, labels].astype(np.int32)[last_known]


def _taking_the_lead(labels: Labels, counts: Ints) -> Labels:
    """The labels whose count passes all counts so far, and gaps elsewhere. Adds to `counts`."""
    known = np.flatnonzero(labels != NO_LABEL)
    order = known[np.argsort(labels[known].astype(np.int16), kind="stable")]
    added = np.bincount(labels[known], minlength=len(counts))
    reached = np.zeros(len(labels), np.int64)
    reached[order] = np.arange(1, len(order) + 1) + np.repeat(
        counts - added.cumsum() + added, added
    )
    record = np.maximum.accumulate(np.r_[counts.max(), reached])
    counts += added
    return np.where(reached > record[:-1], labels, NO_LABEL)
