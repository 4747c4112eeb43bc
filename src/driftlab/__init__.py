"""A replication of two papers on classifying data streams under concept drift.

The names below are the public Python interface. The modules of this package are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from driftlab.api import Evaluation as Evaluation
    from driftlab.api import evaluate as evaluate
    from driftlab.comparison.api import compare as compare
    from driftlab.comparison.comparison import Comparison as Comparison
    from driftlab.compat.clustering import SyncClustering as SyncClustering
    from driftlab.compat.river import RiverClassifier as RiverClassifier
    from driftlab.compat.scikit import ScikitClassifier as ScikitClassifier
    from driftlab.detectors.detector import Detector as Detector
    from driftlab.shifts import drift as drift

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "evaluate": "driftlab.api",
    "Evaluation": "driftlab.api",
    "compare": "driftlab.comparison.api",
    "Comparison": "driftlab.comparison.comparison",
    "Detector": "driftlab.detectors.detector",
    "drift": "driftlab.shifts",
    "SyncClustering": "driftlab.compat.clustering",
    "ScikitClassifier": "driftlab.compat.scikit",
    "RiverClassifier": "driftlab.compat.river",
}
__all__ = [name for name in _HOMES if name != "RiverClassifier"]  # River is optional


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'driftlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
