rule compute:
    """The tables that need no scenario: degrees, constants and lower bounds."""
    output:
        **{suffix: f"results/tables/{{table}}.{suffix}" for suffix in ("csv", "md", "tex")},
        html=in_report("results/tables/{table}.html", "table"),
    log:
        "logs/tables/{table}.log",
    wildcard_constraints:
        table="|".join(COMPUTED),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        module=lambda w: f"polysieve.experiments.tables.{w.table}",
        settings=lambda w: CATALOGUE.settings(w.table),
        caption=lambda w: caption(w.table),
        code=lambda w: code("compute.py", f"polysieve.experiments.tables.{w.table}"),
    script:
        "../scripts/compute.py"
