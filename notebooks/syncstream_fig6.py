# %% [markdown]
# # SyncStream, Fig. 6: sudden drift
#
# **The paper shows** a synthetic stream of a million points with four concepts: the data in each,
# the class means over time, the prototypes, and the four concepts preserved in the P-Tree.
#
# Our boundary makes a quarter turn at each change. The preset is `printed`, and the figure is of
# the PCA detector's run. The paper gives no interval for periodic concepts here; ours is a fifth
# of the stream.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig6"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
from driftlab.evaluation.statistics import judge_alarms
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.concept_figure import agreement_table, concept_figure, held_concepts
from driftlab.reporting.plane import at_row, on_right_side
from driftlab.reporting.results import say
from driftlab.streams.generators.drifting import SUDDEN_CONCEPTS, sudden_angles, sudden_changes

results = CaseResults(folder, target, settings, overrides)
run, stat_run = results.runs()
stream = results.stream(run.stream)
degrees, changes = sudden_angles(len(stream)), sudden_changes(len(stream))
results.save_figure(concept_figure(stream, degrees, run, results.details["moments"]))

# %%
results.save_table(agreement_table(run, degrees, results.details["moments"]))

# %% [markdown]
# ## What we found

# %%
chunk = run.parameters["chunk_size"]
for name, each in (("PCA", run), ("rank", stat_run)):
    chunks = each.tables["chunks"]
    found = judge_alarms(chunks["row"][chunks["alarm"]], changes, chunk)
    say(
        f"The {name} detector finds {sum(delay <= chunk for delay in found.delays)} of the "
        f"{len(changes)} changes within one chunk, with {found.false_alarms} false alarms. The "
        f"accuracy is {results.totals(each.stream, each.method).accuracy:.4f}."
    )

stored = {row: at_row(run.tables["concepts"], row) for row in held_concepts(run)}
best = [
    max(on_right_side(c, angle).mean() for c in stored.values()) for angle in sorted(set(degrees))
]
say(
    f"The P-Tree ends with {len(stored)} concepts. Each of the {SUDDEN_CONCEPTS} true ones has a "
    f"match among them in which at least {min(best):.1%} of the prototypes are on the right side."
)
on_alarm = {row: concept for row, concept in stored.items() if concept["alarm"][0]}
if on_alarm:
    before, after = (
        sum(on_right_side(c, degrees[row - back]).mean() for row, c in on_alarm.items())
        / len(on_alarm)
        for back in (2 * chunk, 1)
    )
    say(
        "The paper says that an alarm stores the *previous* concept. An alarm comes at the end "
        "of a chunk, when the level has already taken in that chunk, and we summarise its newest "
        f"prototypes. Of those stored on an alarm, {before:.0%} agree with the previous concept "
        f"and {after:.0%} with the new one. (A quarter turn leaves half of the square as it was.)"
    )
