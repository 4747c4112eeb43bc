"""What the notebooks of the cellular-automata paper share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from driftlab.evaluation.statistics import mean_and_margin
from driftlab.reporting.style import line_style
from driftlab.reporting.tables import NOT_RUN
from driftlab.streams.sources.catalogue import title_of

STRATEGIES = {"windowing": "Windowing", "ensemble": "Ensemble", "ca": "Automaton"}
RIVALS = ("windowing", "ensemble")
BASES = {"dt": "C4.5", "svm": "SVM", "anfis": "ANFIS"}

_MARKERS = {"windowing": "s", "ensemble": "^", "ca": "o", "hat": "v"}


def family_titles(settings: dict[str, Any]) -> dict[str, str]:
    title = title_of(settings["chain_source"])
    chains = {state: f"{title} chain, state {state}" for state in ("visible", "hidden")}
    return {"hyperplane": "Hyperplane", **chains}


def estimate(name: str, values: pd.Series) -> dict[str, Any]:
    """A mean over seeds and the margin of its 95% interval, as two cells of a table's row."""
    known = values.dropna()
    mean, margin = mean_and_margin(known) if len(known) else (NOT_RUN, np.nan)
    return {name: mean, f"{name}_margin": margin}


def tally(frame: pd.DataFrame, name: str, words: Sequence[str] = ("higher", "lower")) -> str:
    """In how many rows a paired difference is clearly above zero, and clearly below."""
    differences = pd.to_numeric(frame[name], errors="coerce").dropna()
    margins = frame[f"{name}_margin"][differences.index]
    above, below = (differences > margins).sum(), (differences < -margins).sum()
    return (
        f"clearly {words[0]} in {above} of {len(differences)}, clearly {words[1]} in {below} "
        f"(mean difference {differences.mean():+.3g})"
    )


def draw_against_noise(
    panel: Axes, part: pd.DataFrame, name: str, method: str, **options: Any
) -> None:
    style: dict[str, Any] = line_style(method) | {"marker": _MARKERS.get(method, "D")} | options
    margins = np.nan_to_num(part[f"{name}_margin"])
    panel.errorbar(100 * part.noise, part[name].astype(float), margins, elinewidth=0.6, **style)
    panel.grid(True)
