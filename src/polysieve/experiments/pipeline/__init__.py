"""What the Snakemake rules stand on: configuration, job files, code hashes and records of a run."""
