"""Train each learner with the help of the truth.

`clean` learns from the sample before any attack, noise or shift, and `oracle` from the input's
clean rows, as a perfect filter would leave them.
"""

from polysieve.experiments.pipeline.archive import Archive
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.pipeline.keys import sample_of
from polysieve.experiments.stages.cases import Cases
from polysieve.experiments.stages.learning import apply, fit_record, train, train_clean

files = snakemake.input
cases = Cases(files.input, files.reference, files.test, files.truth, files.planted)
samples = Archive(files.clean)
learners, baselines = snakemake.params.learners, snakemake.params.baselines


def clean_fit(learner, key, case):
    sample = samples[sample_of(key)]
    X, y = case.get("X_ideal", sample["X"]), case.get("y_ideal", sample["y"])
    model = train_clean(learner, X, y, case["X_ref"])
    return apply(*model, case, case.get("X_test_ideal", case["X_test"]))


def oracle_fit(learner, key, case):
    return apply(*train(learner, case, case["is_clean"] * 1.0), case, case["X_test"])


def fit_case(key):
    case, fits = cases[key], []
    for method in baselines:
        for learner in learners:
            fit = {"clean": clean_fit, "oracle": oracle_fit}[method]
            predictions, about = fit(learner, key, case)
            fits.append((predictions, about | {"method": method}))
    return {"predictions": fit_record(fits)}


with logged(snakemake.log[0]):
    write_each(fit_case, cases, snakemake.output, snakemake.threads)
