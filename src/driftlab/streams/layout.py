"""Where a table had its columns, so that the next one can be matched to it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from driftlab._utils.arrays import Floats
from driftlab.streams.schema import Schema

# The columns that are neither a feature nor the label.
ROLES = {"time": "holds the times", "label_time": "holds the labels' times", "id": "holds the ids"}


@dataclass(frozen=True)
class ColumnLayout:
    names: tuple[str, ...] | None  # of the features; None without a header
    target: str | None
    positions: tuple[int, ...]  # of the features
    label_position: int
    width: int
    # The reading options that also apply to later tables.
    missing: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)  # the column for each of `ROLES` in use
    # What the times have shown so far. See `dates.TimeReader`.
    time_kind: str = ""
    day_first: bool | None = None
    # Indices of the features that have had nothing but gaps. The learner has had 0 for them.
    undecided: tuple[int, ...] = ()  # these get their kind from their first value
    unused: tuple[int, ...] = ()  # these have waited too long for it, and stay 0
    # True for a learner saved in formats 1 to 3. See `gaps.set_gap_rules`.
    old_rules: bool = False

    @classmethod
    def plain(
        cls, features: int, names: tuple[str, ...] | None = None, target: str | None = None
    ) -> Self:
        """The features in order, and then the label."""
        return cls(names, target, tuple(range(features)), features, features + 1)

    def with_roles_of(self, later: Self) -> Self:
        return replace(
            self, roles=later.roles, time_kind=later.time_kind, day_first=later.day_first
        )

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        tuples: dict[str, Any] = {k: tuple(v) for k, v in fields.items() if isinstance(v, list)}
        return cls(**fields | tuples)


@dataclass(frozen=True)
class FittedSchema:
    """How a model's earlier rows were encoded, so that the next table is encoded alike."""

    schema: Schema
    labels: tuple[Any, ...]  # the classes as the user's program has them
    layout: ColumnLayout
    latest: Floats  # the last row, which fills the first gaps
