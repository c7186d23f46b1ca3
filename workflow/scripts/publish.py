"""Copy the tables and figures to the published folder."""

from pathlib import Path

from polysieve.experiments.pipeline.jobs import logged

with logged(snakemake.log[0]):
    from polysieve.experiments.pipeline.published import publish

    publish(Path(snakemake.input.manifest).parent, snakemake.input)
