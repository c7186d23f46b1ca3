"""Build one table from its measurements, and write it in every format."""

from importlib import import_module

from polysieve.experiments.pipeline.jobs import logged
from polysieve.experiments.tables.formats import write_sheet
from polysieve.experiments.tables.runs import read_runs

with logged(snakemake.log[0]):
    params, files = snakemake.params, snakemake.input
    runs = read_runs(params.sources, files.measurements, files.get("timings", []))
    sheet = getattr(import_module(params.module), params.function)(runs)
    write_sheet(sheet, snakemake.wildcards.table, params.caption, snakemake.output)
