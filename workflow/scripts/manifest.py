"""Record what made the tables."""

import json
from pathlib import Path

from polysieve.experiments.pipeline.files import write_text
from polysieve.experiments.pipeline.jobs import logged

with logged(snakemake.log[0]):
    from polysieve.experiments.pipeline.manifest import manifest

    path = Path(snakemake.output.manifest)
    record = manifest(path.parent, snakemake.input.tables, snakemake.params.config)
    write_text(path, json.dumps(record, indent=1) + "\n")
