# Laid over full.yaml: the same rules on small generated streams, with no data and no network.
results: results/smoke

streams: [synthetic-mixed]

generated:
  synthetic-mixed:
    generator: mixed
    parameters: {rows: 6000, seed: 1}

syncstream:
  synthetic_rows: 40000
  seeds: [1]
  noise_rows: 8000
  noise_levels: [0, 0.2]
  curve_streams: [synthetic-mixed, synthetic-mixed, synthetic-mixed, synthetic-mixed]
  sensitivity_stream: synthetic-mixed
  sizes: [500, 1000]
  delays: [0, 10]
