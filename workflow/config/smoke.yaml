# Laid over full.yaml: the same rules on small generated streams, with no data and no network.
results: results/smoke

streams: [synthetic-mixed, synthetic-many-classes]

generated:
  synthetic-mixed:
    generator: mixed
    parameters: {rows: 6000, seed: 1}
  synthetic-many-classes:
    generator: mixed
    parameters: {rows: 6000, seed: 2, numeric: 5, nominal: 0, classes: 12}
