"""Draw each clean sample, its test rows, and the truth about both."""

from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.stages.sampling import Sampler

with logged(snakemake.log[0]):
    sampler = Sampler(**snakemake.params.sampling, files=dict(snakemake.input.items()))
    write_each(sampler.generate, sampler.samples, snakemake.output, snakemake.threads)
