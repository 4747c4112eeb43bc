# %% [markdown]
# # Cellular automata: choosing what the paper leaves out
#
# **The paper gives** no parameters. This notebook chooses them, on seeds that no reported result
# uses. Its choices are frozen by hand in the config, and `all` does not run it.
#
# The primary reading keeps to the paper's explicit words: gradual drift, a predefined threshold,
# Eq. 3, and noise below 16%, since it prints an accuracy of 84%. Among such readings it is the one
# at which *windowing with C4.5* lies nearest the paper's column for it. The automaton plays no
# part.
#
# We try the frozen reading, and every point of the grid that differs from it in one setting or in
# two. If one is nearer, it is to be frozen in its place, and the target run again.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_calibration"
overrides = {}  # learner -> its changed parameters

# %%
import numpy as np
import pandas as pd

from driftlab.experiments.automata import GRIDS
from driftlab.reporting.automata import STRATEGIES
from driftlab.reporting.results import Results, published, say
from driftlab.reporting.tables import Table

results = Results(folder, target, overrides)
cases = results.cases.assign(acc=100 * results.cases.accuracy)
cases.head()

# %% [markdown]
# The distance is a root mean square over k and the three measures. Its units are 3 points of
# accuracy, 0.25 in the logarithm of N_l (the fits from scratch), and 0.5 in that of ct (the mean
# length of a spell below the threshold).

# %%
SETTINGS = list(GRIDS)
paper = published("ca_table1").query("base == 'dt' and strategy == 'windowing'").set_index("k")
runs = cases.query("experiment == 'stream'")
by_k = runs.groupby([*SETTINGS, "k"])[["acc", "fits", "ct"]].mean()
gaps = {
    "acc": by_k.acc.sub(paper.acc, level="k") / 3,
    "fits": np.log(by_k.fits.div(paper.fits, level="k")) / 0.25,
    "ct": np.log(by_k.ct.fillna(1).div(paper.ct, level="k")) / 0.5,
}
distance = ((pd.DataFrame(gaps) ** 2).mean(axis=1).groupby(SETTINGS).mean() ** 0.5).sort_values()
nearest, frozen = distance.index[0], tuple(runs[runs.frozen.eq(True)][SETTINGS].iloc[0])

# %% [markdown]
# All strategies of the primary reading train on at most the same number of rows. As a check on
# that, each also gets a memory of its own, from equally many on offer: the shortest that comes
# within half a point of its best accuracy. Longer ones gain little, and cost much time.

# %%
tuning = (
    cases.query("experiment == 'memory'")
    .groupby(["family", "strategy", "memory"])
    .acc.mean()
    .dropna()
)
enough = tuning >= tuning.groupby(["family", "strategy"]).transform("max") - 0.5
best = enough.groupby(["family", "strategy"]).idxmax()

WORDS = "{}, d = {:g}, speed {:g}, noise {:.0%}, window {:g}, threshold {:g}, gap {:g}"
streams = pd.DataFrame(
    {
        "step": "The stream",
        "setting": WORDS.format(*point),
        "accuracy": by_k.acc[point].mean(),
        "distance": apart,
        "chosen": "yes" * (point == nearest),
    }
    for point, apart in distance.items()
)
memories = pd.DataFrame(
    {
        "step": f"Memory, {family}",
        "setting": f"{STRATEGIES[strategy]}, {memory:g} rows",
        "accuracy": accuracy,
        "chosen": "yes" * (best[family, strategy][-1] == memory),
    }
    for (family, strategy, memory), accuracy in tuning.items()
)
columns = {
    "setting": ("Setting", ""),
    "accuracy": ("Accuracy (%)", ".2f"),
    "distance": ("Distance from the paper", ".3f"),
    "chosen": ("Chosen", ""),
}
results.save_table(Table(pd.concat([streams, memories]), columns, "Calibration.", ("step",)))

# %% [markdown]
# ## What we found

# %%
NATURAL_ENDS = {"table_noise": 0, "dimensions": 4}
edges = [
    name
    for name, value in zip(SETTINGS, nearest, strict=True)
    if name != "drift"
    and value in (runs[name].min(), runs[name].max())
    and value != NATURAL_ENDS.get(name)
]
edges += [f"the memory of {key[1]}" for key in best if key[2] in tuning[key[:2]].index[[0, -1]]]
accuracies = ", ".join(f"{accuracy:.1f}" for accuracy in by_k.acc[nearest])
tuned = (f"{memory:g} for {strategy} ({family})" for family, strategy, memory in best)
say(
    f"The nearest of {len(distance)} readings is: {WORDS.format(*nearest)}. There windowing scores "
    f"{accuracies} for k = 1 to 4, against the paper's {', '.join(f'{a:g}' for a in paper.acc)}.",
    "The config holds this reading." if nearest == frozen else "**The config holds another one.**",
    f"**Extend the grid of {', '.join(edges)}.**"
    if edges
    else "No choice lies on an edge that could be moved.",
    f"The tuned memories are {', '.join(tuned)}.",
)
