# Each takes seconds, which is less than a wait in a cluster's queue.
localrules:
    tabulate,
    tabulate_timings,
    plot,


rule tabulate:
    """Average the scenarios' measurements over seeds."""
    input:
        measurements=scenario_files("results/stages/{scenario}/measurements.csv"),
    output:
        **{suffix: f"results/tables/{{table}}.{suffix}" for suffix in ("csv", "md", "tex")},
        html=in_report("results/tables/{table}.html", "table"),
    log:
        "logs/tables/{table}.log",
    wildcard_constraints:
        table="|".join(name for name in CLAIMS if name not in COMPUTED),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(800),
        runtime=growing(10),
    params:
        module=lambda w: f"polysieve.experiments.tables.{w.table}",
        sources=lambda w: CATALOGUE.sources(w.table),
        caption=lambda w: caption(w.table),
        code=lambda w: code("summarise.py", f"polysieve.experiments.tables.{w.table}"),
    script:
        "../scripts/summarise.py"


# Times differ from run to run, so they stand in tables of their own.
use rule tabulate as tabulate_timings with:
    input:
        measurements=scenario_files("results/stages/{scenario}/measurements.csv"),
        timings=scenario_files("results/timings/stages/{scenario}/timings.csv"),
    output:
        **{suffix: f"results/timings/{{table}}.{suffix}" for suffix in ("csv", "md", "tex")},
        html=in_report("results/timings/{table}.html", "timings"),
    log:
        "logs/timings/{table}.log",
    params:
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
        module=lambda w: f"polysieve.experiments.figures.{w.table}",
        style=config["plot"],
        caption=lambda w: caption(w.table),
        code=lambda w: code("plot.py", f"polysieve.experiments.figures.{w.table}"),
    script:
        "../scripts/plot.py"
