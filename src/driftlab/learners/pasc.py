"""PASC, reconstructed: no code of the original was found, and its paper was not at hand.

This is the variant with weighted classifiers and the heuristic pool update, without merging.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from driftlab._utils.arrays import LARGEST, MIN_SPREAD, NO_LABEL, Flags, Floats, Ints, Labels
from driftlab._utils.settings import Settings
from driftlab.jit.decorators import allocating, helper, inlined, kernel
from driftlab.learners.base import Block, Learner
from driftlab.state import SavedState, State, require
from driftlab.streams.schema import Schema

_MEMBERS, _BATCH_ROWS = range(2)
_MEMBER_ARRAYS = ("class_counts", "means", "scatters", "value_counts", "exponents", "mistakes")


class PascSettings(Settings):
    batch_size: int = Field(default=50, ge=1, le=1_000_000)
    """Rows between updates of the pool."""
    pool_size: int = Field(default=10, ge=1, le=1000)
    """The maximum number of naive Bayes classifiers in the pool."""
    threshold: float = Field(default=0.95, ge=0, le=1)
    """The accuracy on a batch above which the best member learns it. Else a new member does."""
    indicators: Literal["numeric", "nominal"] = "numeric"
    """Whether a numeric feature that has held only 0 and 1 so far is treated as nominal."""
    least_deviation: float = Field(default=1e-6, ge=1e-100, le=1e100)
    """The floor on a feature's standard deviation within a class."""
    floor: Literal["relative", "absolute"] = "relative"
    """Whether that is a share of the feature's deviation over all classes, or in its own units."""


class Pool(NamedTuple):
    threshold: float
    min_variance: float
    relative_floor: bool
    numeric: Ints  # the indices of the numeric features, and below of the nominal ones
    nominal: Ints
    value_starts: Ints  # where each nominal feature starts in `value_counts`
    indicators: Flags  # for each numeric feature, whether it is taken as nominal
    # Members x classes x ...
    class_counts: Floats
    means: Floats
    scatters: Floats
    value_counts: Floats
    # Derived from those: the terms of the log-probability.
    constants: Floats
    precisions: Floats
    value_terms: Floats
    indicator_terms: Floats  # for 0, and for any other value
    # A member's weight is beta to this power. Only their order matters, so beta < 1 drops out.
    exponents: Floats
    mistakes: Ints
    batch: Floats
    labels: Labels
    counters: Ints


