# The full replication. schema.yaml describes each key.
results: results/full
snapshot: results/snapshot
strict: false

streams: [spam, electricity, covtype, sensor]

files: {}
generated: {}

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
  seeds: [1, 2, 3, 4, 5]
  bases: [dt, svm, anfis]
  noise_levels: [0, 0.1, 0.2, 0.3, 0.4]
  drifting: 2
  chain_source: car
  real_streams: [electricity, spam]
  # Chosen by the target ca_calibration, and frozen here.
  dimensions: 10
  speed: 0.5
  table_noise: 0.2
  memory:
    hyperplane: {windowing: 2000, ensemble: 1000, ca: 4000}
    visible: {windowing: 2000, ensemble: 1000, ca: 4000}
    hidden: {windowing: 2000, ensemble: 1000, ca: 4000}
  calibration:
    seeds: [101, 102]
    dimensions: [4, 6, 10]
    speeds: [0.1, 0.5, 1]
    noises: [0, 0.1, 0.2]
    tuning_noises: [0.1, 0.3]
    memory:
      windowing: [250, 500, 1000, 2000]
      ensemble: [125, 250, 500, 1000]
      ca: [500, 1000, 2000, 4000]

benchmark:
  turns: 5
  patience: 60
  river_rows: 20000
  sensor_rows: 2219803
  growth_rows: 40000
  file_rows: [200000, 2000000]
  parts: [product, moa, river, sensor, growth, start, files, workflow]

methods:
  syncstream-pca:
    label: SyncStream (PCA)
    learner: syncstream
    parameters: {preset: released, detector: pca}
  syncstream-stat:
    label: SyncStream (Stat.)
    learner: syncstream
    parameters: {preset: released, detector: stat}
  iblstreams:
    label: IBLStreams
    learner: iblstreams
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
