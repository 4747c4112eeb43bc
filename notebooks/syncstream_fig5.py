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
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.concept_figure import agreement_table, concept_figure, held_concepts
from driftlab.reporting.plane import at_row, on_right_side
from driftlab.reporting.results import say
from driftlab.streams.generators.drifting import gradual_angles

results = CaseResults(folder, target, settings, overrides)
run = results.runs()[0]
stream, moments = results.stream(run.stream), results.details["moments"]
degrees = gradual_angles(len(stream))
results.save_figure(concept_figure(stream, degrees, run, moments))

# %%
results.save_table(agreement_table(run, degrees, moments))

# %% [markdown]
# ## What we found


# %%
def agreement(table, rows):
    shares = [
        on_right_side(at_row(run.tables[table], row), degrees[row - 1]).mean() for row in rows
    ]
    return f"{min(shares):.1%} to {max(shares):.1%}"


say(
    f"Over {len(stream):,} rows the accuracy is "
    f"{results.totals(run.stream, run.method).accuracy:.4f}, with "
    f"{run.tables['chunks']['alarm'].sum()} alarms. At the four moments "
    f"{agreement('prototypes', moments)} of the prototypes lie on their class's side of the "
    "boundary.",
    f"{len(set(run.tables['concepts']['row']))} concepts were stored, and the P-Tree keeps the "
    f"last {len(held_concepts(run))}. {agreement('concepts', held_concepts(run))} of their "
    "prototypes agree with the boundary of their time.",
)
