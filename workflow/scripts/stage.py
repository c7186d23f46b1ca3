"""Run one stage of one scenario: the script of all six stage rules."""

from polysieve.experiments.pipeline.jobs import logged, run_stage

with logged(snakemake.log[0]):
    run_stage(
        snakemake.params.stage["module"],
        snakemake.wildcards.scenario,
        snakemake.params.stage["settings"],
        inputs=dict(snakemake.input.items()),
        outputs=dict(snakemake.output.items()),
        processes=snakemake.threads,
    )
