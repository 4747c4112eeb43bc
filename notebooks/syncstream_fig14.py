# %% [markdown]
# # SyncStream, Fig. 14: sensitivity to the chunk size
#
# **The paper shows** accuracy and the number of concepts on Covtype for chunks of 500 to 3,000
# rows. Larger chunks give fewer concepts, and the accuracy stays high.
#
# Under `released` an alarm changes no prototype, so there the chunk size cannot affect accuracy.
# `printed` clears the prototypes on an alarm, and is the real test. The detector sees only the
# rows, so both presets have the same alarms.

# %% tags=["parameters"]
folder = None
target = None

# %%
from driftlab.reporting.results import Results, say
from driftlab.reporting.sensitivity import sensitivity_figure, sensitivity_table

results = Results(folder, target)
table = sensitivity_table(results, "Chunk size")
results.save_figure(sensitivity_figure(results, table, "alarms"))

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
            f"{part.accuracy.max():.4f}. Alarms store {first.alarms} concepts with chunks of "
            f"{first['size']:,} and {last.alarms} with chunks of {last['size']:,}; the number "
            f"{'never rises' if part.alarms.is_monotonic_decreasing else 'sometimes rises'}."
        )
