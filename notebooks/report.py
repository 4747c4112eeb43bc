# %% [markdown]
# # The verdicts, and the report
#
# **The papers claim** what `data/claims.yaml` lists. Each claim is judged on the tables that the
# other notebooks wrote. `REPORT.md` and `report.html` put the verdicts beside their findings.

# %% tags=["parameters"]
folder = None  # of the results; None for results/full
target = "report"
settings = None  # what the target reads from the config; None for the default
overrides = {}  # learner -> its changed parameters

# %%
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.claims import judge
from driftlab.reporting.report import read_tables, write_report
from driftlab.reporting.results import say

results = CaseResults(folder, target, settings, overrides)
tables = read_tables(results)
config = results.settings["config"]
unchanged = {name: table for name, table in tables.items() if name not in config["overrides"]}
claims = judge(unchanged, config["methods"])
write_report(results, tables, claims)

# %% [markdown]
# ## What we found

# %%
for paper, part in claims.groupby("paper", sort=False):
    counts = (f"{count} {verdict}" for verdict, count in part.verdict.value_counts().items())
    say(f"{paper}: {', '.join(counts)}.")