class Pasc(Learner):
    """A reconstruction of PASC, a pool of classifiers for recurring concepts (Hosseini, 2013)."""

    settings_class = PascSettings
    settings: PascSettings
    first_chunk = "batch_size"
    uses_class_count = True

    def __init__(self, schema: Schema, **parameters: Any) -> None:
        super().__init__(schema, **parameters)
        settings = self.settings
        values = np.array(schema.value_counts, np.int64)
        model_shape = (settings.pool_size, len(schema.classes))
        numeric_shape, counts = (
            (*model_shape, np.count_nonzero(values == 0)),
            (*model_shape, values.sum()),
        )
        self._pool = Pool(
            threshold=settings.threshold,
            min_variance=settings.least_deviation**2,
            relative_floor=settings.floor == "relative",
            numeric=np.flatnonzero(values == 0),
            nominal=np.flatnonzero(values),
            value_starts=np.cumsum([0, *values[values > 0]], dtype=np.int64),
            indicators=np.full(numeric_shape[-1], settings.indicators == "nominal"),
            class_counts=np.zeros(model_shape),
            means=np.zeros(numeric_shape),
            scatters=np.zeros(numeric_shape),
            value_counts=np.zeros(counts),
            constants=np.zeros(model_shape),
            precisions=np.zeros(numeric_shape),
            value_terms=np.zeros(counts),
            indicator_terms=np.zeros((*numeric_shape, 2)),
            exponents=np.zeros(settings.pool_size),
            mistakes=np.zeros(settings.pool_size, np.int64),
            batch=np.zeros((settings.batch_size, len(values))),
            labels=np.zeros(settings.batch_size, np.int32),
            counters=np.zeros(2, np.int64),
        )

    def state(self) -> State:
        pool, (members, filled) = self._pool, self._pool.counters
        learned = {name: getattr(pool, name)[:members] for name in _MEMBER_ARRAYS}
        if self.settings.indicators == "nominal":
            learned["indicators"] = pool.indicators
        return learned | {"rows": pool.batch[:filled], "labels": pool.labels[:filled]}

    def restore(self, saved: SavedState) -> None:
        pool, numeric = self._pool, len(self._pool.numeric)
        counts = saved.weights("class_counts", "members", "classes")
        rows = saved.rows("rows", "n", len(pool.labels) - 1)
        members, filled = pool.counters[:] = len(counts), len(rows)
        require(members <= len(pool.mistakes), "class_counts")
        pool.class_counts[:members] = counts
        pool.means[:members] = saved.floats("means", "members", "classes", numeric)
        pool.scatters[:members] = saved.floats("scatters", "members", "classes", numeric)
        pool.value_counts[:members] = saved.weights("value_counts", "members", "classes", "values")
        pool.exponents[:members] = saved.weights("exponents", "members")
        pool.mistakes[:members] = saved.integers("mistakes", "members", below=filled + 1)
        pool.batch[:filled], pool.labels[:filled] = rows, saved.labels("labels", "n")
        if self.settings.indicators == "nominal":
            pool.indicators[:] = saved.flags("indicators", numeric)
        for member in range(members):
            _derive_terms(pool, member)

    def _run(self, block: Block) -> None:
        _test_then_train(self._pool, block)


@kernel
def _test_then_train(pool: Pool, block: Block) -> None:
    rows, labels, queries, _, predictions, votes, _ = block
    counters = pool.counters
    for i in range(len(rows)):
        members, filled = counters[_MEMBERS], counters[_BATCH_ROWS]
        predictions[i] = NO_LABEL
        if members:
            best_member = int(pool.exponents[:members].argmin())
            predictions[i] = _classify(pool, best_member, queries[i])
            if len(votes) and predictions[i] != NO_LABEL:
                _vote(pool, best_member, queries[i], predictions[i], votes[i])
        if labels[i] == NO_LABEL:
            continue
        pool.labels[filled] = labels[i]
        for j in range(rows.shape[1]):
            pool.batch[filled, j] = rows[i, j]
        for member in range(members):
            wrong = _classify(pool, member, rows[i]) != labels[i]
            pool.exponents[member] += wrong
            pool.mistakes[member] += wrong
        counters[_BATCH_ROWS] = (filled + 1) % len(pool.labels)
        if filled + 1 == len(pool.labels):
            _end_batch(pool)


@allocating
def _end_batch(pool: Pool) -> None:
    members, size, mistakes = pool.counters[_MEMBERS], len(pool.labels), pool.mistakes
    chosen = 0
    for member in range(members):
        if mistakes[member] < mistakes[chosen]:
            chosen = member
    fits = members > 0 and (size - mistakes[chosen]) / size > pool.threshold
    if not fits and members < len(mistakes):
        chosen = members
        pool.counters[_MEMBERS] += 1
    _learn_batch(pool, chosen)
    fewer_indicators = _drop_indicators(pool)
    for member in range(pool.counters[_MEMBERS]):
        if member == chosen or fewer_indicators:
            _derive_terms(pool, member)
    mistakes[chosen] = 0
    for row in range(size):
        mistakes[chosen] += _classify(pool, chosen, pool.batch[row]) != pool.labels[row]
    for member in range(len(mistakes)):
        pool.exponents[member] = 2 ** (mistakes[member] / size)
        mistakes[member] = 0


