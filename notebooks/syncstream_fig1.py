# %% [markdown]
# # SyncStream, Fig. 1: which old rows are worth keeping?
#
# **The paper shows** a sketch. A window keeps recent rows, whatever they are worth, though an
# old row may be the one that predicts a new one. SyncStream is meant to keep both recent and old
# rows, by how well they have predicted.
#
# Here the learner itself (preset `printed`, no detector) runs on a synthetic stream with one
# feature. The threshold between the classes swings, so the middle of the range changes class and
# its two ends never do.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig1"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import numpy as np

from driftlab.reporting.cases import CaseResults
from driftlab.reporting.plane import area, class_legend, draw_points
from driftlab.reporting.results import say
from driftlab.reporting.style import BLACK, letter, new_figure
from driftlab.streams.generators.drifting import wave_thresholds

results = CaseResults(folder, target, settings, overrides)
(run,) = results.runs()
stream, held = results.stream(run.stream), run.tables["prototypes"]
rows, window = len(stream), run.parameters["max_prototypes"]
history = np.column_stack([np.arange(rows) + 1, stream.features[:, 0]])
thresholds = wave_thresholds(rows)

# %%
figure = new_figure(2.9)
left, right = figure.subplots(1, 2, sharey=True)
for panel in (left, right):
    draw_points(panel, history, stream.labels, alpha=0.2)
    panel.plot(history[:, 0], thresholds, "--", color=BLACK, linewidth=0.7)
    panel.set(xlabel="Row", xlim=(0, rows * 1.02))
draw_points(left, history[-window:], stream.labels[-window:], 14)
positions = np.column_stack([held["newest_row"] + 1, held["values"][:, 0]])
draw_points(right, positions, held["label"], area(held["members"], 14))
left.set(title=f"What a window of {window} holds at the end", ylabel="Feature $x$")
right.set_title(f"What SyncStream holds, with maxP = {window}")
letter([left, right])
note = "Faint: all rows. A merged prototype is larger, and stands at its newest row."
figure.legend(handles=class_legend(), loc="outside lower center", ncols=3, title=note)
results.save_figure(figure)

# %% [markdown]
# ## What we found

# %%
ages = rows - held["newest_row"]
old = ages > window
valid = (held["values"][:, 0] > thresholds[-1]) == held["label"]
say(
    f"SyncStream ends with {len(ages)} prototypes. {old.sum()} of them are older than anything in "
    f"the window, the oldest by {ages.max():,} rows. Of these old ones, {(old & valid).sum()} "
    f"still have the right class and {(old & ~valid).sum()} do not. Among the {(~old).sum()} "
    f"recent ones {(~old & ~valid).sum()} are out of date."
)
