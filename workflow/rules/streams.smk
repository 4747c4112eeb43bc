rule prepare_stream:
    """Retrieve or generate a stream, and store it as arrays."""
    input:
        order=layout.order("streams/{stream}"),
    output:
        directory(layout.stream("{stream}")),
    log:
        layout.log("streams/{stream}"),
    group:
        "streams"
    conda:
        ENVIRONMENT
    shell:
        JOB
