# %% [markdown]
# # SyncStream, Figs. 9 to 12: performance along a stream
#
# **The paper shows**, for Spam (Fig. 9), Electricity (10), Covtype (11) and Sensor (12), each
# method's performance against the number of rows processed. It says that SyncStream's error is
# small and stable, that IBLStreams fluctuates, and that the adaptive tree is mostly the worst.
#
# All methods are scored from row 501, and SyncStream has the preset `authors`. The upper panels
# have the paper's methods, and the lower ones our additions beside SyncStream (PCA).

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig10"
stream = "electricity"
methods = None  # as under `methods` in the config; None for the default
schedules = {}  # stream -> when its labels arrive, if not at once
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd
import seaborn as sns

from driftlab.evaluation.statistics import margin_of
from driftlab.plotting.escaping import escape_markdown, escape_mathtext
from driftlab.plotting.style import label_panels, mark_not_run, new_figure, seaborn_style
from driftlab.plotting.tables import NOT_RUN, Table
from driftlab.replication.experiments.config import default_config
from driftlab.replication.reporting.results import (
    COMMON_FIRST_ROW,
    Results,
    late_labels,
    papers_methods,
    published,
    say,
)
from driftlab.streams.sources.catalogue import title_of

results, title = Results(folder, target, overrides), title_of(stream)
methods = methods or default_config()["methods"]
labels = {method: entry.get("label", method) for method, entry in methods.items()}
papers = papers_methods(methods)
results.metrics.head()

# %% [markdown]
# We make one row of each method and window of the stream.

# %%
windows = (
    results.metrics.query("scope == 'window'")
    .pivot(index=["method", "last_row"], columns="metric", values="value")
    .reindex(columns=["accuracy", "scored"])
    .reset_index()
    .query("scored > 0")
)
sums = windows.assign(right=windows.accuracy * windows.scored).groupby("method")[
    ["right", "scored"]
]
windows["so_far"] = sums.cumsum().eval("right / scored")
windows["thousands"] = windows.last_row / 1000
overall = windows.groupby("method").so_far.last().reindex(methods)

# %%
FAR_BELOW = 0.2  # a method so far below the others in its panel would squash their lines
groups = {
    "The paper's methods": papers,
    "Added here": [m for m in methods if m not in papers or m == "syncstream-pca"],
}
groups = {group: members for group, members in groups.items() if members and len(windows)}

figure = new_figure(0.4 + 2.3 * len(groups) if groups else 1.2)
figure.suptitle(escape_mathtext(title))
panels = figure.subplots(len(groups), 2, sharex=True, squeeze=False) if groups else []
for line, (group, members) in zip(panels, groups.items(), strict=True):
    drawn = [m for m in members if overall[m] > overall[members].median() - FAR_BELOW]
    measures = {
        "so_far": "Accuracy so far",
        "accuracy": f"Accuracy per {windows.scored.median():,.0f} rows",
    }
    for panel, (measure, name) in zip(line, measures.items(), strict=True):
        sns.lineplot(
            windows[windows.method.isin(drawn)],
            x="thousands",
            y=measure,
            hue="method",
            style="method",
            hue_order=drawn,
            style_order=drawn,
            linewidth=1,
            legend=measure == "accuracy",
            ax=panel,
            **seaborn_style(drawn),
        )
        panel.set(title=group, xlabel="Rows (thousands)", ylabel=name)
        # The first two windows, in which every method is still learning, may leave the axis.
        later = windows[windows.method.isin(drawn)].groupby("method")[measure].tail(-2)
        if later.max() > later.min():
            panel.set_ylim(bottom=later.min() - 0.05 * (later.max() - later.min()))
            panel.set_ylim(top=min(panel.get_ylim()[1], 1.005))
        panel.grid()
    handles, names = line[1].get_legend_handles_labels()[0], [labels[method] for method in drawn]
    for method in (method for method in members if method not in drawn):
        handles += line[1].plot([], [], " ")
        names.append(f"{labels[method]} ({overall[method]:.2f}): not drawn")
    line[1].legend(handles, map(escape_mathtext, names), loc="center left", bbox_to_anchor=(1, 0.5))
if groups:
    label_panels(panels.flat)
else:
    mark_not_run(figure.subplots())
results.save_figure(figure)

# %% [markdown]
# The claims compare methods window by window. A method's fluctuation is the mean distance of its
# windows from its own average. The first 1,000 rows, which IBLStreams only stores, are left out.

# %%
settled = windows[windows.last_row - windows.scored >= 1000]
accuracies = settled.pivot(index="last_row", columns="method", values="accuracy").reindex(
    columns=methods
)
deviations = (accuracies - accuracies.mean()).abs()
differences = {}
if "syncstream-pca" in papers and len(papers) > 1 and len(accuracies):
    worst_other = {
        method: overall[papers].drop(method, errors="ignore").idxmin() for method in methods
    }
    differences = {
        "behind_syncstream": accuracies.rsub(accuracies["syncstream-pca"], axis=0),
        "less_steady": deviations.sub(deviations["syncstream-pca"], axis=0),
        "above_worst": accuracies - accuracies[list(worst_other.values())].to_numpy(),
    }
    if "majority" in methods:  # the claims' control: it takes SyncStream's place
        differences["behind_majority"] = accuracies.rsub(accuracies.majority, axis=0)
        differences["less_steady_than_majority"] = deviations.sub(deviations.majority, axis=0)
columns = {
    "label": ("Method", ""),
    "accuracy": ("Accuracy", ".4f"),
    "fluctuation": ("Fluctuation", ".4f"),
}
frame = pd.DataFrame({"label": labels, "accuracy": overall, "fluctuation": deviations.mean()})
for name, heading in {
    "behind_syncstream": "Behind SyncStream",
    "less_steady": "Fluctuation minus SyncStream's",
    "above_worst": "Above the paper's worst other",
    "behind_majority": None,
    "less_steady_than_majority": None,
}.items():
    paired = differences.get(name)
    frame[name] = None if paired is None else paired.mean()
    frame[f"{name}_margin"] = None if paired is None else paired.apply(margin_of)
    columns |= {name: (heading, "+.4f"), f"{name}_margin": ("±", ".4f")} if heading else {}

# The same differences in the paper's Table 1.
printed = published("syncstream_table1").query("stream == @stream").set_index("method").accuracy
frame["behind_syncstream_published"] = printed.get("syncstream-pca", float("nan")) - printed
frame["above_worst_published"] = printed - [printed.drop(name).min() for name in printed.index]
frame = frame.loc[list(methods)].rename_axis("method").reset_index()
frame.insert(0, "stream", title)
caption = f"{title}, from row {COMMON_FIRST_ROW} on. Differences have paired 95% margins."
caption += late_labels(schedules)
results.save_table(Table(frame.astype(object).fillna({"accuracy": NOT_RUN}), columns, caption))

# %% [markdown]
# ## What we found

# %%
names = {method: escape_markdown(label) for method, label in labels.items()}
if not len(windows):
    say(f"{escape_markdown(title)} was not run: its file could not be had.")
else:
    best = f"{names[overall.idxmax()]} ({overall.max():.4f})"
    words = f"On {escape_markdown(title)} the most accurate is {best}."
    if papers and len(accuracies):
        theirs = overall[papers]
        words += (
            f" Of the paper's methods the most accurate is {names[theirs.idxmax()]} "
            f"({theirs.max():.4f}), the least accurate {names[theirs.idxmin()]} "
            f"({theirs.min():.4f}), and the steadiest {names[deviations.mean()[papers].idxmin()]}."
        )
    say(words)
