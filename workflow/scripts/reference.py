"""Draw each trusted sample: from the marginal, or a held-out part of real data."""

from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.stages.sampling import Sampler

with logged(snakemake.log[0]):
    sampler = Sampler(**snakemake.params.sampling, files=dict(snakemake.input.items()))
    write_each(sampler.reference, sampler.samples, snakemake.output, snakemake.threads)
