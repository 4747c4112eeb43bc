# The testable claims of both papers. docs/results.md describes the tests.
#
# A claim is judged on some `rows` of one `table` of the results, or of several. `judged_on` fixes
# the parameters of the configured methods that its rows name or that it `needs`; the other tables'
# presets are fixed by their rows or targets. The tolerance for a published score is 0.01. Where a
# paper's words name no number, the bound is ours. A claim with a `headline` opens the report.
# `readings` selects the rows of ca_readings on which the same test is made under each reading.

judged_on:
  syncstream-pca: {preset: authors, detector: pca}
  syncstream-stat: {preset: authors, detector: stat}
  hat: {variant: "2012"}
  ozabag-adwin: {variant: "2012"}
  awe: {variant: "2012"}
  iblstreams: {bulk_deletion: spread}
  pasc: {indicators: nominal}

# The primary reading of the automaton's paper was chosen to fit these, so they are no evidence.
calibrated:
  - ca-accuracy-dt-k1-windowing
  - ca-accuracy-dt-k2-windowing
  - ca-accuracy-dt-k3-windowing
  - ca-accuracy-dt-k4-windowing

claims:
  # SyncStream
  - &cell
    id: syncstream-accuracy-{stream}-{method}
    kind: accuracy
    section: Table 1
    claim: "{label} has the published accuracy on {title}."
    each: syncstream_table1 # one claim for each row of this file in published/
    table: syncstream_table1
    rows: {stream: "{title}", method: "{method}"}
    test: {kind: near, column: accuracy_measured, value: "{accuracy}", tolerance: 0.01}

  - <<: *cell
    id: syncstream-precision-{stream}-{method}
    kind: score
    claim: "{label} has the published precision on {title}."
    test: {kind: near, column: precision_measured, value: "{precision}", tolerance: 0.01}

  - <<: *cell
    id: syncstream-recall-{stream}-{method}
    kind: score
    claim: "{label} has the published recall on {title}."
    test: {kind: near, column: recall_measured, value: "{recall}", tolerance: 0.01}

  - <<: *cell
    id: syncstream-f1-{stream}-{method}
    kind: score
    claim: "{label} has the published F1 on {title}."
    test: {kind: near, column: f1_measured, value: "{f1}", tolerance: 0.01}

  - id: syncstream-leads-{stream}
    section: "4.3"
    claim: SyncStream is more accurate than all five baselines on {title}.
    headline: SyncStream is more accurate than all five baselines
    case: "{title}"
    each: [{stream: spam, n: 9}, {stream: electricity, n: 10}, {stream: covtype, n: 11}]
    table: syncstream_fig{n}
    rows: &baselines {stream: "{title}", method: [iblstreams, hat, awe, ozabag-adwin, pasc]}
    needs: [syncstream-pca]
    test: {kind: positive, column: behind_syncstream}

  - id: syncstream-stable-{stream}
    section: "4.3"
    claim: SyncStream's error on {title} is more stable than that of most baselines.
    headline: Its error is relatively stable
    case: "{title}"
    each: &all
      - {stream: spam, n: 9}
      - {stream: electricity, n: 10}
      - {stream: covtype, n: 11}
      - {stream: sensor, n: 12}
    table: syncstream_fig{n}
    rows: *baselines
    needs: [syncstream-pca]
    test: {kind: positive, column: less_steady, share: 0.51}

  - id: syncstream-iblstreams-fluctuates-{stream}
    section: "4.3"
    claim: IBLStreams fluctuates more than SyncStream on {title}.
    each: *all
    table: syncstream_fig{n}
    rows: {stream: "{title}", method: iblstreams}
    needs: [syncstream-pca]
    test: {kind: positive, column: less_steady}

  - id: syncstream-tree-worst
    section: "4.3"
    claim: The adaptive tree is the least accurate method on most of the four streams.
    table: [syncstream_fig12, syncstream_fig9, syncstream_fig10, syncstream_fig11]
    rows: {stream: [Spam, Electricity, Covtype, Sensor], method: hat}
    needs: &papers [syncstream-pca, iblstreams, hat, awe, ozabag-adwin, pasc]
    test: {kind: negative, column: above_worst, share: 0.51}

  - id: syncstream-faster-{stream}
    kind: time
    section: Abstract, 4.3
    claim: SyncStream needs much less time than IBLStreams on {title}.
    each: *all
    table: syncstream_table1
    rows: {stream: "{title}", method: [syncstream-pca, iblstreams]}
    test: {kind: fastest, column: seconds_measured, method: syncstream-pca}

  - id: syncstream-tree-fastest-{stream}
    kind: time
    section: "4.3"
    claim: The adaptive tree is the fastest method on {title}.
    each: *all
    table: syncstream_table1
    rows: {stream: "{title}", method: *papers}
    test: {kind: fastest, column: seconds_measured, method: hat}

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
    claim: Gradual drift raises no alarm with {name}.
    headline: Gradual drift raises no alarm
    case: "{name}"
    each: &detectors
      - {key: pca, name: PCA, row: PCA, preset: printed}
      - {key: stat, name: the printed rank test, row: Rank test, preset: printed}
      - {key: stat-released, name: the program's rank test, row: Rank test, preset: released}
    table: syncstream_fig7
    rows: {drift: gradual, detector: "{row}", preset: "{preset}"}
    test: {kind: at_most, column: false_alarms, value: 0}

  - id: syncstream-sudden-found-{key}
    section: "4.2"
    claim: No sudden change is missed with {name} (chunks of 1,000).
    headline: Sudden drift is detected
    case: "{name}"
    each: *detectors
    table: syncstream_fig7
    rows: {drift: sudden, detector: "{row}", preset: "{preset}", chunk_size: 1000}
    test: {kind: at_most, column: misses, value: 0}

  - id: syncstream-noise{key}
    section: "4.2"
    claim: The prototypes are less noisy than the stream (preset {preset}).
    headline: Prototypes are less noisy than the stream
    case: preset {preset}
    each:
      - {key: -authors, preset: authors}
      - {key: -released, preset: released}
      - {key: "", preset: printed}
    table: syncstream_fig8
    rows: {preset: "{preset}"}
    noisy: true
    test: {kind: negative, column: excess}

  - id: syncstream-maxp{key}
    section: "4.4"
    claim: Accuracy on Covtype varies by at most 0.01 with maxP (preset {preset}).
    headline: Accuracy is stable in maxP
    case: preset {preset}
    each:
      - {key: "", preset: authors}
      - {key: -released, preset: released}
      - {key: -printed, preset: printed}
    table: syncstream_fig13
    rows: &preset {stream: Covtype, preset: "{preset}"}
    test: &stable {kind: at_most, column: below_best, value: 0.01}

  - id: syncstream-maxp-time
    kind: time
    section: "4.4"
    claim: Time on Covtype grows with maxP.
    table: syncstream_fig13
    rows: &authors {stream: Covtype, preset: authors}
    test: {kind: slows, column: seconds}

  - id: syncstream-chunk{key}
    section: "4.4"
    claim: Accuracy on Covtype varies by at most 0.01 with the chunk size (preset {preset}).
    each: [{key: "", preset: authors}, {key: -printed, preset: printed}]
    table: syncstream_fig14
    rows: *preset
    test: *stable

  - id: syncstream-chunk-concepts
    section: "4.4"
    claim: Larger chunks give fewer concepts on Covtype.
    table: syncstream_fig14
    rows: *authors
    test: {kind: falls, column: alarms}

  # Cellular automata
  - id: ca-accuracy-{base}-k{k}-{strategy}
    kind: accuracy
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
    rows: {scene: change, strategy: Automaton, region: [R1, R3]}
    readings: {measure: valid, rival: windowing}
    test: {kind: positive, column: minus_windowing}

  - id: ca-removes-outdated
    section: "3.3"
    claim: After a change the automaton removes the outdated rows (at least half).
    table: ca_fig1
    rows: {scene: change, strategy: Automaton, region: [R2, R4]}
    readings: {measure: outdated, rival: windowing}
    test: {kind: at_most, column: kept, value: 0.5}

  # "Almost in every case" is taken as three cases in four, here and for Fig. 2.
  - id: ca-robust-{key}-{rival}
    section: "4.2"
    claim: With noise the automaton is more accurate than {against} on {name}.
    headline: With noise the automaton is the most accurate
    case: against {against} on {name}
    each:
      - {key: hyperplane, streams: hyperplane, name: the hyperplane, row: Hyperplane, rival: windowing, against: windowing}
      - {key: hyperplane, streams: hyperplane, name: the hyperplane, row: Hyperplane, rival: ensemble, against: the ensemble}
      - {key: car, streams: chain, name: Car, row: "Car Evaluation chain, state visible", rival: windowing, against: windowing}
      - {key: car, streams: chain, name: Car, row: "Car Evaluation chain, state visible", rival: ensemble, against: the ensemble}
    table: ca_fig2
    rows: {stream: "{row}"}
    readings: {streams: "{streams}", measure: noisy, rival: "{rival}"}
    noisy: true
    test: {kind: positive, column: "ca_minus_{rival}", share: 0.75}

  - id: ca-ensemble-first-{key}
    section: "4.2"
    claim: Without noise the ensemble is more accurate than the automaton on {name}.
    each:
      - {key: hyperplane, streams: hyperplane, name: the hyperplane, row: Hyperplane}
      - {key: car, streams: chain, name: Car, row: "Car Evaluation chain, state visible"}
    table: ca_fig2
    rows: {stream: "{row}", noise: 0}
    readings: {streams: "{streams}", measure: clean, rival: ensemble}
    test: {kind: negative, column: ca_minus_ensemble, share: 0.75}

  - id: ca-accurate-{strategy}
    section: "4.3"
    claim: Under drift the automaton is more accurate than {against}.
    headline: Under drift it is more accurate
    case: against {against}
    each: &rivals [{strategy: windowing, against: windowing}, {strategy: ensemble, against: the ensemble}]
    table: ca_table1
    rows: &rival {strategy: "{strategy_name}", k: [1, 2, 3, 4]}
    readings: {measure: acc, rival: "{strategy}"}
    test: {kind: positive, column: acc_ca_minus_this, share: 0.75}

  - id: ca-converges-{strategy}
    section: "4.3"
    claim: The automaton converges sooner than {against}.
    headline: It converges sooner
    case: against {against}
    each: *rivals
    table: ca_table1
    rows: *rival
    readings: {measure: ct, rival: "{strategy}"}
    test: {kind: negative, column: ct_ca_minus_this, share: 0.75}

  - id: ca-relearns-{strategy}
    section: "4.3"
    claim: The automaton relearns less often than {against}.
    headline: It relearns less often
    case: against {against}
    each: *rivals
    table: ca_table1
    rows: *rival
    readings: {measure: fits, rival: "{strategy}"}
    test: {kind: negative, column: fits_ca_minus_this, share: 0.75}
