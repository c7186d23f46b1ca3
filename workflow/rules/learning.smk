rule filter:
    """Algorithm 1: decide which rows to keep, from the input and the reference alone."""
    input:
        input=input_files,
        reference="results/stages/{scenario}/reference.npz",
    output:
        kept="results/stages/{scenario}/kept-theorem.npz",
    log:
        "logs/{scenario}/filter.log",
    benchmark:
        "results/timings/jobs/{scenario}/filter.tsv"
    priority: 3
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        theorem=lambda w: scenario(w).theorem,
        variants=lambda w: grid(scenario(w).settings["filter"]),
        code=filter_code,
    script:
        "../scripts/filter.py"


rule defend:
    """The same decision by another method: the norm clip, a peer, or the default defence."""
    input:
        input=input_files,
        reference="results/stages/{scenario}/reference.npz",
        labels=label_files,
    output:
        kept="results/stages/{scenario}/kept-{method}.npz",
    log:
        "logs/{scenario}/defend-{method}.log",
    wildcard_constraints:
        method=r"(?!theorem\b)\w+",
    priority: 3
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        method=defence,
        seed=config["seed"],
        code=defence_code("defend.py"),
    script:
        "../scripts/defend.py"


rule regress:
    """Learn from the rows that were kept, and predict the unlabelled test rows."""
    input:
        input=input_files,
        kept=kept_files,
        reference="results/stages/{scenario}/reference.npz",
        test="results/stages/{scenario}/test.npz",
    output:
        predictions="results/stages/{scenario}/predictions.npz",
    log:
        "logs/{scenario}/regress.log",
    benchmark:
        "results/timings/jobs/{scenario}/regress.tsv"
    priority: 2
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        methods=lambda w: scenario(w).methods,
        learners=lambda w: scenario(w).learners,
        same_degree=lambda w: scenario(w).regresses_at_filter_degree,
        code=learner_code("regress.py"),
    script:
        "../scripts/regress.py"


rule baseline:
    """Learn from clean rows. This needs the truth, so it is no part of `regress`."""
    input:
        input=input_files,
        planted=planted_files,
        clean="results/stages/{scenario}/clean.npz",
        truth="results/stages/{scenario}/truth.npz",
        reference="results/stages/{scenario}/reference.npz",
        test="results/stages/{scenario}/test.npz",
    output:
        predictions="results/stages/{scenario}/baseline.npz",
    log:
        "logs/{scenario}/baseline.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        baselines=lambda w: TABLES[scenario(w).table].baselines,
        learners=lambda w: scenario(w).learners,
        code=learner_code("baseline.py"),
    script:
        "../scripts/baseline.py"


rule evaluate:
    """Measure filters and learners against the truth."""
    input:
        planted=planted_files,
        kept=kept_files,
        rows=rows_for_sums,
        truth="results/stages/{scenario}/truth.npz",
        predictions=prediction_files,
    output:
        measurements="results/stages/{scenario}/measurements.csv",
        timings="results/timings/stages/{scenario}/timings.csv",
    log:
        "logs/{scenario}/evaluate.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        methods=lambda w: scenario(w).methods,
        code=code("evaluate.py"),
    script:
        "../scripts/evaluate.py"
