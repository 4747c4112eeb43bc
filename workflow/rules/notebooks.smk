# Targets differ in their outputs, so each has a rule of its own.
for target in plan.targets:

    rule:
        name:
            f"draw_{target}"
        input:
            check_output(layout.findings(target)),
            notebook=plan.notebook_source(target),
            metrics=[layout.metrics(name) for name in plan.with_runs([target])],
            data=plan.notebook_data(target),
        output:
            reported(target),
        log:
            text=layout.log(f"notebooks/{target}"),
            # As a log it outlives a failure, with the error in it.
            notebook=layout.notebook(target),
        params:
            target=target,
            results=results_folder,
            parameters=verbatim(json.dumps(plan.notebook_parameters(target))),
            code=hashes.of_notebook(plan.notebook_source(target)),
            caption=verbatim(plan.caption(target)),
        # The report needs every figure, and would tie them all into one submission.
        group:
            "report" if target == REPORT else "figures"
        conda:
            ENVIRONMENT
        shell:
            "driftlab step draw {input.notebook:q} --target {params.target}"
            " --parameters {params.parameters:q} --results {params.results:q} --log {log.text:q}"

    rule:
        name:
            target
        input:
            plan.products(target),
