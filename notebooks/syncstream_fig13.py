# %% [markdown]
# # SyncStream, Fig. 13: sensitivity to the number of prototypes
#
# **The paper shows** accuracy and running time on Covtype for maxP from 500 to 3,000. The accuracy
# is "quite stable", and the time grows gradually with the nearest-neighbour search.
#
# We run the whole stream with both readings of the paper. Each time is of one run, perhaps beside
# another job, so small differences mean little.

# %% tags=["parameters"]
folder = None
target = None

# %%
from driftlab.reporting.results import Results, say
from driftlab.reporting.sensitivity import sensitivity_figure, sensitivity_table

results = Results(folder, target)
table = sensitivity_table(results, "maxP")
results.save_figure(sensitivity_figure(results, table, "seconds"))

# %%
results.save_table(table)

# %% [markdown]
# ## What we found

# %%
if not results.was_run(*results.streams):
    say("Not run: the stream's file could not be had.")
else:
    for preset, part in table.frame.sort_values("size").groupby("preset"):
        first, last = part.iloc[0], part.iloc[-1]
        say(
            f"With `{preset}` the accuracy lies between {part.accuracy.min():.4f} and "
            f"{part.accuracy.max():.4f}, a range of "
            f"{part.accuracy.max() - part.accuracy.min():.4f}, and is best at maxP = "
            f"{part['size'][part.accuracy.idxmax()]:,}. From maxP = {first['size']:,} to "
            f"{last['size']:,} the time goes from {first.seconds:.2f} s to {last.seconds:.2f} s."
        )
