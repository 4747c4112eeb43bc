"""A learner's prototypes and concepts as DataFrames."""

import numpy as np
import pandas as pd

from driftlab._utils.arrays import Columns
from driftlab.model.model import Trained


def summary_frame(trained: Trained, summary: Columns) -> pd.DataFrame:
    """The features in their own units, and then the label and the learner's notes."""
    features = trained.learner.schema.features
    names = trained.layout.names or range(len(features))
    frame = pd.DataFrame(summary["values"])
    for at, feature in enumerate(features):
        if feature.values and trained.reads_tables:
            # A prototype that sums up several rows may lie between two values.
            nearest = frame[at].round().clip(0, len(feature.values) - 1).astype(int)
            frame[at] = np.array(feature.values, object)[nearest]
    frame.columns = pd.Index(names)
    notes = {name: column for name, column in summary.items() if name not in ("values", "label")}
    for name, column in {"label": trained.labels[summary["label"]], **notes}.items():
        while name in frame.columns:
            name += "_"
        frame[name] = column
    return frame
