"""What `verify` finds."""

from dataclasses import dataclass, field

_MOST_LISTED = 20  # faults of one kind


@dataclass
class Changes:
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # a reader should know, but nothing is wrong

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(self.faults + other.faults, self.notes + other.notes)

    def of(self, subject: str) -> "Changes":
        """With the subject before each line, and a long list cut short."""
        rest = len(self.faults) - _MOST_LISTED
        faults = self.faults[:_MOST_LISTED] + [f"and {rest:,} more"] * (rest > 0)
        return Changes(*([f"{subject}: {line}" for line in part] for part in (faults, self.notes)))
