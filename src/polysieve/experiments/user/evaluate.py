"""What can be said of a user's file without the truth."""

from polysieve.experiments.pipeline.jobs import Job, Records


def run(job: Job, key: str) -> Records:
    inputs, _, result = job.inputs["kept_ours"][key]
    wrong = job.inputs["models"][key].predict(inputs.X) != inputs.y
    measured = {
        "verdict": result.verdict,
        "rows": len(result.keep),
        "kept": int(result.keep.sum()),
        "contamination_ratio": result.contamination_ratio,
        "clean_loss": result.clean_loss,
        "certificate_bound": result.certificate.bound,
        "training_error_on_kept": wrong[result.keep].mean(),
    }
    seconds = {
        "filter_seconds": job.inputs["seconds_ours"][key],
        "regress_seconds": job.inputs["seconds_models"][key],
    }
    return {"measurements": [measured], "timings": [seconds]}
