"""Time and peak memory of `driftlab evaluate` on a synthetic file, and on one ten times as long.

Usage: .venv/bin/python benchmarks/large_files.py
"""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SIZES = (500_000, 5_000_000)


def write(path: Path, rows: int) -> None:
    import pandas as pd

    from driftlab.streams.generators import mixed

    stream = mixed(rows, seed=1, numeric=5, nominal=0)
    frame = pd.DataFrame(stream.features).add_prefix("x").assign(label=stream.labels)
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    else:
        frame.to_parquet(path)


def measure(path: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "driftlab", "evaluate", str(path), "--learner", "naive-bayes"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for suffix in (".csv", ".parquet"):
            for rows in (1000, *SIZES):  # the first shows the cost of starting
                path = Path(scratch, f"rows{suffix}")
                # In another process, because a child inherits its parent's peak.
                writer = multiprocessing.Process(target=write, args=(path, rows))
                writer.start()
                writer.join()
                seconds, megabytes = min(measure(path) for _ in range(2 if rows == 1000 else 1))
                print(
                    f"{suffix:9}{rows:>10,} rows {seconds:6.1f} s {megabytes:5.0f} MB", flush=True
                )
