"""Summarise the scenarios of one table, and write it in every format."""

from polysieve.experiments.pipeline.jobs import logged

with logged(snakemake.log[0]):
    from polysieve.experiments.tables.build import build_table
    from polysieve.experiments.tables.formats import write_table

    params, inputs = snakemake.params, snakemake.input
    table = build_table(params.module, params.sources, inputs.measurements, inputs.get("timings"))
    write_table(table, snakemake.wildcards.table, params.caption, snakemake.output)
