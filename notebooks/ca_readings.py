# %% [markdown]
# # Cellular automata: every claim under every reading
#
# **The paper** leaves so much unsaid that one failed reading proves little. Here each claim is put
# to the other readings too, with fewer seeds, and on Fig. 2's claims with C4.5 alone. A star marks
# an exploratory reading: one that was chosen after the automaton's losses were known.
#
# Each point is the automaton's mean lead over a rival, on the side that the paper claims if it lies
# in the shaded half. The lines are paired 95% intervals over seeds.
#
# The relative threshold lies 1.5 standard errors below a strategy's own long-run accuracy. The
# config has each reading's settings, under `automata.readings`.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "ca_readings"
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd

from driftlab.reporting.automata import BASES, VALID, over_seeds, scene_rows
from driftlab.reporting.claims import by_reading
from driftlab.reporting.escaping import for_figure
from driftlab.reporting.results import Results, say
from driftlab.reporting.style import BLACK, GREEN, PALETTE, letter, new_figure
from driftlab.reporting.tables import NOT_RUN, Table, Views

results = Results(folder, target, overrides)
runs = results.cases.assign(acc=100 * results.cases.accuracy, base=results.cases.base.map(BASES))
runs["label"] += runs.exploratory.map({True: " *", False: ""})
runs["streams"] = runs.family.replace({"visible": "chain", "hidden": "chain"})
runs.head()

# %% [markdown]
# We bring all three experiments into one long table, with a value for each seed. A claim's
# `case` is a number of drifting weights, a noise level or a region.

# %%
READING = ["streams", "reading", "label", "exploratory", "base"]
RUN = [*READING, "seed", "strategy"]

drift = runs.query("experiment == 'drift' and k > 0").rename(columns={"k": "case"})
drift = drift.melt([*RUN, "case"], ["acc", "ct", "fits"], "measure")
noise = runs.query("experiment == 'noise'").rename(columns={"noise": "case", "acc": "value"})
noise["measure"] = noise.case.gt(0).map({True: "noisy", False: "clean"})
scenes = pd.DataFrame(
    {name: getattr(case, name) for name in RUN}
    | {"case": region, "measure": "valid" if region in VALID else "outdated", "value": 100 * kept}
    for case in runs.query("experiment == 'scene' and k > 0").itertuples()
    for region, kept in scene_rows(results.run(case.file), case)
    .query("old")
    .groupby("region")
    .used.mean()
    .items()
)
values = pd.concat([drift, noise[drift.columns], scenes]).astype({"case": str})

KEYS = [*READING, "measure", "case", "seed"]
rivals = values.query("strategy != 'ca'").rename(columns={"strategy": "rival"})
leads = rivals.merge(values.query("strategy == 'ca'"), on=KEYS, suffixes=("_rival", ""))
# The claim on outdated rows has no rival: it is that the automaton keeps at most half.
leads["difference"] = leads.value - leads.value_rival.mask(leads.measure == "outdated", 50)

CLAIM = [*READING, "measure", "rival"]
frame = over_seeds(
    leads.set_index([*CLAIM, "case"])[["difference"]], [*CLAIM, "case"]
).reset_index()
by_seed = leads.groupby([*CLAIM, "seed"], sort=False)[["difference"]].mean()
pooled = over_seeds(by_seed, CLAIM).reset_index().dropna(subset="difference")

# %%
# A panel's measure, its rival, its title, and the sign that the paper claims.
NOISE = [
    ("noisy", "windowing", "With noise,\nless windowing", 1),
    ("noisy", "ensemble", "With noise,\nless ensemble", 1),
    ("clean", "ensemble", "Without noise,\nless ensemble", -1),
    (
        "noisy",
        "plain",
        "With noise, less\nplain window",
        0,
    ),  # a control, of which it claims nothing
]
DRIFT = {"acc": ("acc (points)", 1), "ct": ("ct (rows)", -1), "fits": ("N_l (fits)", -1)}
SCENE = [
    ("valid", "windowing", "Valid rows kept (%),\nagainst windowing", 1),
    ("outdated", "windowing", "Outdated rows kept (%),\nagainst one half", -1),
]
BLOCKS = [
    *(
        ("hyperplane", f"Table 1, against {words}", [(m, rival, *DRIFT[m]) for m in DRIFT])
        for rival, words in {"windowing": "windowing", "ensemble": "the ensemble"}.items()
    ),
    ("hyperplane", "Fig. 2: points of accuracy on the hyperplane", NOISE),
    ("chain", "Fig. 2: points of accuracy on the Markov chain", NOISE),
    ("scene", "Fig. 1", SCENE),
]
blocks = [block for block in BLOCKS if block[0] in set(pooled.streams)]
heights = [0.8 + 0.19 * pooled[pooled.streams == on].reading.nunique() for on, *_ in blocks]
bases = dict(
    zip(runs.base.unique(), zip(PALETTE, "os^", (-0.24, 0, 0.24), strict=False), strict=False)
)

