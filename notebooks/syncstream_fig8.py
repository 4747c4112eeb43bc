# %% [markdown]
# # SyncStream, Fig. 8: prototypes under label noise
#
# **The paper shows** a noisy synthetic stream beside its prototypes, and says that error-driven
# representativeness handles the noisy rows. It gives no noise level and no number.
#
# We flip a share of the sudden stream's labels, and count the prototypes whose label is not the
# true class at their position, at moments well after a change. A learner that kept rows blindly
# would hold as many mislabelled prototypes as there is noise, and would err as often. The
# errors are counted over the whole stream, so they include those that follow each change.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_fig8"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import numpy as np
import pandas as pd

from driftlab.evaluation.statistics import mean_and_margin
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.plane import area, at_row, class_legend, draw_square, on_right_side
from driftlab.reporting.results import COMMON_FIRST_ROW, say
from driftlab.reporting.style import GREY, PRESET_METHODS, letter, line_style, new_figure
from driftlab.reporting.tables import Table
from driftlab.streams.generators.drifting import side_of_line, sudden_angles

results = CaseResults(folder, target, settings, overrides)
cases = pd.DataFrame(results.details["cases"])
MEASURES = {
    "mislabelled": "Mislabelled prototypes",
    "mislabelled_raised": "Those with a raised score only",
    "error": "Errors against the true class",
}


def measure(case):
    run, stream = results.run(case.stream, case.method), results.stream(case.stream)
    degrees, held = sudden_angles(len(stream)), run.tables["prototypes"]
    wrong = ~on_right_side(held, degrees[held["row"] - 1])
    errors = run.predictions != side_of_line(stream.features, degrees)
    shares = (wrong, wrong[held["score"] > 1], errors[COMMON_FIRST_ROW - 1 :])
    return pd.Series([share.mean() for share in shares], list(MEASURES))


summary = []
for (preset, noise), seeds in cases.join(cases.apply(measure, axis=1)).groupby(["preset", "noise"]):
    summary.append({"preset": preset, "noise": noise, "seeds": len(seeds)})
    for name in MEASURES:
        summary[-1][name], summary[-1][f"{name}_margin"] = mean_and_margin(seeds[name])
frame = pd.DataFrame(summary)
frame["excess"], frame["excess_margin"] = frame.mislabelled - frame.noise, frame.mislabelled_margin

# %%
shown = cases.noise[(cases.noise - 0.2).abs().idxmin()]
example = cases[cases.noise == shown].drop_duplicates("preset")
stream = results.stream(example.stream.iloc[0])
degrees = sudden_angles(len(stream))[-1]

figure = new_figure(5.4)
upper, lower = figure.subfigures(2)
squares, curves = upper.subplots(1, 3), lower.subplots(1, 3, sharey=True)
draw_square(squares[0], stream.features[-1000:], stream.labels[-1000:], degrees, 6)
squares[0].set_title(f"The last 1,000 rows, {shown:.0%} noise")
for panel, case in zip(squares[1:], example.itertuples(), strict=True):
    held = at_row(results.run(case.stream, case.method).tables["prototypes"], len(stream))
    draw_square(panel, held["values"], held["label"], degrees, area(held["members"], 6))
    panel.set_title(f"Prototypes, {case.preset}")
note = "Larger markers stand for more rows."
upper.legend(handles=class_legend(), loc="outside lower center", ncols=3, title=note)

for panel, (name, title) in zip(curves, MEASURES.items(), strict=True):
    panel.axline((0, 0), slope=1, color=GREY, linewidth=0.8, ls=":", label="as much as was put in")
    for preset, part in frame.groupby("preset"):
        style = line_style(PRESET_METHODS[preset]) | {"marker": "o" if preset == "printed" else "s"}
        margins = np.nan_to_num(100 * part[f"{name}_margin"])
        panel.errorbar(100 * part.noise, 100 * part[name], margins, label=preset, **style)
    panel.set(title=title, xlabel="Flipped labels (%)")
    panel.grid()
curves[0].set_ylabel("Share (%), with 95% interval")
lower.legend(*curves[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
letter([*squares, *curves])
results.save_figure(figure)

# %%
columns = {"preset": ("Preset", ""), "noise": ("Noise", ".0%"), "seeds": ("Seeds", "d")}
for name, title in MEASURES.items():
    columns |= {name: (title, ".1%"), f"{name}_margin": ("±", ".1%")}
caption = "Label noise on the sudden synthetic stream: means over seeds, with 95% margins."
results.save_table(Table(frame, columns, caption))

# %% [markdown]
# ## What we found

# %%
for row in frame[frame.noise == shown].itertuples():
    say(
        f"With {shown:.0%} noise, `{row.preset}` holds {row.mislabelled:.1%} mislabelled "
        f"prototypes, which is {'less' if row.mislabelled < shown else 'no less'} than was put in. "
        f"Among those with a raised score the share is {row.mislabelled_raised:.1%}. It predicts "
        f"{row.error:.1%} of the true classes wrongly."
    )
say(
    "Every row enters as a prototype, noisy or not. It can leave for its errors only after it has "
    "been some later row's nearest prototype, and only when the level is next full."
)
