# Snakemake reads this by itself. Both settings let a killed run resume with the same command.
rerun-incomplete: true
nolock: true # the workflow holds a lock of its own, which ends with the process
