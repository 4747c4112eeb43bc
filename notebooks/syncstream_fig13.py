# %% [markdown]
# # SyncStream, Fig. 13: sensitivity to the number of prototypes
#
# **The paper shows** accuracy and running time on Covtype for maxP from 500 to 3,000. The accuracy
# is "quite stable", and the time grows gradually with the nearest-neighbour search.
#
# We run the whole stream with both readings of the paper. Each time is of one run, perhaps beside
# another job, so small differences mean little.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig13"
sensitivity_stream = "covtype"
sizes = [500, 1000, 1500, 2000, 2500, 3000]
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd
import seaborn as sns

from driftlab.reporting.escaping import for_figure
from driftlab.reporting.results import COMMON_FIRST_ROW, Results, say
from driftlab.reporting.style import PRESET_COLOURS, letter, mark_not_run, new_figure
from driftlab.reporting.tables import NOT_RUN, Table
from driftlab.streams.sources.catalogue import title_of

results, title = Results(folder, target, overrides), title_of(sensitivity_stream)
results.metrics.head()

# %% [markdown]
# The metrics come as one long table. We make one row of each run.

# %%
MEASURES = {
    "accuracy": ("Accuracy", ".4f"),
    "seconds": ("CPU seconds", ".2f"),
    "alarms": ("Concepts stored on an alarm", ".0f"),
    "concepts": ("Concepts stored in all", ".0f"),
}
totals = (
    results.metrics.query("stream == @sensitivity_stream and scope == 'total'")
    .query("metric != 'accuracy' or first_row == @COMMON_FIRST_ROW")
    .replace({"metric": {"concepts_on_alarm": "alarms"}})
    .query("metric in @MEASURES")
    .pivot(index="method", columns="metric", values="value")
    .reindex(columns=MEASURES)
)
runs = pd.DataFrame(
    {"stream": title, "preset": preset, "size": size, "method": f"{preset}.max_prototypes{size}"}
    for preset in ("released", "printed")
    for size in sizes
)
runs = runs.join(totals, on="method").drop(columns="method")

# %%
figure = new_figure(2.7)
panels = figure.subplots(1, 2)
for panel, measure in zip(panels, ("accuracy", "seconds"), strict=True):
    panel.set_title(for_figure(title))
    if not results.was_run(sensitivity_stream):
        mark_not_run(panel)
        continue
    sns.lineplot(
        runs.rename(columns={"preset": "Preset"}),
        x="size",
        y=measure,
        hue="Preset",
        style="Preset",
        palette=PRESET_COLOURS,
        markers={"released": "s", "printed": "o"},
        markersize=5,
        errorbar=None,
        ax=panel,
    )
    # A small range of accuracy should look small.
    low, high = panel.get_ylim()
    limits = (low - 0.01, min(high + 0.01, 1)) if measure == "accuracy" else (0, high)
    panel.set(xlabel="maxP", ylabel=MEASURES[measure][0], xticks=sizes, ylim=limits)
    panel.grid()
letter(panels)
results.save_figure(figure)

# %%
columns = {"preset": ("Preset", ""), "size": ("maxP", "d"), **MEASURES}
caption = f"SyncStream with the PCA detector on {title}, from row {COMMON_FIRST_ROW} on."
results.save_table(Table(runs.astype(object).fillna(NOT_RUN), columns, caption))

# %% [markdown]
# ## What we found

# %%
if not results.was_run(sensitivity_stream):
    say("Not run: the stream's file could not be had.")
else:
    for preset, part in runs.sort_values("size").groupby("preset"):
        first, last = part.iloc[0], part.iloc[-1]
        say(
            f"With `{preset}` the accuracy lies between {part.accuracy.min():.4f} and "
            f"{part.accuracy.max():.4f}, a range of "
            f"{part.accuracy.max() - part.accuracy.min():.4f}, and is best at maxP = "
            f"{part['size'][part.accuracy.idxmax()]:,}. From maxP = {first['size']:,} to "
            f"{last['size']:,} the time goes from {first.seconds:.2f} s to {last.seconds:.2f} s."
        )
