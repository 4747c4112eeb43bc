# Snakemake reads this by itself.
scheduler: greedy # the default starts a solver for every choice among hundreds of equal jobs
# These two let a killed run resume with the same command.
rerun-incomplete: true
nolock: true # the workflow holds a lock of its own, which ends with the process
