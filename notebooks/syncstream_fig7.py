# %% [markdown]
# # SyncStream, Fig. 7: the two drift detectors
#
# **The paper shows** the PCA angle and the rank test's p-value along the gradual and the sudden
# stream. Under gradual drift the angles stay below 10° and no p-value is significant. Both
# detectors find the sudden changes.
#
# The figure is of the first seed, with the preset `printed`. The table counts over all seeds. It
# adds a chunk size at which the changes fall inside chunks, as they would outside a laboratory.
#
# Eq. 9 adds up the features' variances as if they were independent. Watch for its false alarms
# where a class's two features rise together, as in the second and fourth sudden concepts.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig7"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import numpy as np
import pandas as pd

from driftlab.evaluation.statistics import judge_alarms
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.results import say
from driftlab.reporting.style import BLACK, BLUE, GREY, VERMILION, letter, new_figure
from driftlab.reporting.tables import Table
from driftlab.streams.generators.drifting import sudden_changes

results = CaseResults(folder, target, settings, overrides)
NAMES = {"pca": "PCA", "stat": "Rank test"}
FLOOR = 1e-6

groups = {}
for case in results.details["cases"]:
    key = (case["drift"], case["chunk_size"], case["detector"])
    groups.setdefault(key, []).append(results.run(case["stream"], case["method"]))
usual = min(chunk for _, chunk, _ in groups)


def true_changes(drift, run):
    return sudden_changes(len(run.labels)) if drift == "sudden" else []


# %%
figure = new_figure(4.2)
panels = figure.subplots(2, 2, sharex=True, sharey="row")
for line, detector in zip(panels, NAMES, strict=True):
    for panel, drift in zip(line, ("gradual", "sudden"), strict=True):
        run = groups[drift, usual, detector][0]
        chunks, time = run.tables["chunks"], run.tables["chunks"]["row"] / 1000
        measures = np.maximum(chunks["measure"], FLOOR)
        for change in true_changes(drift, run):
            panel.axvline(change / 1000, color=GREY, linewidth=4, alpha=0.3, label="true change")
        panel.plot(time, measures, ".", color=BLUE, markersize=2, label="one chunk")
        alarm = chunks["alarm"]
        panel.plot(time[alarm], measures[alarm], "x", color=VERMILION, markersize=4, label="alarm")
        threshold = run.parameters["angle_threshold" if detector == "pca" else "p_threshold"]
        panel.axhline(threshold, color=BLACK, linewidth=0.7, linestyle="--", label="threshold")
        panel.set_title(f"{NAMES[detector]}, {drift} drift")
panels[0, 0].set(ylabel="Angle (degrees)", ylim=(-3, 95), yticks=(0, 10, 30, 60, 90))
panels[1, 0].set(ylabel="p-value (shown down to $10^{-6}$)", yscale="log")
for panel in panels[1]:
    panel.set_xlabel("Time T (thousands of rows)")
letter(panels.flat)
handles = {handle.get_label(): handle for handle in panels[1, 1].lines}
figure.legend(handles=handles.values(), loc="outside lower center", ncols=4)
results.save_figure(figure)

# %%
rows = []
for (drift, chunk, detector), runs in groups.items():
    tables, changes = [run.tables["chunks"] for run in runs], true_changes(drift, runs[0])
    found = [judge_alarms(table["row"][table["alarm"]], changes, chunk) for table in tables]
    delays = [delay for each in found for delay in each.delays]
    comparisons = sum(np.isfinite(table["measure"]).sum() for table in tables)
    false_alarms = sum(each.false_alarms for each in found)
    rows.append(
        {
            "drift": drift,
            "chunk_size": chunk,
            "detector": NAMES[detector],
            "seeds": len(runs),
            "changes": len(changes) * len(runs),
            "largest_angle": max(np.nanmax(t["measure"]) for t in tables)
            if detector == "pca"
            else None,
            "misses": sum(each.misses for each in found),
            "false_alarms": false_alarms,
            "false_alarm_rate": false_alarms / comparisons,
            "mean_delay": np.mean(delays) if delays else None,
            "longest_delay": max(delays, default=None),
        }
    )
frame = pd.DataFrame(rows)
columns = {
    "drift": ("Drift", ""),
    "chunk_size": ("Chunk size", "d"),
    "detector": ("Detector", ""),
    "seeds": ("Seeds", "d"),
    "changes": ("Changes", "d"),
    "misses": ("Missed", "d"),
    "false_alarms": ("False alarms", "d"),
    "false_alarm_rate": ("Per comparison", ".2%"),
    "mean_delay": ("Delay, mean", ",.0f"),
    "longest_delay": ("Delay, longest", ",.0f"),
}
caption = (
    "Alarms on the synthetic streams, summed over seeds. An alarm is true if a sudden change lies "
    "inside the two chunks that were compared, and false otherwise. Delays are in rows."
)
results.save_table(Table(frame, columns, caption))

# %% [markdown]
# ## What we found

# %%
angles = np.concatenate(
    [r.tables["chunks"]["measure"][1:] for r in groups["gradual", usual, "pca"]]
)
gradual = frame[frame.drift == "gradual"].set_index("detector")
say(
    f"**Gradual drift.** {(angles < 10).sum():,} of the {len(angles):,} angles are below 10°; "
    f"the largest is {angles.max():.1f}°, and PCA raises {gradual.false_alarms['PCA']} alarms. "
    f"The rank test raises {gradual.false_alarms['Rank test']}, in "
    f"{gradual.false_alarm_rate['Rank test']:.1%} of its comparisons. Two classes, each tested at "
    "0.01, give about 2% by chance alone.",
    "**Sudden drift.**",
    "\n".join(
        f"- {row.detector}, chunks of {row.chunk_size:,}: {row.changes - row.misses} of "
        f"{row.changes} changes found, with {row.false_alarms} false alarms."
        for row in frame[frame.drift == "sudden"].itertuples()
    ),
)
