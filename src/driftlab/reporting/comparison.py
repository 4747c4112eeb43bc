"""The tables, figures and page of `driftlab compare`."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from driftlab import atomic
from driftlab.evaluation.comparison import BLOCKS, REFERENCE, Entry, Ranking
from driftlab.evaluation.metrics import METRICS
from driftlab.evaluation.scorecard import FURTHER_METRICS
from driftlab.evaluation.trial import Conditions
from driftlab.reporting import style
from driftlab.reporting.escaping import for_figure
from driftlab.reporting.page import html_page
from driftlab.reporting.tables import Table

_TABLE = ("table.csv", "table.md", "table.tex")
_CURVES = ("curves.png", "curves.pdf")
_RANK_TABLE = ("ranks.csv", "ranks.md", "ranks.tex")
_DIAGRAM = ("ranks.png", "ranks.pdf")
FILES = (*_TABLE, *_CURVES, *_RANK_TABLE, *_DIAGRAM, "index.html")

ByStream = dict[str, dict[str, Entry]]


def write_comparison(entries: list[Entry], out: Path, conditions: Conditions) -> str:
    """Write FILES, the ranks only if there are several streams. Returns a summary as text."""
    streams: ByStream = {}
    for entry in entries:
        streams.setdefault(entry.stream, {})[entry.method] = entry
    methods = list(streams[entries[0].stream])
    table = _table(streams, conditions)
    table.save([out / name for name in _TABLE])
    style.save_figure(_curves(streams, methods), [out / name for name in _CURVES])
    page = ["# Comparison of stream learners", table.markdown(), "## Along the streams"]
    page.append("![Accuracy along each stream, with drift alarms](curves.png)")

    if len(streams) > 1 and len(methods) > 1:
        accuracies = [[entry.scores["accuracy"] for entry in s.values()] for s in streams.values()]
        ranking = Ranking.of(np.array(accuracies))
        ranks = _rank_table(ranking, methods, len(streams))
        ranks.save([out / name for name in _RANK_TABLE])
        style.save_figure(_diagram(ranking, methods), [out / name for name in _DIAGRAM])
        page += ["## Across the streams", ranks.markdown(), "![Critical differences](ranks.png)"]
    elif (out / "index.html").is_file():  # an earlier comparison's ranks would pass for this one's
        for name in (*_RANK_TABLE, *_DIAGRAM):
            (out / name).unlink(missing_ok=True)
    atomic.write_text(out / "index.html", html_page("driftlab compare", "\n\n".join(page), out))

    shown = table.frame[["stream", "learner", "accuracy", "kappa_t", "seconds"]]
    return (
        f"{shown.to_string(index=False, float_format='{:.4f}'.format)}\n\nOpen {out / 'index.html'}"
    )


def _table(streams: ByStream, conditions: Conditions) -> Table:
    rows = []
    for stream, entries in streams.items():
        best = max(entries.values(), key=lambda entry: entry.scores["accuracy"])
        for method, entry in entries.items():
            row: dict[str, Any] = {"stream": stream, "learner": method}
            row |= {name: entry.scores[name] for name in ("scored", *METRICS, "seconds")}
            for name, other in (("against_no_change", entries[REFERENCE]), ("against_best", best)):
                row[name], row[f"{name}_margin"] = (
                    (None, None) if other is entry else entry.against(other)
                )
            rows.append(row | {name: entry.scores[name] for name in FURTHER_METRICS})
    columns = {
        "learner": ("Learner", ""),
        "accuracy": ("Accuracy", ".4f"),
        "against_no_change": ("Against no-change", "+.4f"),
        "against_no_change_margin": ("±", ".4f"),
        "against_best": ("Against the best", "+.4f"),
        "against_best_margin": ("±", ".4f"),
        "precision": ("Precision", ".4f"),
        "recall": ("Recall", ".4f"),
        "f1": ("F1", ".4f"),
        "kappa": ("Kappa", ".3f"),
        "kappa_t": ("Kappa-temporal", ".3f"),
        "kappa_m": ("Kappa-M", ".3f"),
        "balanced_accuracy": ("Balanced accuracy", ".4f"),
        "seconds": ("Seconds", ",.2f"),
    }
    rate = conditions.label_rate
    caption = (
        f"Test, then train, scored from row {conditions.warmup + 1:,} with labels "
        f"{conditions.delay:,} rows late{f' and {100 * rate:g}% of them learned' * (rate < 1)}. "
        f"no-change predicts the previous label. Margins are those of 95% intervals from up to "
        f"{BLOCKS} consecutive blocks of rows, paired between the two learners."
    )
    return Table(pd.DataFrame(rows), columns, caption, ("stream",))


def _rank_table(ranking: Ranking, methods: list[str], streams: int) -> Table:
    frame = pd.DataFrame({"learner": methods, "mean_rank": ranking.mean_ranks})
    frame = frame.sort_values("mean_rank", kind="stable").assign(
        friedman_p=ranking.p_value, critical_difference=ranking.critical_difference
    )
    test = (
        "is undefined here" if math.isnan(ranking.p_value) else f"gives p = {ranking.p_value:.3g}"
    )
    caption = (
        f"Mean ranks by accuracy over {streams} streams. Friedman's test {test}. By Nemenyi's "
        f"test, ranks differ at the 0.05 level if they are {ranking.critical_difference:.2f} "
        "apart."
    )
    return Table(frame, {"learner": ("Learner", ""), "mean_rank": ("Mean rank", ".2f")}, caption)


def _looks(methods: list[str]) -> dict[str, dict[str, Any]]:
    """A method's colour in this project, or else one that no other method here has."""
    known = {m: style.line_style(style.COMMAND_METHODS.get(m, m)) for m in methods}
    own = {
        m: look for m, look in known.items() if style.has_colour(style.COMMAND_METHODS.get(m, m))
    }
    taken = {look["color"] for look in own.values()}
    free = [colour for colour in style.PALETTE if colour not in taken] or style.PALETTE
    spare = cycle({"color": c, "linestyle": dashes} for dashes in ("-", "--", ":") for c in free)
    return {method: own.get(method) or next(spare) for method in methods}


