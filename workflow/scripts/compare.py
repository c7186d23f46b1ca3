"""Hold the current tables against the published ones."""

from pathlib import Path

from polysieve.experiments.pipeline.jobs import logged
from polysieve.experiments.pipeline.published import compare

with logged(snakemake.log[0]) as terminal:
    results = Path(snakemake.input.manifest).parent
    lines = compare(results, snakemake.input.tables, snakemake.params.tolerance)
    print(*lines, sep="\n")
    print(*lines, sep="\n", file=terminal)
