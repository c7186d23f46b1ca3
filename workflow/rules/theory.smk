rule compute_degrees:
    """How close polynomials of each degree come to each concept."""
    output:
        "results/stages/degrees.csv",
    log:
        "logs/theory/degrees.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        entries=config["degrees"],
        code=code("degrees.py"),
    script:
        "../scripts/degrees.py"


rule compute_constants:
    """The sample sizes and degrees that the theorems ask for."""
    output:
        "results/stages/constants.csv",
    log:
        "logs/theory/constants.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        settings=config["constants"],
        runs=largest_runs(SCENARIOS.values()),
        code=code("constants.py"),
    script:
        "../scripts/constants.py"


rule compute_lower_bounds:
    """The lower-bound constructions, each beside a control that is broken on purpose."""
    output:
        "results/stages/lower_bounds.csv",
    log:
        "logs/theory/lower_bounds.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        entries=config["lower_bounds"],
        seed=config["seed"],
        seeds=config["seeds"],
        code=code("lower_bounds.py"),
    script:
        "../scripts/lower_bounds.py"
