"""Replicates the papers. `snakemake --cores all` makes everything; a target's name makes one."""

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/workflow/config/full.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/streams.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/notebooks.smk"
include: "workflow/rules/snapshot.smk"
include: "workflow/rules/benchmark.smk"


rule all:
    default_target: True
    input:
        [plan.products(name) for name, target in plan.targets.items() if target.in_all],
        str(layout.metrics(EVERY_RUN)),
