for target in plan.targets:

    rule:
        name:
            f"draw_{target}"
        input:
            order=layout.order(f"notebooks/{target}"),
            source=plan.notebook_source(target),
            data=plan.notebook_data(target),
        output:
            reported(target),
        log:
            text=layout.log(f"notebooks/{target}"),
            # As a log it outlives a failure, with the error in it.
            notebook=layout.notebook(target),
        params:
            caption=plan.caption(target),
        # The report needs every figure, and would tie them all into one submission.
        group:
            "report" if target == REPORT else "figures"
        conda:
            ENVIRONMENT
        shell:
            "driftlab job {input.order:q} {log.notebook:q} 2>&1 | tee {log.text:q}"

    rule:
        name:
            target
        input:
            plan.products(target),
