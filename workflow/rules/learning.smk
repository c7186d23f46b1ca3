rule filter:
    """Decide which rows to keep, from the input and the reference alone."""
    input:
        data=input_rows,
        reference="results/stages/{scenario}/reference.zip",
    output:
        kept="results/stages/{scenario}/kept-{method}.zip",
        seconds="results/timings/stages/{scenario}/kept-{method}.zip",
    log:
        "logs/{scenario}/filter-{method}.log",
    priority: 3
    conda:
        ENVIRONMENT
    threads: need("filter", "processes")
    resources:
        mem_mb=need("filter", "mem_mb"),
        runtime=need("filter", "minutes"),
    params:
        stage=stage("filter"),
    script:
        "../scripts/stage.py"


rule regress:
    """Learn from the rows that were kept."""
    input:
        unpack(kept_files),
        data=input_rows,
        reference="results/stages/{scenario}/reference.zip",
    output:
        models="results/stages/{scenario}/models.zip",
        seconds="results/timings/stages/{scenario}/models.zip",
    log:
        "logs/{scenario}/regress.log",
    priority: 2
    conda:
        ENVIRONMENT
    threads: need("regress", "processes")
    resources:
        mem_mb=need("regress", "mem_mb"),
        runtime=need("regress", "minutes"),
    params:
        stage=stage("regress"),
    script:
        "../scripts/stage.py"


rule baseline:
    """Learn from clean rows. This needs the truth, so it is no part of `regress`."""
    input:
        unpack(baseline_inputs),
        reference="results/stages/{scenario}/reference.zip",
    output:
        models="results/stages/{scenario}/baseline.zip",
    log:
        "logs/{scenario}/baseline.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: need("baseline", "processes")
    resources:
        mem_mb=need("baseline", "mem_mb"),
        runtime=need("baseline", "minutes"),
    params:
        stage=stage("baseline"),
    script:
        "../scripts/stage.py"


rule evaluate:
    """Measure filters and learners against the truth."""
    input:
        unpack(kept_files),
        unpack(seconds_files),
        unpack(truth_files),
        data=input_rows,
        models="results/stages/{scenario}/models.zip",
    output:
        measurements="results/stages/{scenario}/measurements.csv",
        timings="results/timings/stages/{scenario}/timings.csv",
    log:
        "logs/{scenario}/evaluate.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: need("evaluate", "processes")
    resources:
        mem_mb=need("evaluate", "mem_mb"),
        runtime=need("evaluate", "minutes"),
    params:
        stage=stage("evaluate"),
    script:
        "../scripts/stage.py"
