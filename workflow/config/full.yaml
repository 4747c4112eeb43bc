# The full replication. schema.yaml describes each key.
results: results/full
snapshot: results/snapshot
strict: false

streams: [spam, electricity, covtype, sensor]

files: {}
generated: {}

# Changes to one figure or table alone, such as {syncstream_fig13: {angle_threshold: 45}}.
overrides: {}

syncstream:
  synthetic_rows: 1000000
  seeds: [1, 2, 3, 4, 5]
  noise_rows: 40000
  noise_levels: [0, 0.1, 0.2, 0.3]
  curve_streams: [spam, electricity, covtype, sensor]
  sensitivity_stream: covtype
  sizes: [500, 1000, 1500, 2000, 2500, 3000]
  delays: [0, 1, 10, 100, 1000]

automata:
  rows: 50000
  seeds: [201, 202, 203, 204, 205, 206, 207, 208, 209, 210]
  fewer_seeds: 5
  bases: [dt, svm, anfis]
  noise_levels: [0, 0.1, 0.2, 0.3, 0.4]
  drifting: 2
  chain_source: car
  real_streams: [electricity, spam]
  # The primary reading. Its hyperplane was chosen by the target ca_calibration, and is frozen here.
  drift: reflecting
  dimensions: 6
  speed: 8
  table_noise: 0
  refit_gap: 400
  clean_threshold: {hyperplane: 0.6667, chain: 0.75}
  memory:
    hyperplane: {windowing: 50, ensemble: 50, ca: 100}
    visible: {windowing: 2000, ensemble: 2000, ca: 4000}
    hidden: {windowing: 2000, ensemble: 2000, ca: 4000}
  # ca_readings: each is the primary reading with these changes.
  readings:
    relative: {family: hyperplane, label: Relative threshold, clean_threshold: 0}
    noisier:
      family: hyperplane
      label: 5% noise, memory of 100
      table_noise: 0.05
      memory: {windowing: 100, ensemble: 100, ca: 200}
    tuned:
      family: hyperplane
      label: Tuned memories
      memory: {windowing: 2000, ensemble: 500, ca: 4000}
    abrupt: &abrupt
      family: hyperplane
      label: Abrupt drift
      drift: abrupt
      dimensions: 4
      speed: 4
      table_noise: 0.05
      memory: {windowing: 250, ensemble: 250, ca: 500}
    abrupt-relative: {<<: *abrupt, label: "Abrupt, relative threshold", clean_threshold: 0}
    unbounded: &unbounded
      family: hyperplane
      label: Unbounded drift
      drift: unbounded
      dimensions: 10
      speed: 0.5
      table_noise: 0.05
      memory: {windowing: 2000, ensemble: 1000, ca: 4000}
    unbounded-relative:
      <<: *unbounded
      label: Unbounded, relative, 20% noise
      table_noise: 0.2
      clean_threshold: 0
      refit_gap: 0
    moore-relative: {family: visible, label: "Moore, relative threshold", clean_threshold: 0}
    moore-strict:
      family: visible
      label: Moore, 0.85 and no gap
      clean_threshold: 0.85
      refit_gap: 0
      exploratory: true
    sphere: &sphere
      family: visible
      label: Von Neumann
      automaton: {neighbourhood: von-neumann}
      exploratory: true
    sphere-strict: {<<: *sphere, label: "Von Neumann, 0.85 and no gap", clean_threshold: 0.85, refit_gap: 0}
    sphere-relative: {<<: *sphere, label: "Von Neumann, relative", clean_threshold: 0}
    cell: &cell
      family: visible
      label: Own history
      automaton: {neighbourhood: cell, history: true}
      exploratory: true
    cell-strict: {<<: *cell, label: "Own history, 0.85 and no gap", clean_threshold: 0.85, refit_gap: 0}
    cell-relative: {<<: *cell, label: "Own history, relative", clean_threshold: 0}
    chain-tuned:
      family: visible
      label: Tuned memories
      memory: {windowing: 8000, ensemble: 2000, ca: 4000}
    hidden: {family: hidden, label: State attribute hidden}
    radius5: {family: scene, label: Radius 5, automaton: {radius: 5}, exploratory: true}
    radius10: {family: scene, label: Radius 10, automaton: {radius: 10}, exploratory: true}
  calibration:
    seeds: [101, 102, 103, 104, 105, 106]
    drifts: [reflecting, unbounded]
    dimensions: [5, 6, 8]
    speeds: [4, 8, 16]
    noises: [0, 0.05, 0.1]
    windows: [25, 50, 100, 200]
    clean_thresholds: [0.6333, 0.6667, 0.7]
    refit_gaps: [200, 400, 800]
    tuning_noises: [0.1, 0.3]
    memory:
      windowing: [25, 100, 500, 2000, 8000, 24000]
      ensemble: [25, 100, 500, 2000, 8000, 24000]
      ca: [50, 200, 1000, 4000, 16000, 48000]

