"""Train each learner on the rows that each method kept, and predict the test rows."""

from itertools import product

from polysieve.experiments.pipeline.archive import Archive
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.stages.cases import Cases
from polysieve.experiments.stages.learning import apply, fit_record, lesson, train

cases = Cases(snakemake.input.input, snakemake.input.reference, snakemake.input.test)
kept = dict(zip(snakemake.params.methods, map(Archive, snakemake.input.kept), strict=True))
learners, same_degree = snakemake.params.learners, snakemake.params.same_degree


def regress_case(key):
    # Methods that agree on every row share one fit.
    case, shared, fits = cases[key], {}, []
    for method, decided in ((name, file[key]) for name, file in kept.items() if key in file):
        for (variant, run), learner in product(enumerate(decided["runs"]), learners):
            if same_degree and "degree" in run and run["degree"] != learner["degree"]:
                continue
            rows, weight = lesson(case, decided, variant)
            known = decided.get(f"known{variant}", weight[:0])
            same = (
                str(learner),
                *(part.astype(float).tobytes() for part in (weight, rows["y"], known)),
            )
            if same not in shared:
                shared[same] = apply(*train(learner, rows, weight), case, case["X_test"])
            predictions, about = shared[same]
            fits.append((predictions, about | {"method": method, "variant": variant}))
    return {"predictions": fit_record(fits)}


with logged(snakemake.log[0]):
    write_each(regress_case, cases, snakemake.output, snakemake.threads)
