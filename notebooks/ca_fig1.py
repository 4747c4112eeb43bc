# %% [markdown]
# # Cellular automata, Fig. 1: which old rows survive a change?
#
# **The paper shows** a sketch of a boundary that turns. Old rows in regions R2 and R4 now have the
# wrong class, and those in R1 and R3 are still right. It says that the automaton removes the first
# and keeps the second, while a window removes old rows everywhere alike.
#
# Here both strategies run, with C4.5, on such a synthetic stream. We look at the rows behind each
# one's latest fit, shortly after the change. The old rows are those that the window held at the
# change, and that the automaton was still free to select.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_fig1"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import numpy as np
import pandas as pd

from driftlab.reporting.automata import STRATEGIES, estimate
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.plane import COLOURS, MARKERS, as_points, class_legend, draw_square
from driftlab.reporting.results import say
from driftlab.reporting.style import BLACK, letter, line_style, new_figure
from driftlab.reporting.tables import Table
from driftlab.streams.generators.drifting import side_of_line
from driftlab.streams.generators.noisy import TURN, one_change

results = CaseResults(folder, target, settings, overrides)
cases = pd.DataFrame(results.details["cases"])
# By a point's class before and after the change; 1 is the paper's "positive".
REGIONS = {"R1": (1, 1), "R2": (0, 1), "R3": (0, 0), "R4": (1, 0)}


def scene(case):
    """The stream, the rows of the latest fit, and the old rows."""
    run = results.run(case.stream, case.method)
    stream = one_change(len(run.labels), case.seed)
    change = len(stream) // 2
    return stream, run.tables["training"]["used_row"], np.arange(change - case.memory, change)


shares = []
for case in cases.itertuples():
    stream, used, old = scene(case)
    before, after = (side_of_line(stream.features[old], degrees) for degrees in TURN)
    for region, (was, now) in REGIONS.items():
        kept = np.isin(old[(before == was) & (after == now)], used).mean()
        shares.append(
            {"strategy": case.strategy, "region": region, "seed": case.seed, "kept": kept}
        )
shares = pd.DataFrame(shares).set_index(["strategy", "region", "seed"]).kept.sort_index()
frame = pd.DataFrame(
    {"strategy": strategy, "region": region, **estimate("kept", shares[strategy, region])}
    | estimate("minus_windowing", shares[strategy, region] - shares["windowing", region])
    for strategy, region in shares.index.droplevel("seed").unique()
)

# %%
figure = new_figure(3.1)
*squares, bars = figure.subplots(1, 3)
for panel, case in zip(squares, cases.drop_duplicates("strategy").itertuples(), strict=True):
    stream, used, old = scene(case)
    new, kept = used[used > old[-1]], np.intersect1d(used, old)
    draw_square(panel, as_points(stream.features[new], stream.labels[new]), TURN[1], 12)
    for (label, colour), marker in zip(COLOURS.items(), MARKERS.values(), strict=True):
        x, y = stream.features[kept[stream.labels[kept] == label]].T
        panel.scatter(x, y, 6, marker=marker, facecolors="none", edgecolors=colour, linewidths=0.5)
    slope = -1 / np.tan(np.radians(TURN[0]))
    panel.axline((0.5, 0.5), slope=slope, color=BLACK, linewidth=0.9)
    for region, place in zip(
        REGIONS, [(0.5, 0.9), (0.1, 0.5), (0.5, 0.1), (0.9, 0.5)], strict=True
    ):
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        panel.text(*place, region, ha="center", va="center", weight="bold", bbox=box)
    panel.set_title(f"{STRATEGIES[case.strategy]}: training rows")
for offset, (strategy, part) in zip((-0.2, 0.2), frame.groupby("strategy"), strict=True):
    look = {"color": line_style(strategy)["color"], "label": STRATEGIES[strategy]}
    bars.bar(
        np.arange(4) + offset,
        100 * part.kept,
        0.38,
        yerr=100 * np.nan_to_num(part.kept_margin),
        **look,
    )
bars.set_xticks(
    range(4), [f"{r}\n{'valid' if a == b else 'outdated'}" for r, (a, b) in REGIONS.items()]
)
bars.set(title="Old rows kept", ylabel="Share (%), with 95% interval", ylim=(0, 100))
bars.legend(ncols=2, loc="upper center", handlelength=1, columnspacing=1)
letter([*squares, bars])
note = "Solid line and open markers: before the change. Dashed line and filled markers: after it."
figure.legend(handles=class_legend(False), loc="outside lower center", ncols=2, title=note)
results.save_figure(figure)

# %%
columns = {
    "strategy": ("Strategy", ""),
    "region": ("Region", ""),
    "kept": ("Old rows kept", ".1%"),
    "kept_margin": ("±", ".1%"),
}
caption = "Old rows in the latest fit after a change: means over seeds, with 95% margins."
results.save_table(Table(frame.replace({"strategy": STRATEGIES}), columns, caption))

# %% [markdown]
# ## What we found

# %%
for strategy, part in frame.groupby("strategy"):
    kept = part.set_index("region").kept
    say(
        f"{STRATEGIES[strategy]} keeps {kept[['R1', 'R3']].mean():.0%} of the old rows that are "
        f"still valid, and {kept[['R2', 'R4']].mean():.0%} of the outdated ones."
    )
say(
    "Under either strategy, rows are also lost to age alone between the change and the fit. The "
    "change rule is local: each misclassified row removes only its handful of neighbours."
)
