"""Draw one table's figure."""

from importlib import import_module

from polysieve.experiments.figures.style import save_figure
from polysieve.experiments.pipeline.jobs import logged
from polysieve.experiments.tables.runs import read_frame

with logged(snakemake.log[0]):
    draw = getattr(import_module(snakemake.params.module), snakemake.wildcards.table)
    table = read_frame(snakemake.input.table)
    save_figure(draw, table, snakemake.output.figure, snakemake.params.style)
