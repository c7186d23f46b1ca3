"""Run one defence on each case. Each defence is a module of polysieve/experiments/peers/."""

from polysieve.experiments.peers.defences import decide, load_defence
from polysieve.experiments.pipeline.costs import timed
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.pipeline.keys import label
from polysieve.experiments.stages.cases import Cases
from polysieve.simulation.streams import stream

cases = Cases(snakemake.input.input, snakemake.input.reference, snakemake.input.labels)
name, variants = snakemake.params.method["defence"], snakemake.params.method["variants"]
master_seed, scenario = snakemake.params.seed, snakemake.wildcards.scenario


def defend_case(key):
    load_defence(name)  # The import is no part of its time.
    case, weights, runs, more = cases[key], [], [], {}
    seed = int(stream(master_seed, scenario, key, "defence").integers(2**31))
    told = case["budget"] | {"seed": seed, "y_ref": case.get("y_ref")}
    for number, settings in enumerate(variants):
        ruling, seconds = timed(
            decide, name, case["X"], case["y"], case["X_ref"], **told, **settings
        )
        fields = ruling._asdict()
        weights.append(fields.pop("weight"))
        more |= {f"{field}{number}": rows for field, rows in fields.items() if rows is not None}
        run = {"settings": label(settings), "trusted_labels": settings.get("trusted_labels", 0)}
        runs.append(run | {"filter_seconds": seconds})
    return {"kept": {"weight": tuple(weights), "runs": runs, **more}}


with logged(snakemake.log[0]):
    write_each(defend_case, cases, snakemake.output, snakemake.threads)
