# Early stages have the higher priority, so that no long job is left to run alone at the end.


rule generate:
    """Draw the clean samples and test rows, and apart from them the truth."""
    input:
        unpack(dataset_files),
    output:
        clean="results/stages/{scenario}/clean.npz",
        test="results/stages/{scenario}/test.npz",
        truth="results/stages/{scenario}/truth.npz",
    log:
        "logs/{scenario}/generate.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        sampling=lambda w: scenario(w).sampling("rows", "test_rows"),
        code=code("generate.py"),
    script:
        "../scripts/generate.py"


rule reference:
    """Draw the trusted samples, and apart from them their labels."""
    input:
        unpack(dataset_files),
    output:
        reference="results/stages/{scenario}/reference.npz",
        labels="results/stages/{scenario}/reference-labels.npz",
    log:
        "logs/{scenario}/reference.log",
    priority: 5
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        sampling=lambda w: scenario(w).sampling("reference_rows"),
        code=code("reference.py"),
    script:
        "../scripts/reference.py"


rule contaminate:
    """Attack each clean sample. Which rows are clean goes to a file of its own."""
    input:
        files_to_differ,
        clean="results/stages/{scenario}/clean.npz",
    output:
        input="results/stages/{scenario}/input.npz",
        planted="results/stages/{scenario}/planted.npz",
        labels="results/stages/{scenario}/changed-labels.npz",
    log:
        "logs/{scenario}/contaminate.log",
    priority: 4
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        sampling=lambda w: scenario(w).sampling(),
        attacks=lambda w: scenario(w).attacks,
        with_contested=lambda w: scenario(w).table == "peers",
        code=code("contaminate.py"),
    script:
        "../scripts/contaminate.py"


rule adapt:
    """Stands in for `contaminate` where the adversary runs a defence to find its weak spot."""
    input:
        label_files,
        clean="results/stages/{scenario}/clean.npz",
        reference="results/stages/{scenario}/reference.npz",
    output:
        input="results/stages/{scenario}/input-{method}.npz",
        planted="results/stages/{scenario}/planted-{method}.npz",
    log:
        "logs/{scenario}/adapt-{method}.log",
    priority: 4
    conda:
        ENVIRONMENT
    threads: scenario_threads
    resources:
        mem_mb=growing("mem_mb"),
        runtime=growing("runtime"),
    params:
        sampling=lambda w: scenario(w).sampling(),
        attacks=lambda w: scenario(w).attacks,
        method=defence,
        code=defence_code("adapt.py"),
    script:
        "../scripts/adapt.py"
