# %% [markdown]
# # SyncStream: which parts earn their place?
#
# **The paper** credits its accuracy to three ideas: keeping prototypes by their record, summarising
# them by synchronisation, and detecting sudden drift. It tests none of them alone. This notebook
# is our addition.
#
# We start from the preset `released` with the PCA detector, and change one thing at a time. The
# plain window is 1-NN over the last maxP rows, with the same scaling. Under `released` an alarm
# changes no prediction, so each detector is also tried with clearing, where it can matter.
#
# Then the labels are made to arrive late. Neighbouring rows of these streams tend to share a
# label, and a delay takes that help away.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_ablation"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.evaluation.statistics import mean_and_margin
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.escaping import for_figure, for_markdown
from driftlab.reporting.results import COMMON_FIRST_ROW, say
from driftlab.reporting.style import BLACK, BLUE, letter, line_style, mark_not_run, new_figure
from driftlab.reporting.tables import NOT_RUN, Table

results = CaseResults(folder, target, settings, overrides)


def measure(case):
    """Accuracy, and a change's effect. Pairing windows, not rows, respects the rows' order."""
    row = case | {"title": results.streams[case["stream"]], "accuracy": NOT_RUN}
    if results.was_run(case["stream"]):
        row["accuracy"] = results.totals(case["stream"], case["method"]).accuracy
        if "base" in case:
            own, base = (results.curve(case["stream"], case[key]) for key in ("method", "base"))
            row["difference"] = (
                row["accuracy"] - results.totals(case["stream"], case["base"]).accuracy
            )
            row["margin"] = mean_and_margin(own.accuracy - base.accuracy)[1]
    return row


changes, delays = (pd.DataFrame(map(measure, results.details[k])) for k in ("changes", "delays"))

# %%
figure = new_figure(5.4)
upper, lower = figure.subfigures(2)
effects = upper.subplots(1, len(results.streams), sharey=True, squeeze=False)[0]
curves = lower.subplots(1, len(results.streams), sharey=True, squeeze=False)[0]
descriptions = changes.description.unique()
effects[0].set_yticks(range(len(descriptions)), descriptions)
effects[0].set_ylim(len(descriptions) - 0.5, -0.5)
handles = []
for effect, curve, (stream, title) in zip(effects, curves, results.streams.items(), strict=True):
    for panel in (effect, curve):
        panel.set_title(for_figure(title))
        panel.grid()
        if not results.was_run(stream):
            mark_not_run(panel)
    if results.was_run(stream):
        own = changes[changes.stream == stream]
        effect.axvline(0, color=BLACK, linewidth=0.7)
        effect.errorbar(
            100 * own.difference, range(len(own)), xerr=100 * own.margin, fmt="o", color=BLUE
        )
        for style, part in delays[delays.stream == stream].groupby("style", sort=False):
            steps, label = range(len(part)), part.description.iloc[0]
            curve.plot(
                steps, part.accuracy.astype(float), marker="o", label=label, **line_style(style)
            )
        curve.set_xticks(steps, part.delay)
        handles = curve.lines
upper.supxlabel("Change in accuracy against released (percentage points, 95% interval)", x=0.62)
curves[0].set_ylabel("Accuracy")
for curve in curves:
    curve.set_xlabel("Label delay (rows)")
if handles:
    lower.legend(handles=handles, loc="outside lower center", ncols=4)
letter([*effects, *curves])
results.save_figure(figure)

# %%
frame = pd.concat(
    [
        changes.assign(question="one change to released", delay=0),
        delays.assign(question="late labels"),
    ]
).reindex(columns=["title", "question", "description", "delay", "accuracy", "difference", "margin"])
columns = {
    "description": ("Method", ""),
    "delay": ("Delay", "d"),
    "accuracy": ("Accuracy", ".4f"),
    "difference": ("Against released", "+.4f"),
    "margin": ("±", ".4f"),
}
caption = (
    f"SyncStream taken apart, from row {COMMON_FIRST_ROW} on. Margins are those of 95% intervals "
    "for the paired difference over consecutive windows of the stream."
)
results.save_table(
    Table(frame.rename(columns={"title": "stream"}), columns, caption, ("stream", "question"))
)

# %% [markdown]
# ## What we found


# %%
def listed(rows):
    effects = (f"{row.description} ({row.difference:+.4f})" for row in rows.itertuples())
    return "; ".join(effects) or "nothing"


for stream, title in results.streams.items():
    if not results.was_run(stream):
        say(f"**{for_markdown(title)}** was not run: its file could not be had.")
        continue
    own = changes[changes.stream == stream]
    clear = own.difference.abs() > own.margin
    late = delays[delays.stream == stream].pivot(
        index="description", columns="delay", values="accuracy"
    )
    soonest, latest = late.columns[[0, -1]]
    falls = (f"{name} {row[soonest]:.4f} to {row[latest]:.4f}" for name, row in late.iterrows())
    say(
        f"**{for_markdown(title)}**",
        f"- Clearly better than `released`: {listed(own[clear & (own.difference > 0)])}.\n"
        f"- Clearly worse: {listed(own[clear & (own.difference < 0)])}.\n"
        f"- No clear difference: {listed(own[~clear])}.\n"
        f"- From a delay of {soonest:,} to one of {latest:,} rows: {'; '.join(falls)}.",
    )
