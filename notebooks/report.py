# %% [markdown]
# # The verdicts, and the report
#
# **The papers claim** what `data/claims.yaml` lists. Each claim is judged on the tables that the
# other notebooks wrote. `REPORT.md` and `report.html` put the verdicts beside their findings.

# %% tags=["parameters"]
folder = None
target = None

# %%
from driftlab.reporting.claims import judge
from driftlab.reporting.report import read_tables, write_report
from driftlab.reporting.results import Results, say

results = Results(folder, target)
tables = read_tables(results)
claims = judge(tables, results.details["config"]["methods"])
write_report(results, tables, claims)

# %% [markdown]
# ## What we found

# %%
for paper, part in claims.groupby("paper", sort=False):
    counts = (f"{count} {verdict}" for verdict, count in part.verdict.value_counts().items())
    say(f"{paper}: {', '.join(counts)}.")
