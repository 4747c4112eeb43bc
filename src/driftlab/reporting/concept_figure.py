"""The layout that SyncStream's Figs. 5 and 6 share."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from driftlab.arrays import Floats
from driftlab.evaluation.runs import Run
from driftlab.reporting.plane import CLASSES, area, at_row, class_legend, draw_square, on_right_side
from driftlab.reporting.style import GREY, letter, new_figure
from driftlab.reporting.tables import Table
from driftlab.streams.stream import Stream

TIME_UNIT = 1000  # rows


def held_concepts(run: Run) -> list[int]:
    """The rows at which the concepts were stored that the P-Tree holds at the end."""
    return list(at_row(run.tables["held_concepts"], len(run.labels))["stored_at"])


def agreement_table(run: Run, degrees: Floats, moments: list[int]) -> Table:
    """How well the prototypes and the held concepts agree with the true concept."""
    parts = [("prototypes", row, at_row(run.tables["prototypes"], row), row) for row in moments]
    for row in held_concepts(run):
        concept = at_row(run.tables["concepts"], row)
        # An alarm is meant to store the concept of the earlier of its two chunks.
        earlier = ("concept on an alarm", row, concept, row - 2 * run.parameters["chunk_size"] + 1)
        parts.append(earlier if concept["alarm"][0] else ("periodic concept", row, concept, row))
    frame = pd.DataFrame(
        {
            "part": part,
            "row": row,
            "size": len(held["label"]),
            "right": on_right_side(held, degrees[judged_at - 1]).mean(),
        }
        for part, row, held, judged_at in parts
    )
    columns = {
        "part": ("Part of the P-Tree", ""),
        "row": ("After row", ",d"),
        "size": ("Prototypes", "d"),
        "right": ("On the right side", ".1%"),
    }
    caption = "Agreement with the concept of the time, or for an alarm with the one before it."
    return Table(frame, columns, caption)


def concept_figure(stream: Stream, degrees: Floats, run: Run, moments: list[int]) -> Figure:
    """Data, class means, prototypes and stored concepts. `degrees` is each row's true concept."""
    stored = held_concepts(run)
    columns = 5 if len(stored) > 8 else 4
    lines = -(-len(stored) // columns)
    heights = [1.85, 1.5, 1.85, 0.25 + lines * 7.4 / columns]
    figure = new_figure(sum(heights) + 0.25)
    top, middle, lower, bottom = figure.subfigures(4, height_ratios=heights, squeeze=False).flat
    data, means, levels = top.subplots(1, 4), middle.subplots(1, 2), lower.subplots(1, 4)

    for moment, data_panel, level_panel in zip(moments, data, levels, strict=True):
        unit, when = slice(max(moment - TIME_UNIT, 0), moment), f"T = {moment / TIME_UNIT:g}"
        draw_square(data_panel, stream.features[unit], stream.labels[unit], degrees[moment - 1])
        data_panel.set_title(f"Data, {when}")
        held = at_row(run.tables["prototypes"], moment)
        size = area(held["members"])
        draw_square(level_panel, held["values"], held["label"], degrees[moment - 1], size)
        level_panel.set_title(f"Prototypes, {when}")
    _draw_means(means, stream, moments)
    letter([*data, means[0], *levels])

    bottom.suptitle("(j) The concept level at the end of the stream", x=0.035, ha="left", size=8)
    for place, row in enumerate(stored, 1):
        panel, concept = (
            bottom.add_subplot(lines, columns, place),
            at_row(run.tables["concepts"], row),
        )
        size = area(concept["members"], 6)
        draw_square(panel, concept["values"], concept["label"], degrees[row - 1], size)
        panel.set_title(
            f"T = {row / TIME_UNIT:g}, {'alarm' if concept['alarm'][0] else 'periodic'}"
        )
    title = "Larger markers stand for more rows."
    figure.legend(handles=class_legend(), loc="outside lower center", ncols=3, title=title)
    return figure


def _draw_means(panels: np.ndarray, stream: Stream, moments: list[int]) -> None:
    units = np.arange(len(stream)) // TIME_UNIT
    for j, panel in enumerate(panels):
        for label, (_, colour, _) in enumerate(CLASSES):
            own = stream.labels == label
            means = np.bincount(units[own], stream.features[own, j]) / np.bincount(units[own])
            panel.plot(np.arange(len(means)) + 1, means, color=colour, linewidth=0.8)
        for moment in moments:
            panel.axvline(moment / TIME_UNIT, color=GREY, linewidth=0.6)
        panel.set(xlabel="Time T (thousands of rows)", ylabel=f"Mean of $x_{j + 1}$")
        panel.set_xlim(0, len(stream) / TIME_UNIT)
    panels[0].set_title("Class means; grey lines mark the four moments")
