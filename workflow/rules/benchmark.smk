# With no output it runs whenever it is asked for. It takes all cores so that nothing runs beside it.
rule:
    name:
        "benchmark"
    input:
        streams=[layout.stream(stream) for stream in plan.config["streams"]],
    log:
        layout.log("benchmark"),
    params:
        project=str(PROJECT),
        results=results_folder,
        settings=verbatim(json.dumps(plan.config["benchmark"])),
    threads: workflow.cores
    conda:
        ENVIRONMENT
    shell:
        "PYTHONPATH={params.project:q}${{PYTHONPATH:+:$PYTHONPATH}} python -B -P -m benchmarks"
        " {input.streams:q} --settings {params.settings:q} --results {params.results:q}"
        " 2>&1 | tee {log:q}"
