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
folder = None
target = None

# %%
from driftlab.reporting.escaping import for_markdown
from driftlab.reporting.results import Results, published, say
from driftlab.reporting.table1 import table1

results = Results(folder, target)
table = results.save_table(table1(results))
table  # noqa: B018

# %% [markdown]
# ## What we found

# %%
TOLERANCE = 0.01
program = published("syncstream_program").set_index("stream").accuracy

for stream, title in results.streams.items():
    name = for_markdown(title)
    if not results.was_run(stream):
        say(f"**{name}** was not run: its file could not be had.")
        continue
    rows = table.frame[table.frame.stream == title].set_index("method")
    findings = []

    judged = rows.dropna(subset="accuracy_published")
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
    if stream in program:
        findings.append(
            f"The authors' own program scores {program[stream]:.4f}, and our `released` "
            f"{rows.accuracy_measured['syncstream-pca']:.4f}."
        )

    common = rows.accuracy_common_rows.astype(float)
    beaten = rows.label[common < common["no-change"]]
    findings.append(
        f"On the common rows the most accurate is {for_markdown(rows.label[common.idxmax()])} "
        f"({common.max():.4f}). The previous label scores {common['no-change']:.4f}, which is "
        f"more than {len(beaten)} of the other {len(rows) - 1} methods."
    )
    say(f"**{name}**", "\n".join(f"- {finding}" for finding in findings))
