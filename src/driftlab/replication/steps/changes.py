"""The differences that `verify` finds between a snapshot and new results."""

from dataclasses import dataclass, field

_MAX_LISTED_FAULTS = 20  # for each subject


@dataclass
class Changes:
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # worth reporting, but not failures

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(self.faults + other.faults, self.notes + other.notes)

    def with_prefix(self, subject: str) -> "Changes":
        """Return a copy with `subject` before each line. A long list of faults is cut short."""
        rest = len(self.faults) - _MAX_LISTED_FAULTS
        faults = self.faults[:_MAX_LISTED_FAULTS] + [f"and {rest:,} more"] * (rest > 0)
        return Changes(*([f"{subject}: {line}" for line in part] for part in (faults, self.notes)))
