# With no output it runs whenever it is asked for. It takes all cores so that nothing runs beside it.
rule:
    name:
        "benchmark"
    input:
        order=layout.order("benchmark"),
        streams=[layout.stream(stream) for stream in config["streams"]],
    log:
        layout.log("benchmark"),
    params:
        project=str(PROJECT),
    threads: workflow.cores
    conda:
        ENVIRONMENT
    shell:
        "PYTHONPATH={params.project:q}${{PYTHONPATH:+:$PYTHONPATH}} "
        "python -B -P -m benchmarks {input.order:q} 2>&1 | tee {log:q}"
