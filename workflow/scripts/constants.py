"""Compute the sample sizes and degrees that the theorems ask for."""

from polysieve.experiments.pipeline.jobs import logged
from polysieve.theory.constants import constants_table

with logged(snakemake.log[0]):
    table = constants_table(snakemake.params.runs, **snakemake.params.settings)
    table.to_csv(snakemake.output[0], index=False)
