# %% [markdown]
# # Cellular automata, Fig. 2: accuracy under label noise
#
# **The paper shows** the accuracy of windowing, the ensemble and the automaton, each with a
# decision tree, an SVM and ANFIS, at 0 to 40% noise on the hyperplane and Car streams. It says
# that the ensemble leads at first, and that the automaton is the best once there is noise.
#
# This is the primary reading, in which the threshold falls with the noise. The controls are the
# plain window, and a hyperplane without drift, which has fewer seeds.
#
# Accuracy against noisy labels must fall with the noise. The table also has it against the true
# ones.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_fig2"
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import (
    BASES,
    STRATEGIES,
    draw_against_noise,
    family_title,
    over_seeds,
)
from driftlab.reporting.escaping import for_figure, for_markdown
from driftlab.reporting.results import Results, say
from driftlab.reporting.style import letter, new_figure
from driftlab.reporting.tables import NOT_RUN, Table

results = Results(folder, target, overrides)
runs = results.cases.assign(base=results.cases.base.map(BASES))
runs["stream"] = runs.apply(family_title, axis=1).mask(
    runs.experiment == "no drift", "Hyperplane without drift"
)
runs.head()

# %%
present = runs.dropna(subset="accuracy")
figure = new_figure(0.5 + 2.1 * present.stream.nunique())
blocks, panels = figure.subfigures(present.stream.nunique(), squeeze=False).flat, []
for block, (stream, part) in zip(blocks, present.groupby("stream", sort=False), strict=True):
    block.suptitle(for_figure(stream), x=0.01, ha="left")
    line = block.subplots(1, runs.base.nunique(), sharey=True, squeeze=False)[0]
    for panel, (base, own) in zip(line, part.groupby("base", sort=False), strict=True):
        draw_against_noise(panel, own, "accuracy", "strategy")
        panel.set(title=base, ylabel="Accuracy, with 95% interval")
    panels += list(line)
letter(panels)
handles, names = panels[0].get_legend_handles_labels()
figure.legend(handles, map(STRATEGIES.get, names), loc="outside lower center", ncols=4)
results.save_figure(figure)

# %% [markdown]
# All strategies see the same streams, so their differences are paired by seed.

# %%
CASE = ["stream", "base", "noise"]
noisy, clean = (
    runs.pivot(index=[*CASE, "seed"], columns="strategy", values=score).reindex(
        index=pd.MultiIndex.from_frame(runs[[*CASE, "seed"]].drop_duplicates()), columns=STRATEGIES
    )
    for score in ("accuracy", "clean_accuracy")
)
leads = noisy.rsub(noisy.ca, axis=0).drop(columns="ca").add_prefix("ca_minus_")
frame = over_seeds(
    pd.concat([noisy, clean.add_suffix("_clean"), leads], axis=1), CASE
).reset_index()

columns = {"noise": ("Noise", ".0%")} | {name: (title, ".4f") for name, title in STRATEGIES.items()}
for name in leads:
    rival = STRATEGIES[name.removeprefix("ca_minus_")].lower()
    columns |= {name: (f"Automaton, less {rival}", "+.4f"), f"{name}_margin": ("±", ".4f")}
caption = (
    "Accuracy against the stream's labels: means over seeds, with the "
    "margins of paired 95% intervals."
)
cells = frame.astype(object).fillna(dict.fromkeys(STRATEGIES, NOT_RUN))
results.save_table(Table(cells, columns, caption, ("stream", "base")))

# %% [markdown]
# ## What we found

# %%
means = 100 * frame.query("noise > 0").groupby("stream", sort=False)[list(leads)].mean()
sentences = [
    "On “{}” it is {:+.1f}, {:+.1f} and {:+.1f}.".format(for_markdown(stream), *lead)
    for stream, lead in means.dropna().iterrows()
]
say(
    "How many points does the automaton lead windowing, the ensemble and the plain window by, "
    "with noise? " + " ".join(sentences)
)
