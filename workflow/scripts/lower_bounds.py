"""Build and check the lower-bound constructions of both papers."""

import pandas as pd

from polysieve.experiments.pipeline.jobs import logged
from polysieve.theory.lower_bounds.table import construction_table

with logged(snakemake.log[0]):
    tables = []
    for entry in snakemake.params.entries:
        options = {"seeds": snakemake.params.seeds} | entry
        tables.append(
            construction_table(options.pop("construction"), snakemake.params.seed, **options)
        )
    pd.concat(tables).to_csv(snakemake.output[0], index=False)
