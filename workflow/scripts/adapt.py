"""Search, on each clean sample, for the attack that does most damage behind one defence."""

from functools import partial

from polysieve.experiments.peers.adaptive import adaptive_attack
from polysieve.experiments.peers.defences import defend
from polysieve.experiments.pipeline.archive import Archive
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.pipeline.keys import cases, sample_of
from polysieve.experiments.stages.attacking import budget, case_records
from polysieve.experiments.stages.learning import train
from polysieve.experiments.stages.sampling import Sampler
from polysieve.simulation.streams import stream

samples, sampler = Archive(*snakemake.input), Sampler(**snakemake.params.sampling)
name, method = snakemake.wildcards.method, snakemake.params.method
attacks = cases(samples, [attack | {"against": name} for attack in snakemake.params.attacks])


def search(key):
    attack, sample = attacks[key], samples[sample_of(key)]
    settings, concept = dict(attack.get("parameters", {})), sampler.concept(sample_of(key))
    learner = {"learner": settings.pop("learner", "boosting")}
    told = budget(attack) | method["variants"][0]
    found = adaptive_attack(
        sample["X"],
        sample["y"],
        sample["X_ref"],
        partial(defend, method["defence"], y_ref=sample.get("y_ref"), **told),
        lambda X, y, weight, X_ref: train(learner, {"X": X, "y": y, "X_ref": X_ref}, weight)[0],
        # Every defence meets the same opening trials.
        stream(sampler.seed, sampler.scenario, sample_of(key), "attack"),
        concept=concept,
        **budget(attack),
        **settings,
    )
    print(f"{found.adversary} {found.params} did the most damage: {found.damage:.4f}")
    return case_records(found.contaminated, attack, concept, against=name, found=found.adversary)


with logged(snakemake.log[0]):
    write_each(search, attacks, snakemake.output, snakemake.threads)
