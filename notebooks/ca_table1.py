# %% [markdown]
# # Cellular automata, Table 1: drifting concepts
#
# **The paper shows**, for hyperplanes with k = 1 to 4 drifting weights, each strategy's accuracy
# (acc), convergence time (ct) and number of fits from scratch (N_l). It says that the automaton is
# almost always more accurate, converges sooner and relearns less.
#
# The paper gives neither the stream's parameters nor the learners', so its digits cannot be
# expected, and we test its orderings. Here all three strategies refit on the same trigger; an
# ensemble that refits on every chunk would have a constant N_l, which the paper's has not.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_table1"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import BASES, RIVALS, STRATEGIES, estimate, tally
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.results import published, say
from driftlab.reporting.tables import Table

results = CaseResults(folder, target, settings, overrides)
cases, settings = results.cases(), results.settings
cases["acc"] = 100 * cases.accuracy
printed = published("ca_table1").set_index(["base", "k", "strategy"])
MEASURES = {"acc": "acc (%)", "ct": "ct", "fits": "N_l"}

rows = []
for base in settings["bases"]:
    for k, part in cases[cases.base == base].groupby("k"):
        for strategy, name in STRATEGIES.items():
            row = {"base": BASES[base], "k": k, "strategy": name}
            for measure in MEASURES:
                seeds = part.pivot(index="seed", columns="strategy", values=measure)
                row[f"{measure}_published"] = printed.loc[(base, k, strategy), measure]
                row |= estimate(f"{measure}_measured", seeds[strategy])
                if strategy in RIVALS:
                    row |= estimate(f"{measure}_ca_minus_this", seeds["ca"] - seeds[strategy])
            rows.append(row)
frame = pd.DataFrame(rows)

columns = {"k": ("k", "d"), "strategy": ("Strategy", "")}
for measure, heading in MEASURES.items():
    columns |= {
        f"{measure}_published": (f"{heading}, published", "g"),
        f"{measure}_measured": (f"{heading}, measured", ".1f"),
        f"{measure}_measured_margin": ("±", ".1f"),
        f"{measure}_ca_minus_this": ("Automaton, less this", "+.1f"),
        f"{measure}_ca_minus_this_margin": ("±", ".1f"),
    }
caption = (
    "Table 1 of Hashemi and others, published beside measured. Ours are means over "
    f"{len(settings['seeds'])} seeds of {settings['rows']:,} synthetic rows (d = "
    f"{settings['dimensions']}, speed {settings['speed']}, {settings['table_noise']:.0%} noise), "
    "with the margins of 95% intervals. The differences are paired by seed."
)
results.save_table(Table(frame, columns, caption, ("base",)))

# %% [markdown]
# ## What we found
#
# "Clearly" means that the paired 95% interval excludes zero. Each count is over base learners
# and k. The paper's claims are a higher acc, a lower ct and a lower N_l.

# %%
for rival in RIVALS:
    part = frame[frame.strategy == STRATEGIES[rival]]
    findings = (
        f"- {heading} is {tally(part, f'{m}_ca_minus_this')}." for m, heading in MEASURES.items()
    )
    say(f"**The automaton against {rival}**", "\n".join(findings))

by_k = frame.groupby("k")[["acc_published", "acc_measured"]].mean()
say(
    f"From k = {by_k.index[0]} to {by_k.index[-1]} the paper's mean accuracy goes from "
    f"{by_k.acc_published.iloc[0]:.1f}% to {by_k.acc_published.iloc[-1]:.1f}%, and ours from "
    f"{by_k.acc_measured.iloc[0]:.1f}% to {by_k.acc_measured.iloc[-1]:.1f}%."
)
