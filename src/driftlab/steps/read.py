"""driftlab step read"""

from driftlab.steps.options import Location, Text
from driftlab.steps.origin import preparing
from driftlab.streams.readers.files import read_file


def main(file: Location, out: Location, code: Text, target: str | None = None) -> None:
    """Store a user's file as arrays."""
    with preparing(out, code=code) as draft:
        read_file(file, draft, target or None)
