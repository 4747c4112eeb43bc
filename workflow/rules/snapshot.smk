# These have no output of their own, so they run whenever they are asked for.
for action in ("snapshot", "verify"):

    rule:
        name:
            action
        input:
            order=layout.order(action),
            results=plan.products(REPORT),
        log:
            layout.log(action),
        params:
            snapshot=config["snapshot"],
        conda:
            ENVIRONMENT
        shell:
            "driftlab job {input.order:q} {params.snapshot:q} 2>&1 | tee {log:q}"
