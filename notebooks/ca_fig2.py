# %% [markdown]
# # Cellular automata, Fig. 2: accuracy under label noise
#
# **The paper shows** the accuracy of windowing, the ensemble and the automaton, each with a
# decision tree, an SVM and ANFIS, at 0 to 40% noise on the hyperplane and Car streams. It says
# that the ensemble leads at first, and that the automaton is the best once there is noise.
#
# The paper does not say whether the chain's state attribute is among the features, so we run
# both. All strategies see the same streams, which makes their differences paired. Accuracy
# against noisy labels must fall with the noise, so we also score against the true ones.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_fig2"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import (
    BASES,
    RIVALS,
    STRATEGIES,
    draw_against_noise,
    estimate,
    family_titles,
    tally,
)
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.escaping import for_figure, for_markdown
from driftlab.reporting.results import say
from driftlab.reporting.style import letter, mark_not_run, new_figure
from driftlab.reporting.tables import NOT_RUN, Table

results = CaseResults(folder, target, settings, overrides)
cases, settings = results.cases(), results.settings
families = family_titles(settings)

rows = []
for (family, base, noise), part in cases.groupby(["family", "base", "noise"], sort=False):
    row = {"stream": families[family], "base": BASES[base], "noise": noise}
    noisy, clean = (
        part.pivot(index="seed", columns="strategy", values=v)
        for v in ("accuracy", "clean_accuracy")
    )
    for strategy in STRATEGIES:
        row |= estimate(strategy, noisy[strategy]) | estimate(f"{strategy}_clean", clean[strategy])
    for rival in RIVALS:
        row |= estimate(f"ca_minus_{rival}", noisy["ca"] - noisy[rival])
    rows.append(row)
frame = pd.DataFrame(rows)

# %%
figure = new_figure(7)
blocks = figure.subfigures(len(families))
panels = []
for block, title in zip(blocks, families.values(), strict=True):
    block.suptitle(for_figure(title), x=0.01, ha="left")
    line = block.subplots(1, len(settings["bases"]), sharey=True, squeeze=False)[0]
    line[0].set_ylabel("Accuracy, with 95% interval")
    for panel, base in zip(line, settings["bases"], strict=True):
        part = frame[(frame.stream == title) & (frame.base == BASES[base])]
        panel.set(title=BASES[base], xlabel="Noise (%)")
        panels.append(panel)
        if (part.ca == NOT_RUN).any():
            mark_not_run(panel)
            continue
        for strategy, name in STRATEGIES.items():
            faint = {"alpha": 0.35, "fillstyle": "none", "linewidth": 0.8}
            draw_against_noise(panel, part, f"{strategy}_clean", strategy, **faint)
            draw_against_noise(panel, part, strategy, strategy, label=name)
letter(panels)
note = "Strong: against the stream's noisy labels. Faint: against the true labels."
figure.legend(
    *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, title=note
)
results.save_figure(figure)

# %%
columns = {"noise": ("Noise", ".0%")}
for strategy, name in STRATEGIES.items():
    columns |= {strategy: (name, ".4f"), f"{strategy}_margin": ("±", ".4f")}
for rival in RIVALS:
    columns |= {
        f"ca_minus_{rival}": (f"Automaton, less {rival}", "+.4f"),
        f"ca_minus_{rival}_margin": ("±", ".4f"),
    }
caption = (
    f"Accuracy against the stream's labels: means over {len(settings['seeds'])} seeds, with the "
    "margins of 95% intervals. The differences are paired by seed."
)
results.save_table(Table(frame, columns, caption, ("stream", "base")))

# %% [markdown]
# ## What we found
#
# "Clearly" means that the paired 95% interval excludes zero. Each count is over base learners and
# noise levels.

# %%
for title, part in frame.groupby("stream", sort=False):
    if (part.ca == NOT_RUN).any():
        say(f"**{for_markdown(title)}** was not run: its file could not be had.")
        continue
    halves = {"Without noise": part[part.noise == 0], "With noise": part[part.noise > 0]}
    findings = (
        f"- {when}, the automaton's accuracy against {rival} is {tally(half, f'ca_minus_{rival}')}."
        for when, half in halves.items()
        for rival in RIVALS
        if len(half)
    )
    say(f"**{for_markdown(title)}**", "\n".join(findings))
