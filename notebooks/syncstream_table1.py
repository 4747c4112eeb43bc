# %% [markdown]
# # SyncStream, Table 1: performance on the real streams
#
# **The paper shows** accuracy, macro precision and recall, their F1 and the running time of
# SyncStream and five other methods on Spam, Electricity, Covtype and Sensor. SyncStream is the
# most accurate on the first three.
#
# The rows named SyncStream (PCA) and (Stat.) use the preset `released`, which follows the
# authors' program. Like that program, it scales by the range of the whole file, and so looks
# ahead. The rows under "added here" are not in the paper.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "syncstream_table1"
streams = ["spam", "electricity", "covtype", "sensor"]
methods = None  # as under `methods` in the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
import pandas as pd
import seaborn as sns

from driftlab.experiments.config import default_config
from driftlab.reporting.escaping import for_figure, for_markdown
from driftlab.reporting.results import (
    COMMON_FIRST_ROW,
    Results,
    papers_methods,
    published,
    say,
    shown,
)
from driftlab.reporting.style import BLUE, ORANGE, mark_not_run, new_figure
from driftlab.reporting.tables import NOT_RUN, Table
from driftlab.streams.sources.catalogue import title_of

results = Results(folder, target, overrides)
methods = methods or default_config()["methods"]
results.metrics.head()

# %% [markdown]
# The metrics come as one long table. We make one row of each stream and method, and put the
# published numbers beside ours. The paper's methods are scored from the rows that it used.

# %%
COMPARED = {
    "accuracy": ("Accuracy", ".4f"),
    "precision": ("Precision", ".4f"),
    "recall": ("Recall", ".4f"),
    "f1": ("F1", ".4f"),
    "seconds": ("Seconds", ",.2f"),
}
RUN = ["stream", "method"]

printed = published("syncstream_table1").assign(seconds=lambda table: table.milliseconds / 1000)
printed = printed[printed.method.isin(papers_methods(methods))]
first_rows = printed.groupby("method").first_row.first()
rows = pd.DataFrame(
    {
        "stream": stream,
        "group": "the paper's methods" if method in first_rows else "added here",
        "method": method,
        "label": methods[method].get("label", method),
        "first_row": first_rows.get(method, COMMON_FIRST_ROW),
    }
    for stream in streams
    for method in sorted(methods, key=lambda method: method not in first_rows)
)

totals = results.metrics.query("scope == 'total'")
scores = totals.pivot(index=[*RUN, "first_row"], columns="metric", values="value")
scores = scores.reindex(columns=[*COMPARED, "kappa_t"])
measured = rows.join(scores, on=[*RUN, "first_row"])
measured["seconds"] = rows.assign(first_row=1).join(scores, on=[*RUN, "first_row"]).seconds
common = rows.assign(first_row=COMMON_FIRST_ROW).join(scores, on=[*RUN, "first_row"])
theirs = rows[RUN].merge(printed, how="left", on=RUN)

for metric in COMPARED:
    rows[f"{metric}_published"], rows[f"{metric}_measured"] = theirs[metric], measured[metric]
rows["accuracy_common_rows"], rows["kappa_t_common_rows"] = common.accuracy, common.kappa_t
rows["published_note"] = theirs.note

# %%
columns = {"label": ("Method", ""), "first_row": ("First row", "d")}
for metric, (heading, number) in COMPARED.items():
    for origin in ("published", "measured"):
        columns[f"{metric}_{origin}"] = (f"{heading}, {origin}", number)
columns["accuracy_common_rows"] = (f"Accuracy, from {COMMON_FIRST_ROW}", ".4f")
columns["kappa_t_common_rows"] = (f"Kappa-temporal, from {COMMON_FIRST_ROW}", ".3f")

