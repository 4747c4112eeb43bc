# Laid over full.yaml: the same rules on small generated streams, with no data and no network.
results: results/smoke
snapshot: results/smoke-snapshot

streams: [synthetic-mixed]

generated:
  synthetic-mixed:
    generator: mixed
    parameters: {rows: 6000, seed: 1}
  synthetic-table:
    generator: mixed
    parameters: {rows: 1500, seed: 2, numeric: 0, nominal: 6, classes: 4, concepts: 1, noise: 0}
  synthetic-timed:
    generator: sea
    parameters: {rows: 1000, seed: 3}
    times: {step: 20m, mean_delay: 3h}

syncstream:
  synthetic_rows: 40000
  seeds: [1]
  noise_rows: 8000
  noise_levels: [0.2]
  curve_streams: [synthetic-mixed, synthetic-mixed, synthetic-mixed, synthetic-mixed]
  sensitivity_stream: synthetic-mixed
  sizes: [500, 1000]
  delays: [0, 10]

automata:
  rows: 3000
  seeds: [1, 2]
  noise_levels: [0.1]
  chain_source: synthetic-table
  real_streams: [synthetic-mixed]
  sample: {size: 6, rows: 3000}
  calibration:
    seeds: [101]
    dimensions: [5]
    speeds: [2]
    noises: [0.05]

revisited:
  real_streams: [synthetic-mixed]
  generators: [agrawal]
  rows: 2000
  timed_streams: [synthetic-timed]
  timed_delays: [1d]

detectors:
  source: synthetic-mixed
  rows: 6000
  changes: [3100]
  seeds: [1]

benchmark:
  turns: 2
  river_rows: 1000
  sensor_rows: 5000
  growth_rows: 2000
  dense_rows: 500
  piped_rows: [1000, 10000]
  file_rows: [1000, 10000]
  parts: [product, moa, river, one_row, sensor, growth, files, reading, latency, piped, schedule, workflow]
