"""Fails unless two results folders hold the same runs, with the same predictions."""

import sys
from pathlib import Path

import numpy as np

from driftlab.evaluation.result import Result

folders = [Path(argument) for argument in sys.argv[1:]]
names, others = ({path.relative_to(f) for path in f.rglob("*.npz")} for f in folders)
if not names or names != others:
    sys.exit(f"the folders hold different runs: {len(names)} and {len(others)}")
for name in sorted(names):
    if not np.array_equal(*(Result.load(folder / name).predictions for folder in folders)):
        sys.exit(f"the predictions of {name} differ")
print(f"All {len(names)} runs have the same predictions.")