figure, panels = new_figure(sum(heights) + 0.3), []
for block, (on, title, claims) in zip(
    figure.subfigures(len(blocks), height_ratios=heights), blocks, strict=True
):
    block.suptitle(title, x=0.01, ha="left", weight="bold", size=8)
    readings = pooled[pooled.streams == on].drop_duplicates("reading")
    places = pd.Series(range(len(readings)), readings.reading)
    line = block.subplots(1, len(claims), sharey=True)
    line[0].set_yticks(places, map(for_figure, readings.label))
    for panel, (measure, rival, heading, sign) in zip(line, claims, strict=True):
        own = pooled[(pooled.streams == on) & (pooled.measure == measure) & (pooled.rival == rival)]
        for base, part in own.groupby("base", sort=False):
            colour, marker, shift = bases[base]
            y, margins = part.reading.map(places) + shift, part.difference_margin.fillna(0)
            panel.errorbar(
                part.difference,
                y,
                xerr=margins,
                fmt=marker,
                color=colour,
                ms=2.5,
                lw=0.7,
                label=base,
            )
        panel.axvline(0, color=BLACK, linewidth=0.7)
        low, high = panel.get_xlim()
        low, high = min(low, -0.1 * high), max(high, -0.1 * low)
        panel.axvspan(0, {1: high, -1: low, 0: 0}[sign], color=GREEN, alpha=0.1, linewidth=0)
        panel.set(title=heading, xlim=(low, high), ylim=(len(places) - 0.5, -0.5))
        panel.grid(axis="y")
    panels += list(line)
letter(panels)
figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
results.save_figure(figure)

# %% [markdown]
# The CSV has every case. A reader gets each claim's verdict under each reading, by the report's
# rule.

# %%
verdicts = by_reading(frame)
columns = {"label": ("Reading", ""), "measured": ("Measured", ""), "verdict": ("Verdict", "")}
caption = "Each statement under each reading. A star marks an exploratory reading."
cells = frame.astype(object).fillna({"difference": NOT_RUN})
results.save_table(Views(cells, [Table(verdicts, columns, caption, ("claim",))]))

# %% [markdown]
# On a stream without drift every change that the sign test reports is a false alarm. The test is
# run at each fit but the first.

# %%
still = runs.query("experiment == 'drift' and k == 0 and strategy == 'ca'").eval("tests = fits - 1")
alarms = still.groupby(["reading", "label"], sort=False)[["changes", "tests"]].sum()
alarms.eval("rate = changes / tests")

# %% [markdown]
# ## What we found


# %%
def span(selection):
    """Of the automaton's lead with the first base learner, over some readings."""
    own = pooled[pooled.base == runs.base.iloc[0]].query(selection).difference
    return f"{own.min():+.1f} to {own.max():+.1f} points" if len(own) else "unknown"


PLANE, CHAIN = (
    "streams == 'hyperplane' and measure == ",
    "streams == 'chain' and measure == 'noisy'",
)
against = {name: f" and rival == '{name}'" for name in ("windowing", "ensemble", "plain")}
BOX = " and not exploratory"
spans = {
    "noisy": span(PLANE + "'noisy'" + against["windowing"]),
    "box": span(CHAIN + BOX + against["windowing"]),
    "clean": span(PLANE + "'clean'" + against["ensemble"]),
    "plain": span("measure == 'noisy'" + against["plain"]),
}
say(
    "**What the automaton is good for.** It filters noisy labels where the lattice is fine. On "
    f"noisy hyperplanes with {runs.base.iloc[0]} it gains {spans['noisy']} on windowing, "
    "depending on the reading. After a change it also keeps more of the valid old rows.",
    "**Where it fails.** On a coarse lattice such as Car's, the box of Eq. 3 outvotes the small "
    f"classes, and it scores {spans['box']} against windowing. Without noise the filter only "
    f"removes good rows, and on hyperplanes it scores {spans['clean']} against the ensemble. "
    f"Against the plain window, which filters nothing, it scores {spans['plain']} on the noisy "
    "streams.",
)

by_name = alarms.droplevel("label")
rates = [
    f"{by_name.changes[name]:,.0f} of {by_name.tests[name]:,.0f} refits "
    f"({by_name.changes[name] / by_name.tests[name]:.0%}) under {words}"
    for name, words in {
        "primary": "the primary reading",
        "relative": "the relative threshold",
    }.items()
    if by_name.tests.get(name)
]
if rates:
    say(
        "**The sign test raises false alarms.** Without any drift it reports a change at "
        f"{', and at '.join(rates)}. Its nominal level is 5%, but it is run only after a drop has "
        "been seen."
    )
