# The testable claims of both papers. docs/results.md describes the tests.
#
# A claim is judged on some `rows` of one `table` of the results. `judged_on` fixes the
# parameters of configured methods; the other tables' presets are fixed by their rows or targets.
# The tolerance for an accuracy is 0.01. Where a paper's words name no number, the bound is ours.

judged_on:
  syncstream-pca: {preset: released, detector: pca}
  syncstream-stat: {preset: released, detector: stat}
  hat: {variant: "2012"}
  ozabag-adwin: {variant: "2012"}
  awe: {variant: "2012"}
  iblstreams: {}
  pasc: {}

claims:
  # SyncStream
  - id: syncstream-accuracy-{stream}-{method}
    section: Table 1
    claim: "{label} has the published accuracy on {title}."
    each: syncstream_table1 # one claim for each row of this file in published/
    table: syncstream_table1
    rows: {stream: "{title}", method: "{method}"}
    test: {kind: near, column: accuracy_measured, value: "{accuracy}", tolerance: 0.01}

  - id: syncstream-leads-{stream}
    section: "4.3"
    claim: SyncStream is more accurate than all five baselines on {title}.
    each: [{stream: spam}, {stream: electricity}, {stream: covtype}]
    table: syncstream_table1
    rows: &papers {stream: "{title}", method: [syncstream-pca, iblstreams, hat, awe, ozabag-adwin, pasc]}
    test: {kind: highest, column: accuracy_common_rows, method: syncstream-pca}

  - id: syncstream-faster-{stream}
    section: Abstract, 4.3
    claim: SyncStream needs much less time than IBLStreams on {title} (at most half).
    each: &all [{stream: spam}, {stream: electricity}, {stream: covtype}, {stream: sensor}]
    table: syncstream_table1
    rows: {stream: "{title}", method: [syncstream-pca, iblstreams]}
    test: {kind: ratio_at_most, column: seconds_measured, method: syncstream-pca, value: 0.5}
    timed: true

  - id: syncstream-tree-fastest-{stream}
    section: "4.3"
    claim: The adaptive tree is the fastest method on {title}.
    each: *all
    table: syncstream_table1
    rows: *papers
    test: {kind: lowest, column: seconds_measured, method: hat}
    timed: true

  - id: syncstream-gradual-prototypes
    section: "4.2"
    claim: Under gradual drift the prototypes and stored concepts capture the concept (90% right).
    table: syncstream_fig5
    test: {kind: at_least, column: right, value: 0.9}

  - id: syncstream-sudden-prototypes
    section: "4.2"
    claim: Under sudden drift the prototypes and periodic concepts capture the concept (90% right).
    table: syncstream_fig6
    rows: {part: [prototypes, periodic concept]}
    test: {kind: at_least, column: right, value: 0.9}

  - id: syncstream-alarm-stores-previous
    section: 3.4.2
    claim: A concept stored on an alarm is the previous one (90% right).
    table: syncstream_fig6
    rows: {part: concept on an alarm}
    test: {kind: at_least, column: right, value: 0.9}

  - id: syncstream-gradual-angles
    section: "4.2"
    claim: Under gradual drift every PCA angle is below 10 degrees.
    table: syncstream_fig7
    rows: {drift: gradual, detector: PCA}
    test: {kind: at_most, column: largest_angle, value: 10}

  - id: syncstream-gradual-quiet-{key}
    section: "4.2"
    claim: Gradual drift raises no alarm with the {name} detector.
    each: &detectors [{key: pca, name: PCA, row: PCA}, {key: stat, name: rank, row: Rank test}]
    table: syncstream_fig7
    rows: {drift: gradual, detector: "{row}"}
    test: {kind: at_most, column: false_alarms, value: 0}

  - id: syncstream-sudden-found-{key}
    section: "4.2"
    claim: The {name} detector misses no sudden change, with the paper's chunks of 1,000.
    each: *detectors
    table: syncstream_fig7
    rows: {drift: sudden, detector: "{row}", chunk_size: 1000}
    test: {kind: at_most, column: misses, value: 0}

  - id: syncstream-noise
    section: "4.2"
    claim: The share of mislabelled prototypes is below that of the noise (preset printed).
    table: syncstream_fig8
    rows: {preset: printed}
    noisy: true
    test: {kind: clearly_negative, column: excess}

  - id: syncstream-maxp
    section: "4.4"
    claim: Accuracy on Covtype is stable for maxP from 500 to 3,000 (preset released).
    table: syncstream_fig13
    rows: &released {stream: Covtype, preset: released}
    test: {kind: range_at_most, column: accuracy, value: 0.01}

  - id: syncstream-maxp-time
    section: "4.4"
    claim: Time on Covtype grows with maxP (preset released).
    table: syncstream_fig13
    rows: *released
    test: {kind: rises, column: seconds}
    timed: true

  - id: syncstream-chunk
    section: "4.4"
    claim: Accuracy on Covtype is stable for chunks of 500 to 3,000 (preset printed, where they matter).
    table: syncstream_fig14
    rows: &printed {stream: Covtype, preset: printed}
    test: {kind: range_at_most, column: accuracy, value: 0.01}

  - id: syncstream-chunk-concepts
    section: "4.4"
    claim: Larger chunks give fewer concepts on Covtype.
    table: syncstream_fig14
    rows: *printed
    test: {kind: falls, column: alarms}

  # Cellular automata
  - id: ca-accuracy-{base}-k{k}-{strategy}
    section: Table 1
    claim: "{strategy_name} with {base_name} has the published accuracy for k = {k}."
    each: ca_table1
    table: ca_table1
    rows: {base: "{base_name}", k: "{k}", strategy: "{strategy_name}"}
    test: {kind: near, column: acc_measured, value: "{acc}", tolerance: 1} # in per cent

  - id: ca-keeps-valid
    section: "3.3"
    claim: After a change the automaton keeps more of the old rows that are still valid than a window.
    table: ca_fig1
    rows: {strategy: Automaton, region: [R1, R3]}
    test: {kind: clearly_positive, column: minus_windowing}

  - id: ca-removes-outdated
    section: "3.3"
    claim: After a change the automaton removes the outdated rows (at least half).
    table: ca_fig1
    rows: {strategy: Automaton, region: [R2, R4]}
    test: {kind: at_most, column: kept, value: 0.5}

  # "Almost in every case" is taken as three cases in four, here and for Fig. 2.
  - id: ca-robust-{key}-{rival}
    section: "4.2"
    claim: With noise the automaton is more accurate than {against} on {name}.
    each:
      - {key: hyperplane, name: the hyperplane, row: Hyperplane, rival: windowing, against: windowing}
      - {key: hyperplane, name: the hyperplane, row: Hyperplane, rival: ensemble, against: the ensemble}
      - {key: car, name: Car, row: "Car Evaluation chain, state visible", rival: windowing, against: windowing}
      - {key: car, name: Car, row: "Car Evaluation chain, state visible", rival: ensemble, against: the ensemble}
    table: ca_fig2
    rows: {stream: "{row}"}
    noisy: true
    test: {kind: clearly_positive, column: "ca_minus_{rival}", share: 0.75}

  - id: ca-ensemble-first-{key}
    section: "4.2"
    claim: Without noise the ensemble is more accurate than the automaton on {name}.
    each:
      - {key: hyperplane, name: the hyperplane, row: Hyperplane}
      - {key: car, name: Car, row: "Car Evaluation chain, state visible"}
    table: ca_fig2
    rows: {stream: "{row}", noise: 0}
    test: {kind: clearly_negative, column: ca_minus_ensemble, share: 0.75}

  - id: ca-accurate-{strategy}
    section: "4.3"
    claim: Under drift the automaton is more accurate than {against}.
    each: &rivals [{strategy: windowing, against: windowing}, {strategy: ensemble, against: the ensemble}]
    table: ca_table1
    rows: &rival {strategy: "{strategy_name}"}
    test: {kind: clearly_positive, column: acc_ca_minus_this, share: 0.75}

  - id: ca-converges-{strategy}
    section: "4.3"
    claim: The automaton converges sooner than {against}.
    each: *rivals
    table: ca_table1
    rows: *rival
    test: {kind: clearly_negative, column: ct_ca_minus_this, share: 0.75}

  - id: ca-relearns-{strategy}
    section: "4.3"
    claim: The automaton relearns less often than {against}.
    each: *rivals
    table: ca_table1
    rows: *rival
    test: {kind: clearly_negative, column: fits_ca_minus_this, share: 0.75}
