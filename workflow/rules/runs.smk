rule run_learner:
    """Test, then train, one method on one stream."""
    input:
        order=layout.order("runs/{stream}/{method}"),
        stream=layout.stream("{stream}"),
    output:
        layout.run("{stream}", "{method}"),
    log:
        layout.log("runs/{stream}/{method}"),
    group:
        "runs"
    conda:
        ENVIRONMENT
    shell:
        JOB


rule run_batch:
    """Many short runs of one learner, such as all seeds of a noisy stream."""
    input:
        order=layout.order("batches/{batch}"),
        streams=lambda wildcards: plan.batch_streams(wildcards.batch),
    output:
        directory(layout.batch("{batch}")),
    log:
        layout.log("batches/{batch}"),
    group:
        "batches"
    conda:
        ENVIRONMENT
    shell:
        JOB


rule score_runs:
    """Turn the runs behind one target, or all runs, into a long table of metrics."""
    input:
        order=layout.order("metrics/{group}"),
        runs=lambda wildcards: plan.run_files(wildcards.group),
    output:
        layout.metrics("{group}"),
    log:
        layout.log("metrics/{group}"),
    group:
        "scores"
    conda:
        ENVIRONMENT
    shell:
        JOB
