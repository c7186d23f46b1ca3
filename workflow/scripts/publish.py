"""Copy the tables and figures to the published folder."""

from pathlib import Path

from polysieve.experiments.pipeline.jobs import logged
from polysieve.experiments.pipeline.published import publish

with logged(snakemake.log[0]):
    publish(Path(snakemake.input.manifest).parent, snakemake.input)
