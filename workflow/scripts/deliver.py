"""Run `polysieve clean` and `polysieve fit` on one entry of `user_data`."""

from pathlib import Path

from polysieve.experiments.pipeline.jobs import logged
from polysieve.tabular.cleaning import clean_files
from polysieve.tabular.modelling import fit_files
from polysieve.tabular.options import ReadOptions

entry, model = snakemake.params.entry, Path(snakemake.output.model)
given = entry["train"], entry["reference"], entry["label"]
settings = {
    "options": ReadOptions(**entry.get("read", {})),
    "overwrite": True,
    "reference_labels": entry.get("reference_labels", []),
    **entry.get("filter", {}),
}

with logged(snakemake.log[0]):
    clean_files(*given, model.parent, **settings)
    fit_files(*given, model, **settings | {"degree": "auto"} | entry.get("regression", {}))
