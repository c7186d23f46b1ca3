"""Put each clean sample through each of the scenario's attacks and harmless differences."""

from polysieve.experiments.pipeline.archive import Archive
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.pipeline.keys import cases, sample_of
from polysieve.experiments.stages.attacking import budget, case_records, differing_records
from polysieve.experiments.stages.sampling import Sampler
from polysieve.simulation.contamination import contaminate
from polysieve.simulation.streams import stream

samples, sampler = Archive(*snakemake.input), Sampler(**snakemake.params.sampling)
attacks = cases(samples, snakemake.params.attacks)


def attack_sample(key):
    attack, sample = attacks[key], samples[sample_of(key)]
    rng = stream(sampler.seed, sampler.scenario, key, "attack")
    if "difference" in attack:
        return differing_records(sample, attack, rng)
    concept = sampler.concept(sample_of(key))
    settings = budget(attack) | attack.get("parameters", {})
    rows = contaminate(
        sample["X"], sample["y"], attack["adversary"], rng, concept=concept, **settings
    )
    return case_records(rows, attack, concept)


with logged(snakemake.log[0]):
    write_each(attack_sample, attacks, snakemake.output, snakemake.threads)