revisited:
  real_streams: [electricity, spam, covtype, weather, insects, keystroke, outdoor, powersupply, usenet1, car, sensor]
  generators: [agrawal, sea, led, rbf, hyperplane]
  rows: 100000
  delay: 100
  label_rate: 0.1
  papers: [syncstream, ca]
  peers: [arf, srp, leveraging-bag, sam-knn]
  ablated: [neighbours, forest, linear]

# long-benchmark.yaml has whole streams, and the other parts.
benchmark:
  turns: 5
  patience: 10
  moa_rows: 20000
  river_rows: 4000
  sensor_rows: 110990
  growth_rows: 40000
  dense_rows: 10000
  file_rows: [200000, 2000000]
  parts: [product, moa, river, one_row, sensor, start, workflow]

# The rows of Table 1, and the lines of Figs. 9 to 12.
methods:
  syncstream-pca:
    label: SyncStream (PCA)
    learner: syncstream
    parameters: {preset: authors, detector: pca}
  syncstream-stat:
    label: SyncStream (Stat.)
    learner: syncstream
    parameters: {preset: authors, detector: stat}
  iblstreams:
    label: IBLStreams
    learner: iblstreams
    parameters: {bulk_deletion: spread}
  hat:
    label: Hoeffding adaptive tree
    learner: hat
    parameters: {variant: "2012"}
  awe:
    label: Weighted ensemble
    learner: awe
    parameters: {variant: "2012"}
  ozabag-adwin:
    label: OzaBagAdwin
    learner: ozabag-adwin
    parameters: {variant: "2012"}
  pasc:
    label: PASC (reconstruction)
    learner: pasc
    parameters: {indicators: nominal}
  syncstream-released:
    label: SyncStream without the accidents
    learner: syncstream
    parameters: {preset: released, detector: pca}
  syncstream-printed-pca:
    label: SyncStream as printed (PCA)
    learner: syncstream
    parameters: {preset: printed, detector: pca}
  syncstream-printed-stat:
    label: SyncStream as printed (Stat.)
    learner: syncstream
    parameters: {preset: printed, detector: stat}
  syncstream-adaptive:
    label: SyncStream adaptive (our variant)
    learner: syncstream
    parameters: {preset: adaptive, detector: pca}
  knn:
    label: 1-NN in a window
    learner: knn
  no-change:
    label: Previous label
    learner: no-change
  majority:
    label: Majority class
    learner: majority

# syncstream_ablation: each is one change to the preset `released` with the PCA detector.
ablations:
  printed:
    label: Preset printed
    learner: syncstream
    parameters: {preset: printed, detector: pca}
  running:
    label: "Scaling: running range"
    learner: syncstream
    parameters: {preset: released, detector: pca, scaling: running}
  adaptive:
    label: "Scaling: recent range (preset adaptive)"
    learner: syncstream
    parameters: {preset: adaptive, detector: pca}
  drop:
    label: Dropping instead of clustering
    learner: syncstream
    parameters: {preset: released, detector: pca, unchanged: drop}
  window:
    label: A plain window instead of scores
    learner: knn
    parameters: {scaling: whole}
  blind:
    label: No detector
    learner: syncstream
    parameters: {preset: released, detector: none}
  stat:
    label: Rank detector
    learner: syncstream
    parameters: {preset: released, detector: stat}
  clear:
    label: Clearing on a PCA alarm
    learner: syncstream
    parameters: {preset: released, detector: pca, on_alarm: clear}
  clear-stat:
    label: Clearing on an alarm of Eq. 9
    learner: syncstream
    parameters: {preset: released, detector: stat, on_alarm: clear, rank_statistic: sum}

# syncstream_ablation: who is run with each of syncstream.delays.
delayed:
  syncstream-pca:
    label: SyncStream released
    learner: syncstream
    parameters: {preset: released, detector: pca}
  syncstream-adaptive:
    label: SyncStream adaptive (our variant)
    learner: syncstream
    parameters: {preset: adaptive, detector: pca}
  hat:
    label: Hoeffding adaptive tree
    learner: hat
    parameters: {variant: "2012"}
  no-change:
    label: Previous label
    learner: no-change

# ca_comparison: who meets the automaton on its own streams and on automata.real_streams.
outsiders:
  syncstream-adaptive:
    label: SyncStream adaptive (our variant)
    learner: syncstream
  hat:
    label: Hoeffding adaptive tree
    learner: hat
    parameters: {variant: "2012"}

# ca_comparison: who meets it on the real streams only.
plain_rivals:
  knn:
    label: 1-NN in a window
    learner: knn
  no-change:
    label: Previous label
    learner: no-change
  majority:
    label: Majority class
    learner: majority
