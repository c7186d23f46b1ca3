"""Draw one table's figure."""

from polysieve.experiments.pipeline.jobs import logged

with logged(snakemake.log[0]):
    from polysieve.experiments.figures.style import save_figure

    params = snakemake.params
    save_figure(params.module, snakemake.input.table, snakemake.output.figure, params.style)
