"""Trusted labels: review.csv on its way through a spreadsheet, and over several rounds."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.answers import gather_answers
from polysieve.tabular.inputs import read_inputs
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.review import write_review

ASKED = np.array([7, 120, 3, 55, 0, 149])


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def truth(draw):
    return draw(150, 3)


@pytest.fixture
def ask(bench, draw, truth):
    """Gives the inputs, and their review file with the true labels filled in."""

    def asking(spell=str, reference=None, options=ReadOptions()):  # noqa: B008
        train = draw(150, 1)
        reference = truth.drop(columns="label") if reference is None else reference
        train = bench.save(train.assign(label=train.label.map(spell)), "train.csv")
        inputs = read_inputs(train, bench.save(reference, "ref.csv"), "label", options)
        path = bench.fresh("review.csv")
        write_review(path, inputs, ASKED, np.full(len(reference), None))
        assert (read(path).label == "").all()
        return inputs, read(path).assign(label=truth.label[ASKED].map(spell).to_numpy())

    return asking


def answered(inputs, *paths):
    return {row: a for row, a in enumerate(gather_answers(inputs, paths)) if a is not None}


RESAVES = {
    "untouched": lambda review: review,
    "sorted": lambda review: review.sort_values("price"),
    "respelled": lambda review: review.assign(label=" " + review.label.str.upper()),
    "truth values": lambda review: review.assign(label=review.label == "yes"),
    "mangled": lambda review: review.assign(
        id=review.id.astype(int),
        price=review.price.astype(float).round(),
        reference_row=review.reference_row + ".0",
    ),
    "rearranged": lambda review: review.iloc[:, ::-1].assign(note="x").rename(columns=str.upper),
    "without the check": lambda review: review.drop(columns="reference_check"),
    "numbers alone": lambda review: review[["reference_row", "label"]],
    "pasted twice": lambda review: pd.concat([review, review, review.assign(label="")]),
}


@pytest.mark.parametrize("change", RESAVES)
@pytest.mark.parametrize("name", ["review.csv", "review.xlsx"])
def test_a_resaved_file_gives_the_same_answers(bench, ask, truth, change, name):
    inputs, review = ask()
    review, path = RESAVES[change](review), bench.fresh(name)
    if name.endswith("xlsx"):
        review.to_excel(path, index=False)
    else:
        review.to_csv(path, index=False, sep=";", decimal=",", lineterminator="\r\n")
    assert answered(inputs, path) == truth.label[ASKED].to_dict()


@pytest.mark.parametrize(
    ("classes", "typed"),
    [
        (("007", "012"), ("7", "12")),
        (("=a", "-b"), ("'=a", "-B")),
        (("a", "A"), ("a", "A")),
        (("Y", "N"), ("y", "n")),
        (("1", "0"), ("TRUE", "0.00")),
        (("NA", "EU"), ("na", "eu")),
    ],
)
def test_labels_come_back_in_the_training_files_spelling(bench, ask, truth, classes, typed):
    spell = dict(zip(["yes", "no"], classes, strict=True))
    inputs, review = ask(spell)
    review.label = review.label.map(dict(zip(classes, typed, strict=True)))
    assert answered(inputs, bench.save(review, "r.csv")) == truth.label[ASKED].map(spell).to_dict()


def test_a_partly_filled_file(bench, ask):
    inputs, review = ask()
    review.label = ["yes", "", "?", " ", "", "no"]
    assert answered(inputs, bench.save(review, "r.csv")) == {7: "yes", 3: "?", 149: "no"}
    for empty in (review.assign(label=""), review[:0]):
        assert answered(inputs, bench.save(empty, "r.csv")) == {}
        assert "no label is filled in" in inputs.notes.pop()


def test_old_mac_line_ends(bench, ask):
    inputs, review = ask()
    path = bench.save(review.to_csv(index=False, lineterminator="\r").encode(), "r.csv")
    assert len(answered(inputs, path)) == len(ASKED)


def test_a_file_in_the_users_own_encoding(bench, ask):
    inputs, review = ask()
    path = bench.save(review.assign(note="é").to_csv(index=False).encode("cp1252"), "r.csv")
    with pytest.raises(ValueError, match="Save it as CSV UTF-8"):
        answered(inputs, path)
    inputs.options = ReadOptions(encoding="cp1252")
    assert len(answered(inputs, path)) == len(ASKED)


def sorted_apart(review):
    fixed = ["reference_row", "reference_check"]
    return review.sort_values("price", ignore_index=True).assign(**review[fixed])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.assign(label="yse"), "line 2, column 'label': 'yse' is no class"),
        (lambda r: r.assign(reference_row="151"), "is no row of ref.csv"),
        (lambda r: r.drop(columns="reference_row"), "no column 'reference_row'"),
        (lambda r: r.drop(columns="label"), "no column 'label'"),
        (lambda r: pd.concat([r.assign(label="no"), r.assign(label="yes")]), "Make the two agree"),
        (sorted_apart, "sort whole rows"),
    ],
)
def test_answers_that_cannot_be_placed_are_refused(bench, ask, change, message):
    inputs, review = ask()
    with pytest.raises(ValueError, match=message):
        answered(inputs, bench.save(change(review), "r.csv"))


@pytest.mark.parametrize("lost", [[], ["reference_check"], ["size", "price", "colour"]])
def test_a_file_for_another_reference_is_refused(bench, ask, draw, truth, lost):
    path = bench.save(ask()[1].drop(columns=lost), "r.csv")
    for other in (draw(150, 9), truth[::-1]):
        with pytest.raises(ValueError, match="made for another reference"):
            answered(ask(reference=other.drop(columns="label"))[0], path)


def test_the_reference_may_grow_and_lose_its_ids_between_rounds(bench, ask, draw, truth):
    path = bench.save(ask()[1], "r.csv")
    grown = pd.concat([truth, draw(20, 9)]).drop(columns=["id", "label"])
    assert answered(ask(reference=grown)[0], path) == truth.label[ASKED].to_dict()


def test_the_references_own_labels_count_only_if_vouched_for(bench, ask, truth):
    own = truth.assign(label=["maybe", *truth.label[1:40].str.upper(), *[""] * 110])
    inputs, _ = ask(reference=own)
    assert answered(inputs) == {}
    assert "add --reference-labels" in inputs.notes.pop()
    assert answered(inputs, inputs.reference.path) == {0: "maybe", **truth.label[1:40]}
    assert answered(ask()[0], bench.save(truth, "labelled.csv")) == truth.label.to_dict()


@pytest.mark.parametrize("decimal", [None, ","])
def test_amounts_survive_a_round(bench, draw, decimal):
    train = pd.DataFrame({"x": np.arange(150) % 40, "label": np.arange(150) * 7})
    files = bench.save(train, "train.csv"), bench.save(train[["x"]][::-1], "ref.csv")
    inputs = read_inputs(*files, "label", ReadOptions(task="regression", decimal=decimal))
    answers, path = np.full(150, None), bench.fresh("review.csv")
    answers[[4, 5, 6, 8]] = 1.234, 0.0, -1e-7, "?"
    write_review(path, inputs, ASKED, answers)
    assert answered(inputs, path) == {4: 1.234, 5: 0.0, 6: -1e-7, 8: "?"}


@pytest.fixture
def rounds(bench, draw, truth, monkeypatch):
    """Cleans into one folder, with a filter that always asks for the next five rows."""
    files = bench.save(draw(150, 1), "t.csv"), bench.save(truth.drop(columns="label"), "ref.csv")
    out, real = bench.fresh("my out"), PolynomialFilter.filter
    result = {}

    def fit(self, X_ref, y_ref=None, real=PolynomialFilter.fit):
        result["y_ref"] = np.full(len(X_ref), None) if y_ref is None else y_ref
        return real(self, X_ref)

    def filter(self, X, y, **_):
        return replace(real(self, X, y), review=np.flatnonzero(pd.isna(result["y_ref"]))[:5])

    monkeypatch.setattr(PolynomialFilter, "fit", fit)
    monkeypatch.setattr(PolynomialFilter, "filter", filter)

    def run(*options):
        outcome = bench.command("clean", *files, *options, target=out)
        assert outcome.code == 0, outcome.err
        return outcome

    def fill(**more):
        review = read(out / "review.csv")
        labels = truth.label[review.reference_row.astype(int) - 1].to_numpy()
        review.assign(**{"label": labels} | more).to_csv(out / "review.csv", index=False)
        return (out / "review.csv").read_bytes()

    return run, fill, out, result


def test_rounds_in_one_folder_keep_every_answer(bench, rounds, truth):
    run, fill, out, seen = rounds
    outcome = run()
    for number in (1, 2):
        saved = fill(note="asked Ann")
        outcome = bench.run(*shlex.split(outcome.out.splitlines()[-1])[1:])
        known = truth.label[: 5 * number].tolist()
        assert seen["y_ref"][pd.notna(seen["y_ref"])].tolist() == known
        assert read(out / "review.csv").label.tolist() == [""] * 5 + known
        assert (out / f"earlier-review-{number}.csv").read_bytes() == saved


def test_a_row_that_you_could_not_label_is_not_asked_again(rounds):
    run, fill, out, _ = rounds
    run()
    fill(label=["?", "yes", "yes", "no", ""])
    run("--overwrite", "--reference-labels", out / "review.csv")
    assert read(out / "review.csv").label.tolist() == [""] * 4 + ["?", "yes", "yes", "no"]


@pytest.mark.parametrize("more", [{}, {"label": "typo"}])
def test_unused_answers_stay_where_they_are(rounds, more):
    run, fill, out, _ = rounds
    run()
    saved = fill(**more)
    for _ in range(2):
        assert "review.csv was left as it is" in run("--overwrite").out
    assert (out / "review.csv").read_bytes() == saved
    assert {path.name for path in out.glob("*review*")} == {"review.csv", "review-2.csv"}


def test_labels_need_a_label_column_and_real_rows(bench, baseline):
    files = baseline.train, "--reference", baseline.reference, "--out", bench.fresh("out")
    bench.run("clean", *files, "--ignore", "label", "--reference-labels").assert_error("--label")
    bench.clean(baseline.train, baseline.reference, "--reference-labels").assert_error("name it")
    points = pd.DataFrame({"a": np.linspace(-1, 1, 100), "label": ["x", "y"] * 50})
    bench.clean(points, "uniform", "--reference-labels").assert_error("named distribution")
