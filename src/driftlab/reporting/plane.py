"""Drawing rows and prototypes of the two-class streams in the unit square."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from driftlab.arrays import Columns, Floats, Labels
from driftlab.reporting.style import BLACK, BLUE, ORANGE
from driftlab.streams.generators.drifting import side_of_line

CLASSES = (("class A", BLUE, "o"), ("class B", ORANGE, "^"))


def draw_points(panel: Axes, points: Floats, labels: Labels, size: Any = 3, **options: Any) -> None:
    sizes = np.broadcast_to(size, len(labels))
    for label, (_, colour, marker) in enumerate(CLASSES):
        own = labels == label
        x, y = points[own].T
        panel.scatter(x, y, sizes[own], color=colour, marker=marker, linewidths=0, **options)


def draw_square(
    panel: Axes, points: Floats, labels: Labels, degrees: float | None, size: Any = 3
) -> None:
    """Points in the unit square, with the true boundary if its direction is given."""
    draw_points(panel, points, labels, size)
    if degrees is not None:
        along = (0.5 - np.sin(np.radians(degrees)), 0.5 + np.cos(np.radians(degrees)))
        panel.axline((0.5, 0.5), along, color=BLACK, linewidth=0.7, linestyle="--")
    panel.set(xlim=(0, 1), ylim=(0, 1), xticks=(0, 1), yticks=(0, 1), aspect="equal")
    panel.set_xlabel("$x_1$", labelpad=-7)
    panel.set_ylabel("$x_2$", labelpad=-7)
    panel.spines[:].set_visible(True)


def area(members: np.ndarray, least: float = 3) -> Floats:
    """A marker's area for a prototype that stands for so many rows."""
    return least * np.minimum(np.sqrt(members), 10)


def class_legend(boundary: bool = True) -> list[Line2D]:
    handles = [Line2D([], [], color=c, marker=m, ls="", label=name) for name, c, m in CLASSES]
    line = Line2D([], [], color=BLACK, linewidth=0.7, linestyle="--", label="true boundary")
    return [*handles, line] if boundary else handles


def at_row(table: Columns, row: int) -> Columns:
    """The part of a run's table that was recorded after so many rows."""
    return {name: column[table["row"] == row] for name, column in table.items()}


def on_right_side(prototypes: Columns, degrees: float) -> np.ndarray:
    """Which prototypes have the label that the concept gives their position."""
    return side_of_line(prototypes["values"], degrees) == prototypes["label"]
