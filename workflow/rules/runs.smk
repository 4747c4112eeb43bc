rule run_learner:
    """Test, then train, one method on one stream."""
    input:
        check_run,
        stream=layout.stream("{stream}"),
    output:
        layout.run("{stream}", "{method}"),
    log:
        layout.log("runs/{stream}/{method}"),
    params:
        learner=lambda w: run_of(w).learner,
        settings=lambda w: json.dumps(run_of(w).parameters, sort_keys=True),
        delay=lambda w: run_of(w).delay,
        snapshots=lambda w: json.dumps(run_of(w).snapshots),
        code=lambda w: hashes.of_runs([run_of(w)]),
    group:
        "runs"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step run {input.stream:q} --learner {params.learner:q}"
        " --settings {params.settings:q} --delay {params.delay} --snapshots {params.snapshots:q}"
        " --code {params.code} --out {output:q} --log {log:q}"


rule run_batch:
    """Many short runs of one learner, such as all seeds of a noisy stream."""
    input:
        check_batch,
        source=batch_source,
    output:
        directory(layout.batch("{batch}")),
    log:
        layout.log("batches/{batch}"),
    wildcard_constraints:
        batch=one_of(plan.batches),
    params:
        learner=lambda w: batch_of(w).learner,
        methods=lambda w: json.dumps(batch_of(w).methods, sort_keys=True),
        recipes=lambda w: json.dumps(batch_of(w).recipes),
        seeds=lambda w: json.dumps(batch_of(w).seeds),
        snapshots=lambda w: json.dumps(batch_of(w).snapshots),
        code=lambda w: hashes.of_runs(batch_of(w).runs),
    group:
        "batches"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step batch {input.source:q} --learner {params.learner:q}"
        " --methods {params.methods:q} --recipes {params.recipes:q} --seeds {params.seeds:q}"
        " --snapshots {params.snapshots:q} --code {params.code} --out {output:q} --log {log:q}"
