"""One function per command: call the library, print a summary, return the exit code.

Each imports the library late, so that help is instant and reading can overlap with importing.
"""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from polysieve.commands.progress import progress
from polysieve.commands.terminal import show
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.outputs import CERTIFICATE, REPORT, ROWS, clean_name

ACCEPTED = 0
REJECTED = 1


def clean(given: Namespace) -> int:
    from polysieve.tabular.cleaning import clean_files

    with progress(given.quiet):
        cleaning = clean_files(**_job(given))
    from polysieve.tabular.summary import counted, summary_lines

    _show(summary_lines(cleaning), cleaning.inputs.notes)
    beside = ", ".join([clean_name(given.train), ROWS, cleaning.review.name, CERTIFICATE])
    show(f"Open {Path(given.out) / REPORT}. Beside it: {beside}.")
    if cleaning.next_round:
        show(
            f"To check this against true labels, fill in {cleaning.inputs.schema.label!r} for "
            f"{counted(len(cleaning.questions), 'row')} in {cleaning.review}, and run:",
            f"  {cleaning.next_round}",
        )
    return REJECTED if cleaning.result.verdict == "inseparable" else ACCEPTED


def fit(given: Namespace) -> int:
    from polysieve.tabular.modelling import fit_files

    with progress(given.quiet):
        inputs, model = fit_files(**_job(given))
    from polysieve.tabular.sifting import Findings
    from polysieve.tabular.summary import summary_lines

    lines = summary_lines(Findings(inputs, model.encoder_, model.filter_result_))
    if bound := getattr(model, "error_bound_details_", None):  # a regressor has none
        lines += filter(None, [bound.sentence(), bound.ratio_sentence()])
    _show(lines, inputs.notes)
    show(f"Saved the model as {given.out}.")
    if model.filter_result_.verdict == "inseparable":
        show("For the evidence, and rows whose labels would settle it, run `polysieve clean`.")
    return REJECTED if model.filter_result_.verdict == "inseparable" else ACCEPTED


def predict(given: Namespace) -> int:
    from polysieve.tabular.modelling import predict_file

    with progress(given.quiet):
        scored = predict_file(given.model, given.data, given.out, _options(given), given.overwrite)
    lines = [f"Wrote {len(scored.labels):,} predictions to {given.out}."]
    if rows := len(scored.correct):
        lines.append(f"Accuracy on the {rows:,} labelled rows: {scored.correct.mean():.1%}.")
    if rows := len(scored.errors):
        error = scored.errors.mean()
        lines.append(f"Mean absolute error on the {rows:,} labelled rows: {error:.6g}.")
    _show(lines, scored.notes)
    return ACCEPTED


def test(given: Namespace) -> int:
    from polysieve.tabular.inputs import read_inputs
    from polysieve.tabular.preloading import while_importing

    read = partial(read_inputs, given.train, given.reference, given.label, _options(given), False)
    with progress(given.quiet):
        inputs = while_importing("polysieve.tabular.matching", read)
        from polysieve.tabular.matching import contrast_test, paper_test

        with inputs.in_users_terms():
            if given.method == "paper":
                match = paper_test(inputs.X, inputs.X_ref, given.tau, given.degree, given.epsilon)
            else:
                match = contrast_test(inputs.X, inputs.X_ref, given.tau, given.seed)
    _show([f"{'ACCEPT' if match.accepted else 'REJECT'}: {match.explanation}"], inputs.notes)
    return ACCEPTED if match.accepted else REJECTED


def verify(given: Namespace) -> int:
    from polysieve.tabular.verification import verify_files

    with progress(given.quiet):
        audit = verify_files(given.certificate, given.train, given.reference)
    lines = [f"  {'ok    ' if check.passed else 'FAILED'} {check.text}" for check in audit.checks]
    _show(["VALID" if audit.valid else "INVALID", *lines], audit.notes)
    return ACCEPTED if audit.valid else REJECTED


def tables(arguments: list[str]) -> int:
    from polysieve.experiments.launch import run_workflow

    return run_workflow(arguments)


def _options(given: Namespace) -> ReadOptions:
    names = {field.name for field in fields(ReadOptions)}
    chosen = {name: value for name, value in vars(given).items() if name in names}
    return ReadOptions(**chosen)


def _job(given: Namespace) -> dict[str, Any]:
    names = ["train", "reference", "label", "out", "overwrite"]
    names += ["degree", "contamination_ratio", "selectivity", "keep_groups", "drop_groups"]
    chosen = {name: getattr(given, name) for name in names}
    chosen["reference_labels"] = [
        given.reference if path is None else path for path in given.reference_labels
    ]
    return chosen | {"options": _options(given), "random_state": given.seed}


def _show(lines: Iterable[str], notes: Iterable[str]) -> None:
    show(*lines, *(f"Note: {note}" for note in notes))
