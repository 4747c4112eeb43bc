# The full replication. schema.yaml describes each key.
results: results/full
strict: false

streams: [spam, electricity, covtype, sensor]

generated: {}

methods:
  syncstream-pca:
    label: SyncStream (PCA)
    learner: syncstream
    parameters: {preset: released, detector: pca}
  syncstream-stat:
    label: SyncStream (Stat.)
    learner: syncstream
    parameters: {preset: released, detector: stat}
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
