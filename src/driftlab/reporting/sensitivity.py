"""What SyncStream's Figs. 13 and 14 share: one parameter varied, for two presets."""

import pandas as pd
from matplotlib.figure import Figure

from driftlab.reporting.escaping import for_figure
from driftlab.reporting.results import COMMON_FIRST_ROW, Results
from driftlab.reporting.style import PRESET_METHODS, letter, line_style, mark_not_run, new_figure
from driftlab.reporting.tables import NOT_RUN, Table

_MEASURES = {
    "accuracy": ("Accuracy", ".4f"),
    "seconds": ("CPU seconds", ".2f"),
    "alarms": ("Concepts stored on an alarm", ".0f"),
    "concepts": ("Concepts stored in all", ".0f"),
}


def sensitivity_table(results: Results, parameter: str) -> Table:
    rows, (title,) = [], results.streams.values()
    for case in results.details["cases"]:
        run = results.run(case["stream"], case["method"])
        measures: dict[str, object] = dict.fromkeys(_MEASURES, NOT_RUN)
        if run.was_run:
            stored = run.tables.get("concepts")
            causes = dict(zip(stored["row"], stored["alarm"], strict=True)) if stored else {}
            accuracy = results.totals(run.stream, run.method).accuracy
            values = (accuracy, run.seconds, sum(causes.values()), len(causes))
            measures = dict(zip(_MEASURES, values, strict=True))
        rows.append({"stream": title, "preset": case["preset"], "size": case["size"], **measures})
    caption = f"SyncStream with the PCA detector on {title}, from row {COMMON_FIRST_ROW} on."
    columns = {"preset": ("Preset", ""), "size": (parameter, "d"), **_MEASURES}
    return Table(pd.DataFrame(rows), columns, caption)


def sensitivity_figure(results: Results, table: Table, second_measure: str) -> Figure:
    ((stream, title),) = results.streams.items()
    figure = new_figure(2.7)
    panels = figure.subplots(1, 2)
    for panel, measure in zip(panels, ("accuracy", second_measure), strict=True):
        panel.set_title(for_figure(title))
        if not results.was_run(stream):
            mark_not_run(panel)
            continue
        for preset, part in table.frame.groupby("preset", sort=False):
            # The open markers let both be seen where they coincide.
            marker = {"marker": "s", "markersize": 6, "fillstyle": "none"}
            style = line_style(PRESET_METHODS[preset]) | (
                {"marker": "o"} if preset == "printed" else marker
            )
            panel.plot(part["size"], part[measure], label=preset, **style)
        panel.set(
            xlabel=table.columns["size"][0], ylabel=_MEASURES[measure][0], xticks=part["size"]
        )
        panel.grid()
        panel.legend(title="Preset")
    if results.was_run(stream):
        low, high = panels[0].get_ylim()
        panels[0].set_ylim(low - 0.01, min(high + 0.01, 1))
        panels[1].set_ylim(bottom=0)
    letter(panels)
    return figure
