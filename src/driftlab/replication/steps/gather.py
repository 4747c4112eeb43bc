"""driftlab step gather"""

from pathlib import Path

from driftlab._utils import atomic
from driftlab._utils.options import Location


def main(tables: list[Path], out: Location) -> None:
    """Join tables of metrics. A run that several of them share is listed once."""
    lines = (line for table in tables for line in table.read_text(encoding="utf-8").splitlines())
    # Two batches may hold the same run. Only its times then differ, and the first is kept.
    by_key: dict[str, str] = {}
    for line in lines:
        by_key.setdefault(line.rpartition(",")[0], line)
    atomic.write_text(out, "\n".join(by_key.values()) + "\n")
