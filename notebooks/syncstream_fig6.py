# %% [markdown]
# # SyncStream, Fig. 6: sudden drift
#
# **The paper shows** a synthetic stream of a million points with four concepts: the data in each,
# the class means over time, the prototypes, and the four concepts preserved in the P-Tree.
#
# Our boundary makes a quarter turn at each change. The preset is `printed`, with PCA. As Section
# 3.4.2 says, an alarm stores a sample from before the change (`alarm_sample=earlier`).
#
# The paper gives no interval for periodic concepts here; ours is a fifth of the stream.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig6"
synthetic_rows = 1_000_000
seeds = [1, 2, 3, 4, 5]
overrides = {}  # learner -> its changed parameters

# %%
from driftlab.reporting.concept_figure import ON_ALARM, concept_figure, tree_parts
from driftlab.reporting.results import Results, say
from driftlab.reporting.tables import Table
from driftlab.streams.generators.drifting import sudden_angles

results = Results(folder, target, overrides)
rows = results.rows(f"sudden-rows{synthetic_rows}-seed{seeds[0]}")
parts = tree_parts(results, sudden_angles(synthetic_rows))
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
on_alarm = agreement[agreement.part == ON_ALARM]
say(
    f"At each of the four moments at least {least['prototypes']:.1%} of the prototypes lie on "
    f"their class's side of the boundary. Alarms stored {len(on_alarm)} of the concepts that the "
    "tree keeps."
    + (
        f" In each of those at least {on_alarm.right.min():.1%} of the prototypes show the concept "
        "before the change."
        if len(on_alarm)
        else ""
    )
)
