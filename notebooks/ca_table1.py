# %% [markdown]
# # Cellular automata, Table 1: drifting concepts
#
# **The paper shows** three measures on hyperplanes with k = 1 to 4 drifting weights: the accuracy
# (acc), the number of fits from scratch (N_l), and the convergence time (ct), which we take as the
# mean length of a spell below the threshold. It says that the automaton almost always wins on all.
#
# The paper gives almost no parameters. Our *primary reading* keeps to its explicit words, and is
# the one at which windowing with C4.5 came nearest the paper, on other seeds. Nothing was chosen by
# how the automaton does. Two controls are ours: a plain window of 2,000 rows, and k = 0.
#
# All strategies refit on the same trigger. An ensemble that refits on every chunk would have a
# constant N_l, which the paper's has not.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_table1"
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import BASES, STRATEGIES, over_seeds
from driftlab.reporting.results import Results, published, say
from driftlab.reporting.tables import Table, Views

results = Results(folder, target, overrides)
runs = results.cases.assign(acc=100 * results.cases.accuracy)
runs.head()

# %% [markdown]
# All strategies see the same streams, so their differences are paired by seed.

# %%
MEASURES = {"acc": ("acc", ".1f"), "ct": ("ct", ".0f"), "fits": ("N_l", ".0f")}
CELL = ["base", "k", "strategy"]

values = runs.set_index([*CELL, "seed"])[list(MEASURES)]
automaton = values.xs("ca", level="strategy").reindex(values.index.droplevel("strategy"))
measured = over_seeds(values.add_suffix("_measured"), CELL)
leads = over_seeds((automaton.to_numpy() - values).add_suffix("_ca_minus_this"), CELL)
paper = published("ca_table1").set_index(CELL).add_suffix("_published")
frame = measured.join(leads.drop("ca", level="strategy")).join(paper)

parts = ("published", "measured", "measured_margin", "ca_minus_this", "ca_minus_this_margin")
frame = frame[[f"{measure}_{part}" for measure in MEASURES for part in parts]].reset_index()
frame = frame.sort_values("base", key=lambda bases: pd.factorize(bases)[0], kind="stable")

# %% [markdown]
# The CSV has all of that, with margins. A reader gets the paper's shape, and then the controls.


# %%
def side_by_side(rows, strategies, caption):
    columns, cells = {"k": ("k", "d")}, {}
    for strategy in strategies:
        own = rows[rows.strategy == strategy].set_index(["base", "k"])
        for measure, (heading, number) in MEASURES.items():
            ours = own[f"{measure}_measured"].map(f"{{:{number}}}".format, na_action="ignore")
            theirs = own[f"{measure}_published"].map(" ({:g})".format, na_action="ignore")
            cells[strategy + measure] = ours.astype(object).fillna("–") + theirs.astype(
                object
            ).fillna("")
            first = measure == "acc"
            columns[strategy + measure] = (f"{STRATEGIES[strategy]}, " * first + heading, "s")
    table = pd.DataFrame(cells).reset_index().replace({"base": BASES})
    return Table(table, columns, caption, ("base",))


first = runs.iloc[0]
caption = (
    "Measured, and in brackets as published; acc is in per cent. Ours are means over "
    f"{runs.seed.nunique()} seeds, with {first.drift} drift, d = {first.dimensions}, speed "
    f"{first.speed:g}, {first.noise:.0%} noise and a window of {first.window} rows."
)
tables = [side_by_side(frame.query("k > 0"), ("windowing", "ensemble", "ca"), caption)]

controls = frame.query("k == 0 or strategy == 'plain'").assign(
    control=lambda rows: rows.strategy.map(STRATEGIES) + ", k = " + rows.k.astype(str)
)
by_base = controls.pivot(index=["k", "control"], columns="base", values="acc_measured")[
    runs.base.unique()
]
columns = {"control": ("Control", "")} | {base: (BASES[base], ".1f") for base in by_base}
tables.append(Table(by_base.reset_index(), columns, "Added here: the controls' accuracy."))
results.save_table(Views(frame.replace({"base": BASES, "strategy": STRATEGIES}), tables))

# %% [markdown]
# ## What we found

# %%
printed = frame.dropna(subset="acc_published").set_index(CELL)
calibrated = printed.query("base == 'dt' and strategy == 'windowing'")
if len(calibrated):
    first, last = calibrated.iloc[0], calibrated.iloc[-1]
    say(
        "From k = 1 to 4, windowing with C4.5 falls by "
        f"{first.acc_measured - last.acc_measured:.1f} points, and the paper's by "
        f"{first.acc_published - last.acc_published:g}. That column was calibrated on, and is no "
        "evidence."
    )
others = printed.drop(calibrated.index)
level = others.acc_measured - others.acc_published
falls = (others.xs(1, level="k") - others.xs(4, level="k"))[["acc_measured", "acc_published"]]
say(
    f"**In level,** the other {len(level)} accuracies lie {level.abs().mean():.1f} points from the "
    f"paper's on average, and {(level < 0).sum()} are below it. **In trend,** "
    f"{(falls.acc_measured > 0).sum()} of those {len(falls)} columns fall with k, by "
    f"{falls.acc_measured.mean():.1f} points on average, where the paper's fall by "
    f"{falls.acc_published.mean():.1f}."
)
best = frame.query("k > 0").sort_values("acc_measured").groupby(["base", "k"]).strategy.last()
say(
    f"The plain window is more accurate than all three strategies in {(best == 'plain').sum()} of "
    f"{len(best)} rows."
)
