"""The heat map of `driftlab drift`."""

from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from driftlab.plotting import style
from driftlab.plotting.escaping import escape_mathtext

_MAX_COLUMNS, _TICKS = 30, 5
_LEAST_SCALE = 0.5  # so that noise is not stretched into dark colours


def draw_shifts(table: pd.DataFrame, new_figure: Callable[[float], Figure]) -> Figure:
    """`table` is ranked, so the columns that stand out come on top."""
    names, periods = table["column"].unique(), pd.Index(table["period"].unique()).sort_values()
    columns, is_overall = names[:_MAX_COLUMNS], table["class"].isna()
    figure = new_figure(1.7 + 0.17 * len(columns))
    panels, top = figure.subplots(1, 2, sharey=True), max(table["shift"].max(), _LEAST_SCALE)
    parts = {"All rows": table[is_overall], "The class that shifts most": table[~is_overall]}
    for panel, (title, part) in zip(panels, parts.items(), strict=True):
        cells = part.groupby(["column", "period"])[["shift", "stands_out"]].first()
        cells = cells.reindex(pd.MultiIndex.from_product([columns, periods]))
        shifts, stands_out = cells.to_numpy(float).T.reshape(2, len(columns), -1)
        image = panel.imshow(
            shifts, "YlOrRd", aspect="auto", interpolation="nearest", vmin=0, vmax=top
        )
        size = min(3, 120 / len(periods))
        panel.plot(*np.nonzero(stands_out == 1)[::-1], "o", color=style.BLACK, ms=size, mew=0)
        ticks = np.arange(0, len(periods), -(-len(periods) // _TICKS))
        labels = periods[ticks]
        labels = labels.map("{:,.12g}".format) if labels.dtype.kind != "M" else labels.astype(str)
        panel.set_xticks(ticks, labels, rotation=30, ha="right", rotation_mode="anchor")
        panel.set_title(title)
    shown = [escape_mathtext(name if len(name) < 32 else f"{name[:30]}…") for name in columns]
    panels[0].set_yticks(range(len(columns)), shown)
    figure.colorbar(image, ax=panels, label="Shift", aspect=30)
    lines = ["The start of each period that has enough rows"]
    lines.append("A dot marks a shift that stands out, and white means no comparison.")
    if len(names) > len(columns):
        lines.append(f"The {len(columns)} of {len(names):,} columns that shift most are shown.")
    figure.supxlabel("\n".join(lines))
    return figure


def save_shifts(table: pd.DataFrame, path: Path) -> None:
    with mpl.rc_context():
        style.save_figure(draw_shifts(table, style.new_figure), [path])
