"""The figures of a comparison."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from driftlab._utils.arrays import Ints
from driftlab._utils.errors import UserError
from driftlab.comparison.comparison import Comparison
from driftlab.comparison.methods import Method, seconds_in
from driftlab.comparison.report.tables import METRIC_COLUMNS, SHARES, metric_terms
from driftlab.evaluation.ranking import Ranking
from driftlab.plotting import style
from driftlab.plotting.escaping import escape_mathtext

NewFigure = Callable[[float], Figure]  # from a height
Looks = dict[str, dict[str, Any]]

_CHANGE: dict[str, Any] = {"color": style.GREY, "linestyle": "--", "linewidth": 0.8}
_PRIOR: dict[str, Any] = {"linestyle": (0, (1, 3)), "linewidth": 1}
_LEGEND_CHARACTERS = 125  # that fit across the page


def curves(comparison: Comparison, new_figure: NewFigure) -> Figure:
    looks, seeds = looks_of(comparison.methods), comparison.study.seeds
    silent = {method for (_, method), alarms in comparison.alarms.items() if alarms is None}
    legend = [(m + " (alarms not reported)" * (m in silent), look) for m, look in looks.items()]
    if any(alarms is not None and len(alarms) for alarms in comparison.alarms.values()):
        mark = {"color": style.BLACK, "marker": "|", "markersize": 6, "linestyle": ""}
        legend.append((f"a learner's alarm{' (first seed)' * (seeds > 1)}", mark))
    if any(comparison.changes.values()):
        legend.append(("a true change", _CHANGE))
    figure, panels = _grid(new_figure, comparison.streams, legend)
    for panel, stream in zip(panels, comparison.streams, strict=True):
        _draw_stream(panel, comparison, stream, looks)
    along = {"row" if times is None else "time" for times in comparison.times.values()}
    figure.supxlabel(", or ".join(sorted(along)).capitalize())
    figure.supylabel(f"{'Mean accuracy' if seeds > 1 else 'Accuracy'} in each block")
    return figure


def sweeps(comparison: Comparison, new_figure: NewFigure) -> Figure:
    """A panel for each sweep. Of several parameters, the one with the most values runs across."""
    groups: dict[tuple[str, str], list[Method]] = defaultdict(list)
    swept = [method for method in comparison.study.methods if method.swept]
    if not swept:
        raise UserError("no parameter was swept")
    for method in swept:
        kin = [m for m in swept if (m.family, [*m.swept]) == (method.family, [*method.swept])]
        across = max(method.swept, key=lambda key: len({m.swept[key] for m in kin}))
        fixed = [f"{key}={value}" for key, value in method.swept.items() if key != across]
        groups[", ".join([method.family, *fixed]), across].append(method)
    looks = looks_of(comparison.streams)
    legend, prior = list(looks.items()), comparison.prior_log_loss
    legend += [] if prior is None else [(SHARES, _PRIOR | {"color": style.GREY})]
    figure, panels = _grid(new_figure, [title for title, _ in groups], legend)
    for panel, ((_, across), methods) in zip(panels, groups.items(), strict=True):
        lengths = {method.title: seconds_in(method.swept[across]) for method in methods}
        if any(lengths.values()):  # `never` and numbers of rows come after the durations
            methods.sort(key=lambda method: lengths[method.title] or math.inf)
        titles, places = [method.title for method in methods], np.arange(len(methods))
        values = [method.swept[across] for method in methods]
        are_names = all(value[:1].isalpha() for value in values)  # so nothing lies between them
        for n, (stream, look) in enumerate(looks.items()):
            means, spreads = (
                comparison.table.loc[stream, titles],
                comparison.spread.loc[stream, titles],
            )
            beside = 0.5 * ((n + 0.5) / len(looks) - 0.5) * are_names
            line = look | {"linestyle": ""} if are_names else look
            panel.errorbar(
                places + beside, means, spreads.fillna(0), marker="o", elinewidth=0.8, **line
            )
            if prior is not None:
                panel.axhline(prior[stream], color=look["color"], **_PRIOR)
        slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        is_crowded = len(values) * max(map(len, values)) > 90 // min(len(groups), 3)
        panel.set_xticks(places, map(escape_mathtext, values), **slanted if is_crowded else {})
        panel.set_xlabel(escape_mathtext(across))
    for panel in panels[1:]:
        panel.sharey(panels[0])
    panels[0].autoscale(axis="y")
    spread = " (mean ± deviation)" * (comparison.study.seeds > 1)
    figure.supylabel(METRIC_COLUMNS[comparison.study.metric][0] + spread)
    if terms := metric_terms(comparison):
        figure.supxlabel(escape_mathtext(fill(terms, 120)))
    return figure


def ranks(comparison: Comparison, new_figure: NewFigure) -> Figure:
    if not comparison.ranking:
        raise UserError("ranks need two streams, and two learners with a score on each")
    methods = list(comparison.ranked.columns)
    figure = new_figure(1.2 + 0.3 * len(methods))
    panel = figure.subplots()
    draw_ranks(panel, comparison.ranking, methods, looks_of(comparison.methods))
    panel.set_xlabel(f"Mean rank by {comparison.study.metric} (1 is the best)")
    return figure


def draw_ranks(panel: Axes, ranking: Ranking, methods: list[str], looks: Looks) -> None:
    """Demsar's diagram, with one line for each method so that long names fit."""
    order = np.argsort(ranking.mean_ranks, kind="stable")
    ranks, critical = ranking.mean_ranks[order], ranking.critical_difference
    reaches = np.searchsorted(ranks, ranks + critical) - 1
    groups = [(a, b) for a, b in enumerate(reaches) if b > a and (a == 0 or b > reaches[a - 1])]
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
    panel.set_yticks(range(len(methods)), [escape_mathtext(methods[at]) for at in order])
    panel.set(xticks=range(1, len(methods) + 1), xlim=(0.8, len(methods) + 0.2))
    panel.set_ylim(len(methods) + len(groups), -0.7)
    panel.set_title(
        f"Bars join ranks that are less than the critical difference, {critical:.2f}, apart"
    )
    panel.grid(axis="y")


