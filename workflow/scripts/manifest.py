"""Record what made the tables."""

import json
from pathlib import Path

from polysieve.experiments.pipeline.jobs import logged
from polysieve.experiments.pipeline.published import manifest

with logged(snakemake.log[0]):
    path = Path(snakemake.output.manifest)
    record = manifest(path.parent, snakemake.input.tables, snakemake.params.config)
    path.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
