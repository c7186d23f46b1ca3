"""Put each clean sample through each of the scenario's attacks and harmless differences."""

from polysieve.experiments.pipeline.archive import Archive
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.pipeline.keys import cases, sample_of
from polysieve.experiments.stages.attacking import attack_records, backdoor_records
from polysieve.experiments.stages.sampling import Sampler
from polysieve.simulation.streams import stream

samples, sampler = Archive(*snakemake.input), Sampler(**snakemake.params.sampling)
attacks = cases(samples, snakemake.params.attacks)


def attack_sample(key):
    attack, sample = attacks[key], samples[sample_of(key)]
    if "backdoor" in attack:
        rows = sampler.backdoor(sample_of(key), attack["backdoor"], attack.get("eta", 0))
        return backdoor_records(rows, attack)
    rng = stream(sampler.seed, sampler.scenario, key, "attack")
    concept = sampler.concept(sample_of(key))
    return attack_records(sample, attack, rng, concept, snakemake.params.with_contested)


with logged(snakemake.log[0]):
    write_each(attack_sample, attacks, snakemake.output, snakemake.threads)
