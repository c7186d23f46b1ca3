"""Measure each method and learner against the truth, one row a run."""

import pandas as pd

from polysieve.experiments.pipeline.archive import Archive
from polysieve.experiments.pipeline.jobs import for_each, logged
from polysieve.experiments.stages.cases import Cases
from polysieve.experiments.stages.measuring import add_largest_sums, measure

files = snakemake.input
cases = Cases(files.planted, files.truth, files.rows)
kept = dict(zip(snakemake.params.methods, map(Archive, files.kept), strict=True))
learned, with_sums = list(map(Archive, files.predictions)), bool(files.rows)


def measure_case(key):
    case, decided = cases[key], {name: file[key] for name, file in kept.items() if key in file}
    if with_sums:
        add_largest_sums(case, decided["theorem"])
    rows = measure(case, decided, *(file[key] for file in learned))
    return [{"case": key} | row for row in rows]


with logged(snakemake.log[0]):
    measured = for_each(measure_case, cases, snakemake.threads)
    runs = pd.DataFrame([row for _, rows in measured for row in rows])
    # Times differ from run to run, so they stand apart, in the same order.
    seconds = ["filter_seconds", "regress_seconds"]
    runs[seconds].to_csv(snakemake.output.timings, index=False, na_rep="nan")
    runs.drop(columns=seconds).to_csv(snakemake.output.measurements, index=False)
