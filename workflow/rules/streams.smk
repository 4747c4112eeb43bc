rule retrieve_stream:
    """Get a data set of the catalogue, and store it as arrays."""
    input:
        check_stream,
    output:
        directory(layout.stream("{stream}")),
    log:
        layout.log("streams/{stream}"),
    wildcard_constraints:
        stream=one_of(data_sets(plan.config)),
    params:
        search=search_options,
        code=lambda w: hashes.of_stream(plan, w.stream),
    # A cluster's nodes often have no network.
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "driftlab step retrieve {wildcards.stream} {params.search:q}"
        " --code {params.code} --out {output:q} --log {log:q}"


rule read_stream:
    """Store one of the config's `files` as arrays."""
    input:
        check_stream,
        file=lambda w: plan.config["files"][w.stream]["path"],
    output:
        directory(layout.stream("{stream}")),
    log:
        layout.log("streams/{stream}"),
    wildcard_constraints:
        stream=one_of(plan.config["files"]),
    params:
        target=lambda w: plan.config["files"][w.stream].get("target", ""),
        reading=lambda w: json.dumps(reading_options(plan.config["files"][w.stream])),
        code=lambda w: hashes.of_stream(plan, w.stream),
    group:
        "streams"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step read --file {input.file:q} --target={params.target:q}"
        " --reading {params.reading:q} --code {params.code} --out {output:q} --log {log:q}"


rule generate_stream:
    """Make a synthetic stream, and store it as arrays."""
    input:
        check_stream,
    output:
        directory(layout.stream("{stream}")),
    log:
        layout.log("streams/{stream}"),
    wildcard_constraints:
        stream=one_of(plan.generated),
    params:
        generator=lambda w: plan.generated[w.stream]["generator"],
        parameters=lambda w: json.dumps(plan.generated[w.stream]["parameters"]),
        times=lambda w: json.dumps(plan.generated[w.stream].get("times", {})),
        code=lambda w: hashes.of_stream(plan, w.stream),
    group:
        "streams"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step generate {params.generator} --parameters {params.parameters:q}"
        " --times {params.times:q} --code {params.code} --out {output:q} --log {log:q}"
