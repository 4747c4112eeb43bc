from driftlab.comparison.launching import threads_of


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
        protocol=lambda w: json.dumps(run_of(w).protocol),
        code=code_of_run,
    threads: lambda wildcards: threads_of(run_of(wildcards).parameters)
    group:
        "runs"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step run {input.stream:q} --learner {params.learner:q}"
        " --settings {params.settings:q} --protocol {params.protocol:q}"
        " --code {params.code} --out {output:q} --log {log:q}"
