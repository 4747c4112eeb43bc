rule score_runs:
    """Turn the runs behind one target into a long table of metrics, and hash their predictions."""
    input:
        check_output(layout.metrics("{target}")),
        runs=lambda w: plan.run_files(w.target),
    output:
        metrics=layout.metrics("{target}"),
        hashes=layout.hashes("{target}"),
    log:
        layout.log("metrics/{target}"),
    wildcard_constraints:
        target=one_of(plan.with_runs(plan.targets)),
    params:
        run_codes=lambda w: json.dumps(hashes.of_target(plan, w.target)),
        code=hashes.of_step("score"),
    group:
        "scores"
    conda:
        ENVIRONMENT
    shell:
        "driftlab step score {input.runs:q} --codes {params.run_codes:q}"
        " --out {output.metrics:q} --hashes {output.hashes:q} --log {log:q}"


rule gather_metrics:
    """Join the targets' metrics in one table."""
    input:
        check_output(layout.metrics("all")),
        tables=[layout.metrics(target) for target in plan.with_runs(plan.in_all)],
    output:
        layout.metrics("all"),
    log:
        layout.log("metrics/all"),
    params:
        code=hashes.of_step("gather"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "driftlab step gather {input.tables:q} --out {output:q} --log {log:q}"


rule list_cases:
    """Say what each run of a target stands for, where its name would not."""
    input:
        check_output(layout.cases("{target}")),
    output:
        layout.cases("{target}"),
    log:
        layout.log("cases/{target}"),
    wildcard_constraints:
        target=one_of(name for name, target in plan.targets.items() if target.design.cases),
    params:
        settings=lambda w: json.dumps(plan.targets[w.target].settings),
        overrides=lambda w: json.dumps(plan.targets[w.target].overrides),
        code=hashes.of_step("cases"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "driftlab step cases --target {wildcards.target} --settings {params.settings:q}"
        " --overrides {params.overrides:q} --out {output:q} --log {log:q}"
