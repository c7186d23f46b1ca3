"""Compute approximation errors and sandwiching gaps by degree."""

from polysieve.experiments.pipeline.jobs import logged
from polysieve.theory.degrees.table import degrees_table

with logged(snakemake.log[0]):
    degrees_table(snakemake.params.entries).to_csv(snakemake.output[0], index=False)
