# ./run --profile workflow/profiles/slurm; docs/cluster.md has the rest.
executor: slurm
jobs: 50
latency-wait: 60 # a shared file system may show another node's files late
retries: 1 # with twice the memory and four times as long

# Minutes and megabytes for one job. docs/speed.md has the measurements behind them.
# The default is for the notebooks.
default-resources:
  runtime: 2 * attempt**2
  mem_mb: 1500 * attempt
  turn: 1
set-resources:
  read_stream: {runtime: 5 * attempt**2, mem_mb: 1000 * attempt}
  generate_stream: {runtime: 2 * attempt**2, mem_mb: 1000 * attempt}
  run_learner:
    runtime: (20 if wildcards.stream == "sensor" else 3) * attempt**2
    mem_mb: 1000 * attempt
  run_batch: {runtime: 5 * attempt**2, mem_mb: 1000 * attempt}
  score_runs: {runtime: 2 * attempt**2, mem_mb: 1000 * attempt}
  benchmark: {runtime: 120, mem_mb: 6000}

# Most jobs take seconds, so several of a rule share one submission.
group-components:
  streams: 10
  runs: 20
  batches: 4
  scores: 12
  figures: 10
# They run in turn on one core, and Snakemake adds up their times.
resources: {turn: 1}
set-resource-scopes: {turn: local}