@helper
def _learn_batch(pool: Pool, member: int) -> None:
    counts, starts = pool.class_counts[member], pool.value_starts
    for at, label in enumerate(pool.labels):
        row, means = pool.batch[at], pool.means[member, label]
        counts[label] += 1
        for n, j in enumerate(pool.numeric):
            diff = row[j] - means[n]
            means[n] += diff / counts[label]
            pool.scatters[member, label, n] += diff * (row[j] - means[n])
        for n, j in enumerate(pool.nominal):
            pool.value_counts[member, label, starts[n] + int(row[j])] += 1


@helper
def _drop_indicators(pool: Pool) -> bool:
    """Stop treating features as 0/1 if the batch has other values. Returns whether any changed."""
    dropped = False
    for n, j in enumerate(pool.numeric):
        for row in range(len(pool.labels) if pool.indicators[n] else 0):
            if pool.batch[row, j] != 0 and pool.batch[row, j] != 1:
                pool.indicators[n], dropped = False, True
    return dropped


@kernel
def _derive_terms(pool: Pool, member: int) -> None:
    starts = pool.value_starts
    for label, count in enumerate(pool.class_counts[member]):
        # Add-one smoothing. The prior's denominator is the same for all classes.
        constant = math.log(count + 1)
        for n in range(len(pool.numeric)):
            if pool.indicators[n]:
                ones = np.rint(pool.means[member, label, n] * count)
                terms = pool.indicator_terms[member, label, n]
                terms[0] = math.log((count - ones + 1) / (count + 2))
                terms[1] = math.log((ones + 1) / (count + 2))
                continue
            variance = pool.scatters[member, label, n] / max(count - 1, 1)
            variance = max(variance, _least_variance(pool, member, n))
            pool.precisions[member, label, n] = 0.5 / variance
            constant -= math.log(variance) / 2
        pool.constants[member, label] = constant
        for n in range(len(pool.nominal)):
            for value in range(starts[n], starts[n + 1]):
                seen = pool.value_counts[member, label, value]
                share = (seen + 1) / (count + starts[n + 1] - starts[n])
                pool.value_terms[member, label, value] = math.log(share)


@helper
def _least_variance(pool: Pool, member: int, n: int) -> float:
    if not pool.relative_floor:
        return pool.min_variance
    rows = mean = scatter = 0.0
    for label, count in enumerate(pool.class_counts[member]):
        if count:
            diff, rows = pool.means[member, label, n] - mean, rows + count
            mean += diff * (count / rows)
            scatter += pool.scatters[member, label, n] + diff * diff * (rows - count) * count / rows
    # A feature that has never varied tells the classes nothing, and must not drown the others.
    return max(pool.min_variance * scatter / rows, MIN_SPREAD**2) if scatter else LARGEST**2


@helper
def _classify(pool: Pool, member: int, row: Floats) -> int:
    """The likeliest of the classes that this member has seen."""
    best, highest = NO_LABEL, -np.inf
    for label in range(pool.constants.shape[1]):
        if pool.class_counts[member, label]:
            total = _log_probability(pool, member, label, row)
            if total > highest or best == NO_LABEL:
                best, highest = label, total
    return best


@helper
def _vote(pool: Pool, member: int, row: Floats, predicted: int, votes: Floats) -> None:
    highest = _log_probability(pool, member, predicted, row)
    for label in range(len(votes)):
        if pool.class_counts[member, label]:
            votes[label] = math.exp(_log_probability(pool, member, label, row) - highest)


@inlined
def _log_probability(pool: Pool, member: int, label: int, row: Floats) -> float:
    total = pool.constants[member, label]
    means, precisions = pool.means[member, label], pool.precisions[member, label]
    for n, j in enumerate(pool.numeric):
        if pool.indicators[n]:
            total += pool.indicator_terms[member, label, n, int(row[j] != 0)]
        else:
            diff = row[j] - means[n]
            total -= diff * diff * precisions[n]
    for n, j in enumerate(pool.nominal):
        total += pool.value_terms[member, label, pool.value_starts[n] + int(row[j])]
    return total
