"""Where a job finds its streams and puts its runs."""

from dataclasses import dataclass
from pathlib import Path

MISSING_NOTE = "missing.txt"  # in the folder of a stream that could not be had


@dataclass(frozen=True)
class RunLayout:
    root: Path

    @property
    def request(self) -> Path:
        """What a study asks of Snakemake and of its jobs."""
        return self.root / "request.json"

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"

    def stream(self, stream: str) -> Path:
        return self.root / "streams" / stream

    def run(self, stream: str, method: str) -> Path:
        return self.root / "runs" / stream / f"{method}.npz"
