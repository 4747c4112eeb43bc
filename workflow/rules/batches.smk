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
        protocol=lambda w: json.dumps(batch_of(w).protocol),
        code=lambda w: hashes.of_runs(batch_of(w).runs),
    threads: lambda wildcards: max(threads_of(run.parameters) for run in batch_of(wildcards).runs)
    group:
        "batches"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step batch {input.source:q} --learner {params.learner:q}"
        " --methods {params.methods:q} --recipes {params.recipes:q}"
        " --protocol {params.protocol:q} --code {params.code} --out {output:q} --log {log:q}"