def _curves(streams: ByStream, methods: list[str]) -> Figure:
    figure = style.new_figure(2.3 * len(streams) + 0.3 + 0.09 * len(methods))
    looks, panels = _looks(methods), figure.subplots(len(streams), squeeze=False)[:, 0]
    for panel, (stream, entries) in zip(panels, streams.items(), strict=True):
        alarmed = [method for method, entry in entries.items() if len(entry.alarms)]
        for method, entry in entries.items():
            panel.plot(entry.block_ends, entry.block_accuracies, marker=".", **looks[method])
        for lane, method in enumerate(alarmed):
            rows = entries[method].alarms
            heights, lanes = np.full(len(rows), 0.03 + 0.05 * lane), panel.get_xaxis_transform()
            panel.plot(
                rows, heights, "|", color=looks[method]["color"], markersize=6, transform=lanes
            )
        low, high = panel.get_ylim()
        panel.set_ylim(low - (high - low) * 0.06 * len(alarmed), high)
        panel.set(title=for_figure(stream), xlabel="Row", ylabel="Accuracy in each block")
        panel.ticklabel_format(style="plain", useOffset=False)
        panel.grid()
    handles = [Line2D([], [], **look) for look in looks.values()]
    handles.append(Line2D([], [], color=style.BLACK, marker="|", markersize=6, linestyle=""))
    labels = [*map(for_figure, methods), "a drift alarm, in its learner's colour"]
    figure.legend(handles, labels, loc="outside lower center", ncols=2)
    return figure


def _diagram(ranking: Ranking, methods: list[str]) -> Figure:
    """Demsar's diagram, with one line for each method so that long names fit."""
    order = np.argsort(ranking.mean_ranks, kind="stable")
    ranks, critical = ranking.mean_ranks[order], ranking.critical_difference
    reaches = np.searchsorted(ranks, ranks + critical) - 1
    groups = [(a, b) for a, b in enumerate(reaches) if b > a and (a == 0 or b > reaches[a - 1])]
    figure = style.new_figure(1.2 + 0.22 * (len(methods) + len(groups)))
    panel, looks = figure.subplots(), _looks(methods)
    for line, at in enumerate(order):
        colour = looks[methods[at]]["color"]
        panel.plot(
            [ranks[line]] * 2, [line, len(methods) + len(groups)], color=colour, linewidth=0.7
        )
        panel.plot(ranks[line], line, "o", color=colour, markersize=5)
    for line, (first, last) in enumerate(groups, len(methods)):
        panel.plot(
            [ranks[first] - 0.03, ranks[last] + 0.03], [line] * 2, color=style.BLACK, linewidth=3
        )
    panel.set_yticks(range(len(methods)), [for_figure(methods[at]) for at in order])
    panel.set(xticks=range(1, len(methods) + 1), xlim=(0.8, len(methods) + 0.2))
    panel.set(ylim=(len(methods) + len(groups), -0.7), xlabel="Mean rank (1 is the most accurate)")
    panel.set_title(
        f"Bars join ranks that are less than the critical difference, {critical:.2f}, apart"
    )
    panel.grid(axis="y")
    return figure
