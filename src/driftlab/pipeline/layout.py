"""Where each result lies."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

MISSING_NOTE = "missing.txt"  # all that the folder of an unavailable stream holds
REPORT_FILES = ("claims.csv", "REPORT.md", "report.html")

Order = dict[str, Any]  # see orders.py


@dataclass(frozen=True)
class Layout:
    root: Path

    def order(self, name: str) -> Path:
        return self.root / "orders" / f"{name}.json"

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"

    def stream(self, stream: str) -> Path:
        return self.root / "streams" / stream

    def missing_note(self, stream: str) -> Path:
        return self.stream(stream) / MISSING_NOTE

    def batch(self, batch: str) -> Path:
        return self.root / "batches" / batch

    def run(self, stream: str, method: str, batch: str | None = None) -> Path:
        if batch:
            return self.batch(batch) / f"{stream}.{method}.npz"
        return self.root / "runs" / stream / f"{method}.npz"

    def metrics(self, group: str) -> Path:
        return self.root / "metrics" / f"{group}.csv"

    def notebook(self, target: str) -> Path:
        return self.root / "notebooks" / f"{target}.ipynb"

    def report(self) -> list[Path]:
        return [self.root / name for name in REPORT_FILES]

    def figures(self, target: str) -> list[Path]:
        return [self.root / "figures" / f"{target}.{suffix}" for suffix in ("png", "pdf")]

    def tables(self, target: str) -> list[Path]:
        return [self.root / "tables" / f"{target}.{suffix}" for suffix in ("csv", "md", "tex")]
