# %% [markdown]
# # SyncStream, Fig. 5: gradual drift
#
# **The paper shows** a synthetic stream of a million points whose boundary turns steadily: the
# data at four moments, the class means over time, the prototypes at those moments, and the
# concepts stored every 25,000 rows. It says that the prototypes follow the concept.
#
# The paper gives no speed. Our line makes one full turn. The preset is `printed`, with PCA.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig5"
synthetic_rows = 1_000_000
seeds = [1, 2, 3, 4, 5]
overrides = {}  # learner -> its changed parameters

# %%
from driftlab.reporting.concept_figure import concept_figure, tree_parts
from driftlab.reporting.results import Results, say
from driftlab.reporting.tables import Table
from driftlab.streams.generators.drifting import gradual_angles

results = Results(folder, target, overrides)
rows = results.rows(f"gradual-rows{synthetic_rows}-seed{seeds[0]}")
parts = tree_parts(results, gradual_angles(synthetic_rows))
results.save_figure(concept_figure(rows, parts))

# %% [markdown]
# A prototype is right if it lies on its class's side of the boundary that is drawn with it.

# %%
agreement = parts.groupby(["part", "row"], sort=False).right.agg(size="size", right="mean")
agreement = agreement.reset_index().eval("right_margin = 1.96 * sqrt(right * (1 - right) / size)")
columns = {
    "part": ("Part of the P-Tree", ""),
    "row": ("After row", ",d"),
    "size": ("Prototypes", "d"),
    "right": ("On the right side", ".1%"),
    "right_margin": ("±", ".1%"),
}
caption = "Agreement with the concept of the time, or for an alarm with the one before it."
results.save_table(Table(agreement, columns, caption))

# %% [markdown]
# ## What we found

# %%
least = agreement.groupby("part").right.min()
say(
    f"At each of the four moments at least {least['prototypes']:.1%} of the prototypes lie on "
    "their class's side of the boundary, and in each concept that the tree keeps at least "
    f"{least.drop('prototypes').min():.1%}."
)