cells = rows.assign(stream=rows.stream.map(title_of)).astype(object)
ours = cells.filter(regex="_measured|_common_rows").columns
cells.loc[~rows.stream.map(results.was_run), ours] = NOT_RUN
caption = (
    "Table 1 of Shao, Ahmadi and Kramer (2014), published beside measured. Each method of the "
    "paper is scored from the row that the paper used. The last two columns are added here and "
    f"put all methods on the same rows, {COMMON_FIRST_ROW} onward; kappa-temporal is below 0 "
    "where the previous label does better. Measured seconds are the learner's CPU time on one "
    "thread; the published ones are from the authors' machine of 2014."
)
for row in cells.dropna(subset="published_note").itertuples():
    caption += f" Published {row.label} on {row.stream}: {row.published_note}."
results.save_table(Table(cells, columns, caption, section_by=("stream", "group")))

# %% [markdown]
# The same accuracies at a glance. Where a dot lies in its square, the published figure is matched.

# %%
accuracies = (
    rows.rename(columns={"accuracy_published": "published", "accuracy_measured": "measured"})
    .melt(["stream", "method"], ["published", "measured"], "origin", "accuracy")
    .assign(place=lambda table: pd.factorize(table.method)[0])
)
figure = new_figure(0.9 + 0.18 * len(methods))
panels = figure.subplots(1, len(streams), sharey=True, squeeze=False)[0]
for panel, stream in zip(panels, streams, strict=True):
    panel.set_title(for_figure(title_of(stream)))
    if not results.was_run(stream):
        mark_not_run(panel)
        continue
    sns.scatterplot(
        accuracies[accuracies.stream == stream],
        x="accuracy",
        y="place",
        hue="origin",
        style="origin",
        size="origin",
        palette={"published": ORANGE, "measured": BLUE},
        markers={"published": "s", "measured": "o"},
        sizes={"published": 45, "measured": 18},
        legend=not figure.legends,
        ax=panel,
    )
    if legend := panel.get_legend():
        figure.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        legend.remove()
    panel.set(xlabel="Accuracy", ylabel="", ylim=(len(methods) - 0.5, -0.5))
    panel.set_yticks(range(len(methods)), map(for_figure, rows.label[: len(methods)]))
    panel.grid()
shown(figure)

# %% [markdown]
# ## What we found

# %%
TOLERANCE = 0.01
program = published("syncstream_program").set_index("stream").accuracy

for stream, part in rows.set_index("method").groupby("stream", sort=False):
    name = for_markdown(title_of(stream))
    if not results.was_run(stream):
        say(f"**{name}** was not run: its file could not be had.")
        continue
    findings = []

    judged = part.dropna(subset="accuracy_published")
    if len(judged):
        apart = judged[(judged.accuracy_measured - judged.accuracy_published).abs() > TOLERANCE]
        findings.append(
            f"{len(judged) - len(apart)} of {len(judged)} published accuracies are matched "
            f"within {TOLERANCE}."
        )
        findings += [
            f"{for_markdown(row.label)} differs: {row.accuracy_measured:.4f} against the "
            f"published {row.accuracy_published:.4f}."
            for row in apart.itertuples()
        ]
    if stream in program and "syncstream-pca" in judged.index:
        findings.append(
            f"The authors' own program scores {program[stream]:.4f}, and our `released` "
            f"{part.accuracy_measured['syncstream-pca']:.4f}."
        )

    accuracy = part.accuracy_common_rows.dropna()
    if len(accuracy):
        best = for_markdown(part.label[accuracy.idxmax()])
        findings.append(f"On the common rows the most accurate is {best} ({accuracy.max():.4f}).")
    if "no-change" in accuracy and methods["no-change"]["learner"] == "no-change":
        findings[-1] += (
            f" The previous label scores {accuracy['no-change']:.4f}, which is more than "
            f"{(accuracy < accuracy['no-change']).sum()} of the other {len(part) - 1} methods."
        )
    say(f"**{name}**", "\n".join(f"- {finding}" for finding in findings))
