# %% [markdown]
# # SyncStream, Fig. 4: the P-Tree
#
# **The paper shows** a diagram of the tree's two levels: the prototypes of the current concept,
# and below them a few past concepts, each a small set of prototypes.
#
# Here is the tree that the learner (preset `printed`, with small sizes) holds at the end of a
# short synthetic stream with three sudden changes and a tenth of its labels flipped.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig4"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
from matplotlib.patches import ConnectionPatch

from driftlab.reporting.cases import CaseResults
from driftlab.reporting.concept_figure import held_concepts
from driftlab.reporting.plane import area, at_row, class_legend, draw_square
from driftlab.reporting.results import say
from driftlab.reporting.style import GREY, new_figure
from driftlab.streams.generators.drifting import sudden_angles

results = CaseResults(folder, target, settings, overrides)
(run,) = results.runs()
level, stored = run.tables["prototypes"], held_concepts(run)
degrees = sudden_angles(len(run.labels))
groups = {
    "lowered:\nto be removed": level["score"] < 1,
    "unchanged:\nto be clustered": level["score"] == 1,
    "raised:\nto be kept": level["score"] > 1,
}

# %%
figure = new_figure(5.2)
figure.set_layout_engine("none")
canvas = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
canvas.set_axis_off()


def node(text, x, y, parent=None):
    box = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": GREY}
    canvas.text(x, y, text, ha="center", va="center", bbox=box)
    if parent:
        canvas.plot([parent[0], parent[0], x], [parent[1], y, y], color=GREY, linewidth=0.8)
    return x, y


def leaves(parent, count, bottom):
    """A row of panels that hang from a level."""
    for place in range(count):
        panel = figure.add_axes((0.215 + 0.198 * place, bottom, 0.165, 0.229))
        corner = (0.2975 + 0.198 * place, bottom + 0.3)
        line = {"color": GREY, "linewidth": 0.8, "connectionstyle": "angle,angleA=0,angleB=90"}
        canvas.add_artist(ConnectionPatch(parent, corner, "data", zorder=0, **line))
        yield panel


root = node("P-Tree", 0.05, 0.96)
upper = node(
    f"Prototype level\n{len(level['label'])} of at most {run.parameters['max_prototypes']}",
    0.15,
    0.89,
    root,
)
lower = node(
    f"Concept level\n{len(stored)} of at most {run.parameters['max_concepts']}", 0.15, 0.47, root
)
for panel, (title, own) in zip(leaves(upper, 3, 0.56), groups.items(), strict=True):
    size = area(level["members"][own], 8)
    draw_square(panel, level["values"][own], level["label"][own], degrees[-1], size)
    panel.set_title(f"{own.sum()} {title}", loc="center")
for panel, row in zip(leaves(lower, len(stored), 0.14), stored, strict=True):
    concept = at_row(run.tables["concepts"], row)
    draw_square(
        panel, concept["values"], concept["label"], degrees[row - 1], area(concept["members"], 8)
    )
    panel.set_title(f"Row {row:,}:\n{'alarm' if concept['alarm'][0] else 'periodic'}", loc="center")
note = "The upper panels count the prototypes by their score. Larger markers stand for more rows."
figure.legend(handles=class_legend(), loc="lower center", ncols=3, title=note)
results.save_figure(figure)

# %% [markdown]
# ## What we found

# %%
lowered, unchanged, raised = (own.sum() for own in groups.values())
every = len(set(run.tables["concepts"]["row"]))
say(
    f"After {len(run.labels):,} rows the prototype level holds {lowered} prototypes with a lowered "
    f"score, {unchanged} with their starting score and {raised} with a raised one. Together they "
    f"stand for {level['members'].sum():,} rows. The learner stored {every} concepts, and the "
    f"tree keeps the latest {len(stored)}. Only the prototype level ever predicts."
)