KINDS = {"curves": curves, "sweeps": sweeps, "ranks": ranks}


def _grid(
    new_figure: NewFigure, titles: list[str], legend: list[tuple[str, dict[str, Any]]]
) -> tuple[Figure, list[Axes]]:
    """A panel for each title. The legend is on top, where a tall figure shows it first."""
    across = min(len(titles), 2 if len(titles) <= 6 else 3)
    down = math.ceil(len(titles) / across)
    columns = max(_LEGEND_CHARACTERS // (max(len(label) for label, _ in legend) + 8), 1)
    figure = new_figure(max(1.9 * down, 2.4) + 0.3 + 0.16 * math.ceil(len(legend) / columns))
    panels = [figure.add_subplot(down, across, n + 1) for n in range(len(titles))]
    for panel, title in zip(panels, titles, strict=True):
        panel.set_title(escape_mathtext(fill(title, 110 // across)))
        panel.grid(axis="y")
    handles = [Line2D([], [], **look) for _, look in legend]
    labels = [escape_mathtext(label) for label, _ in legend]
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)
    return figure, panels


def _draw_stream(panel: Axes, comparison: Comparison, stream: str, looks: Looks) -> None:
    alarmed, lanes, times = {}, panel.get_xaxis_transform(), comparison.times[stream]

    def place(rows: Ints) -> np.ndarray:
        return rows if times is None else times[(rows - 1).clip(0)]

    for method in comparison.means.loc[stream].index:
        curve, alarms = comparison.mean_curves[stream, method], comparison.alarms[stream, method]
        along, marker = place(curve.index.to_numpy()), "." if len(curve) < 10 else ""
        panel.plot(along, curve.to_numpy(), marker=marker, **looks[method])
        if alarms is not None and len(alarms):
            alarmed[method] = place(alarms)
    step = min(0.04, 0.4 / max(len(alarmed), 1))
    for lane, (method, alarms) in enumerate(alarmed.items()):
        heights, colour = np.full(len(alarms), step * (lane + 0.7)), looks[method]["color"]
        panel.plot(alarms, heights, "|", color=colour, ms=100 * step, mew=0.7, transform=lanes)
    for change in place(np.array(comparison.changes[stream], int)):
        panel.axvline(change, zorder=1, **_CHANGE)
    (low, high), share = panel.get_ylim(), step * len(alarmed)
    ticks = [tick for tick in panel.get_yticks() if low <= tick <= min(high, 1.001)]
    panel.set(yticks=ticks, ylim=(low - (high - low) * share / (1 - share), high))
    panel.set_xlim(left=0 if times is None else times[0])
    if times is not None and times.dtype.kind == "M":
        panel.xaxis.set_major_locator(dates := AutoDateLocator(minticks=3, maxticks=7))
        panel.xaxis.set_major_formatter(ConciseDateFormatter(dates))
    else:
        steps = [1, 2, 2.5, 5, 10]
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=times is None, steps=steps))
        panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))


def looks_of(methods: list[str]) -> Looks:
    """A method's colour in this project, or else one that no other method here has."""
    known = {m: style.line_style(style.COMMAND_METHODS.get(m, m)) for m in methods}
    own = {
        m: look for m, look in known.items() if style.has_colour(style.COMMAND_METHODS.get(m, m))
    }
    taken = {look["color"] for look in own.values()}
    free = [colour for colour in style.PALETTE if colour not in taken] or style.PALETTE
    spare = cycle({"color": c, "linestyle": dashes} for dashes in ("-", "--", ":") for c in free)
    return {method: own.get(method) or next(spare) for method in methods}
