# %% [markdown]
# # The two papers' methods on each other's streams
#
# **Neither paper shows** this. SyncStream and the Hoeffding adaptive tree run on the noisy streams
# of the cellular-automata paper, with their defaults. So does the ensemble in its usual form,
# refitted on every chunk. Then the automaton and its rivals run on real streams of the SyncStream
# paper, with their own defaults, beside the plain baselines.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_comparison"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import (
    BASES,
    STRATEGIES,
    draw_against_noise,
    estimate,
    family_titles,
)
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.escaping import for_figure, for_markdown
from driftlab.reporting.results import COMMON_FIRST_ROW, say
from driftlab.reporting.style import letter, line_style, mark_not_run, new_figure
from driftlab.reporting.tables import NOT_RUN, Table

results = CaseResults(folder, target, settings, overrides)
cases, settings = results.cases(), results.settings
families = family_titles(settings)
names = cases.label.fillna(cases["style"].map(STRATEGIES))
cases["label"] = names + (" with " + cases.base.map(BASES)).fillna("")
cases["title"] = cases.family.map(families).fillna(cases.stream.map(results.streams))

rows = []
for (title, noise, label), part in cases.groupby(
    ["title", "noise", "label"], sort=False, dropna=False
):
    row = {"stream": title, "noise": noise, "method": label, "style": part["style"].iloc[0]}
    rows.append(row | estimate("accuracy", part.accuracy) | {"kappa_t": part.kappa_t.mean()})
frame = pd.DataFrame(rows)
noisy, real = frame[frame.noise.notna()], frame[frame.noise.isna()]

# %%
figure = new_figure(6.6)
upper, lower = figure.subfigures(2)
curves = upper.subplots(1, len(families), sharey=True)
for panel, title in zip(curves, families.values(), strict=True):
    panel.set(title=for_figure(title.replace(", ", ",\n")), xlabel="Noise (%)")
    part = noisy[noisy.stream == title]
    if (part.accuracy == NOT_RUN).any():
        mark_not_run(panel)
        continue
    # One line for the automaton, with the base learner that the ensemble has too.
    for label in part.drop_duplicates("style").method:
        own = part[part.method == label]
        draw_against_noise(panel, own, "accuracy", own["style"].iloc[0], label=label)
curves[0].set_ylabel("Accuracy, with 95% interval")
upper.legend(*curves[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)

dots = lower.subplots(1, real.stream.nunique(), sharey=True, squeeze=False)[0]
for panel, (title, part) in zip(dots, real.groupby("stream", sort=False), strict=True):
    panel.set(title=for_figure(title), xlabel="Accuracy", ylim=(len(part) - 0.5, -0.5))
    panel.set_yticks(range(len(part)), part.method)
    if (part.accuracy == NOT_RUN).any():
        mark_not_run(panel)
        continue
    panel.scatter(
        part.accuracy, range(len(part)), 22, [line_style(s)["color"] for s in part["style"]]
    )
    for reference in part.accuracy[part["style"] == "no-change"]:
        panel.axvline(reference, **line_style("no-change"), lw=0.8)
    panel.grid()
letter([*curves, *dots])
results.save_figure(figure)

# %%
columns = {
    "method": ("Method", ""),
    "noise": ("Noise", ".0%"),
    "accuracy": ("Accuracy", ".4f"),
    "accuracy_margin": ("±", ".4f"),
    "kappa_t": ("Kappa-temporal", ".3f"),
}
caption = (
    f"Accuracy from row {COMMON_FIRST_ROW} on. For the noisy streams it is a mean over "
    f"{len(settings['seeds'])} seeds, with the margin of its 95% interval."
)
results.save_table(Table(frame.drop(columns="style"), columns, caption, ("stream",)))

# %% [markdown]
# ## What we found


# %%
def ranking(part):
    ranked = part.sort_values("accuracy", ascending=False)
    return "; ".join(f"{row.method} {row.accuracy:.3f}" for row in ranked.itertuples())


for title, part in frame.groupby("stream", sort=False):
    name = f"**{for_markdown(title)}**"
    if (part.accuracy == NOT_RUN).any():
        say(f"{name} was not run: its file could not be had.")
    elif part.noise.isna().all():
        say(f"{name}: {ranking(part)}.")
    else:
        ends = sorted({part.noise.min(), part.noise.max()})
        say(name, "\n".join(f"- At {n:.0%} noise: {ranking(part[part.noise == n])}." for n in ends))
