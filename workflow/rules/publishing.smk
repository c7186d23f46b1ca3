localrules:
    manifest,
    publish,
    compare,


rule manifest:
    """Record the commit, configuration, package versions and checksums of the tables."""
    input:
        tables=expand("results/tables/{table}.{suffix}", table=REPRODUCIBLE, suffix=FORMATS),
    output:
        manifest="results/manifest.json",
    log:
        "logs/manifest.log",
    conda:
        ENVIRONMENT
    params:
        config={key: value for key, value in config.items() if key not in BESIDE_THE_TABLES},
        code=code("manifest.py"),
    script:
        "../scripts/manifest.py"


# These two declare no output. They run whenever asked, and `compare` never triggers `publish`.
rule publish:
    """Replace results/published/ with the current tables and figures."""
    input:
        files=[file for name in NAMES for file in table_files(name) if ".html" not in file],
        manifest="results/manifest.json",
    log:
        "logs/publish.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/publish.py"


rule compare:
    """Fail unless the current tables agree with results/published/."""
    input:
        tables=expand("results/tables/{table}.csv", table=REPRODUCIBLE),
        manifest="results/manifest.json",
    log:
        "logs/compare.log",
    conda:
        ENVIRONMENT
    params:
        tolerance=config["compare_tolerance"],
    script:
        "../scripts/compare.py"
