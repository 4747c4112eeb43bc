"""Drawing rows and prototypes of the two-class streams in the unit square."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from driftlab.plotting.style import BLACK, BLUE, ORANGE
from driftlab.streams.generators.drifting import side_of_line

COLOURS, MARKERS = {0: BLUE, 1: ORANGE}, {0: "o", 1: "^"}


def draw_points(
    panel: Axes, points: pd.DataFrame, size: float, x: str = "x1", y: str = "x2", **options: Any
) -> None:
    """A prototype's marker grows with its `members`."""
    if len(points):
        areas = size * np.minimum(np.sqrt(points.get("members", 1)), 10)
        style = {"palette": COLOURS, "markers": MARKERS, "linewidth": 0, "legend": False} | options
        sns.scatterplot(points, x=x, y=y, hue="label", style="label", s=areas, ax=panel, **style)


def draw_square(panel: Axes, points: pd.DataFrame, degrees: float | None, size: float = 3) -> None:
    """Points in the unit square, with the true boundary if its direction is given."""
    draw_points(panel, points, size)
    if degrees is not None:
        second_point = (0.5 - np.sin(np.radians(degrees)), 0.5 + np.cos(np.radians(degrees)))
        panel.axline((0.5, 0.5), second_point, color=BLACK, linewidth=0.7, linestyle="--")
    panel.set(xlim=(0, 1), ylim=(0, 1), xticks=(0, 1), yticks=(0, 1), aspect="equal")
    panel.set_xlabel("$x_1$", labelpad=-7)
    panel.set_ylabel("$x_2$", labelpad=-7)
    panel.spines[:].set_visible(True)


def as_points(values: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=["x1", "x2"]).assign(label=labels)


def class_legend(boundary: bool = True) -> list[Line2D]:
    handles = [
        Line2D([], [], color=COLOURS[n], marker=MARKERS[n], ls="", label=f"class {name}")
        for n, name in enumerate("AB")
    ]
    line = Line2D([], [], color=BLACK, linewidth=0.7, linestyle="--", label="true boundary")
    return [*handles, line] if boundary else handles


def true_class(points: pd.DataFrame, degrees: Any) -> np.ndarray:
    """The true class of each point. `degrees` is one concept, or one concept for each point."""
    return side_of_line(points[["x1", "x2"]].to_numpy(), np.asarray(degrees))
