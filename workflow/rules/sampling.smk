# Early stages have the higher priority, so that no long job is left to run alone at the end.


rule generate:
    """Draw the clean samples, and apart from them the test rows and the true concepts."""
    input:
        unpack(source_files("train")),
    output:
        clean="results/stages/{scenario}/clean.zip",
        truth="results/stages/{scenario}/truth.zip",
    log:
        "logs/{scenario}/generate.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: need("generate", "processes")
    resources:
        mem_mb=need("generate", "mem_mb"),
        runtime=need("generate", "minutes"),
    params:
        stage=stage("generate"),
    script:
        "../scripts/stage.py"


rule reference:
    """Draw the trusted, unlabelled samples."""
    input:
        unpack(source_files("reference")),
    output:
        reference="results/stages/{scenario}/reference.zip",
    log:
        "logs/{scenario}/reference.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: need("reference", "processes")
    resources:
        mem_mb=need("reference", "mem_mb"),
        runtime=need("reference", "minutes"),
    params:
        stage=stage("reference"),
    script:
        "../scripts/stage.py"


rule contaminate:
    """Attack each clean sample. Which rows are clean goes to a file of its own."""
    input:
        clean="results/stages/{scenario}/clean.zip",
        truth="results/stages/{scenario}/truth.zip",
    output:
        data="results/stages/{scenario}/contaminated-data.zip",
        planted="results/stages/{scenario}/contaminated-planted.zip",
    log:
        "logs/{scenario}/contaminate.log",
    priority: 4
    conda:
        ENVIRONMENT
    threads: need("contaminate", "processes")
    resources:
        mem_mb=need("contaminate", "mem_mb"),
        runtime=need("contaminate", "minutes"),
    params:
        stage=stage("contaminate"),
    script:
        "../scripts/stage.py"


rule adapt:
    """Stands in for `contaminate` where the adversary runs our defence to find its weak spot."""
    input:
        clean="results/stages/{scenario}/clean.zip",
        truth="results/stages/{scenario}/truth.zip",
        reference="results/stages/{scenario}/reference.zip",
    output:
        data="results/stages/{scenario}/adapted-data.zip",
        planted="results/stages/{scenario}/adapted-planted.zip",
    log:
        "logs/{scenario}/adapt.log",
    priority: 4
    conda:
        ENVIRONMENT
    threads: need("adapt", "processes")
    resources:
        mem_mb=need("adapt", "mem_mb"),
        runtime=need("adapt", "minutes"),
    params:
        stage=stage("adapt"),
    script:
        "../scripts/stage.py"
