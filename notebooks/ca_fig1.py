# %% [markdown]
# # Cellular automata, Fig. 1: which old rows survive a change?
#
# **The paper shows** a sketch of a boundary that turns. Old rows in regions R2 and R4 now have the
# wrong class, and those in R1 and R3 are still right. It says that the automaton removes the first
# and keeps the second, while a window removes old rows everywhere alike.
#
# We look at the rows behind each strategy's latest fit of C4.5, shortly after such a change. The
# controls are a plain window, and the same stream without the change, with one fit forced at the
# same moment.
#
# The old rows are those that the window held at the change, and that the automaton was still free
# to select. The scene has the automatic radius. It keeps the relative threshold, since under a low
# fixed one no strategy need refit at all.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_fig1"
overrides = {}  # learner -> its changed parameters

# %%
import numpy as np
import pandas as pd
import seaborn as sns

from driftlab.evaluation.statistics import margin_of
from driftlab.reporting.automata import STRATEGIES, VALID, over_seeds, scene_rows
from driftlab.reporting.plane import class_legend, draw_points, draw_square
from driftlab.reporting.results import Results, say
from driftlab.reporting.style import BLACK, letter, new_figure, seaborn_style
from driftlab.reporting.tables import Table
from driftlab.streams.generators.noisy import TURN

results = Results(folder, target, overrides)
rows = pd.concat(
    scene_rows(results.run(case.file), case).assign(
        strategy=case.strategy, seed=case.seed, scene="change" if case.k else "no change"
    )
    for case in results.cases.itertuples()
)
rows.head()

# %%
CASE = ["scene", "strategy", "region"]
shares = rows[rows.old].groupby([*CASE, "seed"]).used.mean().to_frame("kept")
shares["minus_windowing"] = (
    shares.kept
    - shares.kept.xs("windowing", level="strategy")
    .reindex(shares.index.droplevel("strategy"))
    .to_numpy()
)
frame = over_seeds(shares, CASE).reset_index()

# %%
PLACES = {"R1": (0.5, 0.9), "R2": (0.1, 0.5), "R3": (0.5, 0.1), "R4": (0.9, 0.5)}

figure = new_figure(5.6)
upper, lower = figure.subfigures(2, height_ratios=(1.35, 1))
squares, bars = upper.subplots(1, 2), lower.subplots(1, 2, sharey=True)
shown = rows.query("used and scene == 'change' and seed == seed.min()")
for panel, strategy in zip(squares, ("ca", "windowing"), strict=True):
    own = shown[shown.strategy == strategy]
    draw_points(panel, own[own.old], 7, alpha=0.45)
    draw_square(panel, own[own.new], TURN[1], 18)
    panel.axline((0.5, 0.5), slope=-1 / np.tan(np.radians(TURN[0])), color=BLACK, linewidth=0.9)
    for region, place in PLACES.items():
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        panel.text(*place, region, ha="center", va="center", weight="bold", bbox=box)
    panel.set_title(f"{STRATEGIES[strategy]}: training rows")
note = "Solid line and faint markers: before the change. Dashed line and strong markers: after it."
upper.legend(handles=class_legend(False), loc="outside lower center", ncols=2, title=note)

for panel, (scene, own) in zip(bars, (100 * shares).reset_index().groupby("scene"), strict=True):
    sns.barplot(
        own,
        x="region",
        y="kept",
        hue="strategy",
        palette=seaborn_style(STRATEGIES)["palette"],
        errorbar=lambda values: values.mean() + np.array([-1, 1]) * margin_of(values),
        err_kws={"linewidth": 0.8},
        ax=panel,
    )
    panel.get_legend().remove()
    states = ("valid" if region in VALID or scene != "change" else "outdated" for region in PLACES)
    panel.set_xticks(range(4), map("{}\n{}".format, PLACES, states))
    title = "Old rows kept" + (", without a change" if scene != "change" else "")
    panel.set(title=title, xlabel="", ylabel="Share (%), with 95% interval", ylim=(0, 102))
handles, names = bars[0].get_legend_handles_labels()
lower.legend(handles, map(STRATEGIES.get, names), loc="outside lower center", ncols=3)
letter([*squares, *bars])
results.save_figure(figure)

# %%
columns = {
    "strategy": ("Strategy", ""),
    "region": ("Region", ""),
    "kept": ("Old rows kept", ".1%"),
    "kept_margin": ("±", ".1%"),
}
caption = "Old rows in the latest fit: means over seeds, with 95% margins."
results.save_table(Table(frame.replace({"strategy": STRATEGIES}), columns, caption, ("scene",)))

# %% [markdown]
# ## What we found

# %%
kept = frame.query("scene == 'change'").assign(valid=frame.region.isin(VALID))
kept = kept.groupby(["strategy", "valid"]).kept.mean()
say(
    f"The automaton keeps {kept['ca', True]:.0%} of the old rows that are still valid, and "
    f"{kept['ca', False]:.0%} of the outdated ones. Windowing keeps {kept['windowing', True]:.0%} "
    f"and {kept['windowing', False]:.0%}. A misclassified row removes only its neighbours, so the "
    "radius decides how many go."
)
