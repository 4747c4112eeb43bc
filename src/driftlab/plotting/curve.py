"""The plot of one evaluation, in the user's own Matplotlib style."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter

from driftlab.plotting.escaping import escape_mathtext
from driftlab.plotting.style import GREY

_REFERENCE = "the previous label"


def draw_curve(axes: Axes | None, learner: str, curve: pd.DataFrame, alarms: list[Any]) -> Axes:
    if axes is None:
        axes = plt.figure(figsize=(8, 3.2), layout="constrained").subplots()
    along = "time" if "time" in curve else "row"
    if _REFERENCE not in axes.get_legend_handles_labels()[1]:
        axes.plot(curve[along], curve["no_change_accuracy"], ":", color=GREY, label=_REFERENCE)
    name, marker = escape_mathtext(learner), "o" if len(curve) < 10 else ""
    (line,) = axes.plot(curve[along], curve["accuracy"], marker=marker, label=name)
    if alarms:
        lane = sum(each.get_marker() == "|" for each in axes.lines)
        heights, lanes = [0.04 + 0.06 * lane] * len(alarms), axes.get_xaxis_transform()
        label = f"alarms of {name}"
        axes.plot(alarms, heights, "|", ms=9, color=line.get_color(), transform=lanes, label=label)
        axes.set_ymargin(0.14 + 0.09 * lane)  # room for the lanes
    axes.set(xlabel=along.title(), ylabel="Accuracy in each window")
    if curve[along].dtype.kind == "M":
        axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
    else:
        axes.ticklabel_format(style="plain", useOffset=False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return axes
