"""Write what `polysieve clean` and `polysieve fit` would, for one entry of `user_data`."""

from pathlib import Path

from polysieve.experiments.pipeline.jobs import logged

with logged(snakemake.log[0]):
    from polysieve.experiments.pipeline.files import Store
    from polysieve.tabular.model_file import save_model
    from polysieve.tabular.results import write_results

    key = snakemake.wildcards.scenario
    inputs, sieve, result = Store(snakemake.input.kept)[key]
    write_results(Path(snakemake.output.rows).parent, inputs, sieve, result, overwrite=True)
    model = Store(snakemake.input.models)[key]
    save_model(snakemake.output.model, model, inputs.schema, inputs.options)
