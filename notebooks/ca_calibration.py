# %% [markdown]
# # Cellular automata: choosing what the paper leaves out
#
# **The paper gives** no parameters. This notebook chooses them in two steps, on seeds that no
# reported result uses. Its choices are frozen by hand in the config, and `all` does not run it.
#
# 1. The hyperplane's dimensions and speed, and the noise of Table 1, are the point of a declared
#    grid at which *windowing with C4.5* lies nearest the paper's four accuracies for it. The
#    automaton plays no part in this.
# 2. Each strategy gets the same number of values for one parameter, the length of its memory. For
#    each kind of stream it takes the one that is best for its own accuracy, averaged over base
#    learners and noise levels. This step uses the hyperplane that is frozen in the config.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_calibration"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import STRATEGIES
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.results import published, say
from driftlab.reporting.tables import Table

results = CaseResults(folder, target, settings, overrides)
cases, settings = results.cases(), results.settings
printed = (
    published("ca_table1").query("base == 'dt' and strategy == 'windowing'").set_index("k").acc
)

grid = ["dimensions", "speed", "noise"]
by_k = 100 * cases[cases.stage == "stream"].pivot_table("accuracy", grid, "k")
distance = ((by_k - printed) ** 2).mean(axis=1) ** 0.5
tuning = (
    cases[cases.stage == "memory"]
    .groupby(["family", "strategy", "memory"])
    .accuracy.mean()
    .dropna()
)
best = tuning.groupby(["family", "strategy"]).idxmax()

streams = (
    {
        "step": "The stream",
        "setting": "d = {:g}, speed {:g}, noise {:.0%}".format(*point),
        "accuracy": by_k.loc[point].mean(),
        "distance": apart,
        "chosen": "yes" if point == distance.idxmin() else "",
    }
    for point, apart in distance.sort_values().items()
)
memories = (
    {
        "step": f"Memory, {key[0]}",
        "setting": f"{STRATEGIES[key[1]]}, {key[2]:g} rows",
        "accuracy": 100 * accuracy,
        "chosen": "yes" if key in set(best) else "",
    }
    for key, accuracy in tuning.items()
)
columns = {
    "setting": ("Setting", ""),
    "accuracy": ("Accuracy (%)", ".2f"),
    "distance": ("Distance from the paper", ".2f"),
    "chosen": ("Chosen", ""),
}
caption = "Calibration. The distance is the root mean square over k, in percentage points."
results.save_table(Table(pd.DataFrame([*streams, *memories]), columns, caption, ("step",)))

# %% [markdown]
# ## What we found

# %%
point = distance.idxmin()
chosen = dict(zip(("dimensions", "speed", "table_noise"), point, strict=True))
frozen = {name: settings[name] for name in chosen}
for family, strategy, memory in best:
    chosen[f"memory.{family}.{strategy}"] = memory
    frozen[f"memory.{family}.{strategy}"] = settings["memory"][family][strategy]
stale = [
    f"- `{name}` is {frozen[name]:g}, not {v:g}" for name, v in chosen.items() if v != frozen[name]
]
say(
    "The nearest stream has d = {:g}, speed {:g} and {:.0%} noise. ".format(*point)
    + f"There windowing scores {', '.join(f'{a:.1f}' for a in by_k.loc[point])} for k = 1 to 4, "
    f"against the paper's {', '.join(f'{a:g}' for a in printed)}.",
    "The config differs from these choices:"
    if stale
    else "The config holds exactly these choices.",
    "\n".join(stale),
)
