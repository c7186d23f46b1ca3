"""Compute a table that needs no scenario."""

from importlib import import_module

from polysieve.experiments.pipeline.jobs import logged

with logged(snakemake.log[0]):
    from polysieve.experiments.tables.formats import write_table

    params = snakemake.params
    table = import_module(params.module).compute(**params.settings)
    write_table(table, snakemake.wildcards.table, params.caption, snakemake.output)
