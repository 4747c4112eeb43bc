"""What the notebooks of the cellular-automata paper share."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from driftlab.evaluation.result import Result
from driftlab.evaluation.statistics import margin_of
from driftlab.plotting.style import seaborn_style
from driftlab.replication.experiments.readings import SCENE_MEMORY
from driftlab.replication.reporting.plane import as_points, true_class
from driftlab.streams.generators.noisy import TURN, one_change
from driftlab.streams.sources.catalogue import title_of

STRATEGIES = {
    "windowing": "Windowing",
    "ensemble": "Ensemble",
    "ca": "Automaton",
    "sphere": "Automaton, von Neumann",
    "noise-rule": "Noise rule alone",
    "change-rule": "Change rule alone",
    "no-rules": "Rules off",
    "short": "Rules off, window's memory",
    "plain": "Plain window",
    "once": "Fitted once",
}
BASES = {"dt": "C4.5", "svm": "SVM", "anfis": "ANFIS"}

# Fig. 1's regions, by a point's class before and after the change; 1 is the paper's "positive".
REGIONS = {(1, 1): "R1", (0, 1): "R2", (0, 0): "R3", (1, 0): "R4"}
VALID = ("R1", "R3")

_MARKERS = {"windowing": "s", "ensemble": "^", "ca": "o", "plain": "X", "hat": "v"}
_MARKERS |= {"sphere": "P", "no-rules": "."}


def family_title(case: Any) -> str:
    if case.family == "hyperplane":
        return "Hyperplane"
    return f"{title_of(case.source)} chain, state {case.family}"


def scene_rows(run: Result, case: Any) -> pd.DataFrame:
    """Fig. 1's rows, with their `region`, and whether each is `old` and `used` in the latest fit.

    The old rows are those that a window held at the change.
    """
    stream = one_change(len(run.labels), case.seed, turns=case.k > 0)
    rows, change = as_points(stream.features, stream.labels), len(stream) // 2
    classes = zip(*(true_class(rows, degrees) for degrees in TURN), strict=True)
    return rows.assign(
        region=[REGIONS[pair] for pair in classes],
        new=rows.index >= change,
        old=(rows.index >= change - SCENE_MEMORY) & (rows.index < change),
        used=rows.index.isin(run.tables["training"]["used_row"]),
    )


def draw_against_noise(panel: Axes, runs: pd.DataFrame, y: str, by: str, **options: Any) -> None:
    """A line for each value of the column `by`: the mean over seeds, with its 95% interval."""
    methods = runs[by].unique()
    sns.lineplot(
        runs.assign(noise=100 * runs.noise),
        x="noise",
        y=y,
        hue=by,
        style=by,
        markers={method: _MARKERS.get(method, "D") for method in methods},
        markeredgewidth=0,
        errorbar=lambda values: values.mean() + np.array([-1, 1]) * margin_of(values),
        err_kws={"linewidth": 0},
        ax=panel,
        **seaborn_style(methods),
        **options,
    )
    panel.legend().remove()
    panel.set(xlabel="Noise (%)")
    panel.grid(True)
