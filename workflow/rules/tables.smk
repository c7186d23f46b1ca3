# Each takes seconds, which is less than a wait in a cluster's queue.
localrules:
    tabulate,
    tabulate_timings,
    plot,


rule tabulate:
    """Average the measurements over seeds: every row for the CSV, and a page for people."""
    input:
        measurements=measurement_files,
    output:
        **{suffix: f"results/tables/{{table}}.{suffix}" for suffix in ("csv", "md", "tex")},
        html=in_report("results/tables/{table}.html", "table"),
    log:
        "logs/tables/{table}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(800),
        runtime=growing(10),
    params:
        module=lambda w: table_module("tables", w),
        function="{table}",
        sources=table_sources,
        caption=lambda w: caption(w.table),
        code=lambda w: code("table.py", table_module("tables", w)),
    script:
        "../scripts/table.py"


# Times differ from run to run, so they stand in tables of their own.
use rule tabulate as tabulate_timings with:
    input:
        measurements=measurement_files,
        timings=timing_files,
    output:
        **{suffix: f"results/timings/{{table}}.{suffix}" for suffix in ("csv", "md", "tex")},
        html=in_report("results/timings/{table}.html", "timings"),
    log:
        "logs/timings/{table}.log",
    params:
        function="{table}_timings",
        caption=lambda w: caption(ONLY_TIMED if w.table == ONLY_TIMED else "timings"),


rule plot:
    input:
        table=lambda w: table_files(w.table)[0],
    output:
        figure=in_report(FIGURE, "figure"),
    log:
        "logs/figures/{table}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(800),
        runtime=growing(10),
    params:
        module=lambda w: table_module("figures", w),
        style=config["plot"],
        caption=lambda w: caption(w.table),
        code=lambda w: code("plot.py", table_module("figures", w)),
    script:
        "../scripts/plot.py"
