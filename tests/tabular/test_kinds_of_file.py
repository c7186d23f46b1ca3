"""Files as people save them give the clean file's result, through the command line."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest


def german(frame):
    body = frame.rename(columns=lambda name: f" {name.upper()} ").to_csv(
        index=False, sep=";", decimal=",", lineterminator="\r\n"
    )
    lines = body.split("\r\n")
    return "\r\n".join(["\ufeffUmsatz 2024;;;", "", *lines[:9], ";;;", "", *lines[9:]]).encode()


SAVERS = {
    "a.tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "a.CSV.GZ": lambda frame, path: path.write_bytes(
        gzip.compress(frame.to_csv(index=False).encode())
    ),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2),
    "german.csv": lambda frame, path: path.write_bytes(german(frame)),
}


def saved(bench, frame, name):
    path = bench.fresh(name)
    SAVERS[name](frame, path)
    return path


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_result(bench, train, reference, baseline, name):
    outcome = bench.clean(saved(bench, train, name), saved(bench, reference, name))
    # Descriptions quote the column names, which one file has in capitals.
    assert np.array_equal(outcome.rows.map(str.lower), baseline.rows.map(str.lower))
    assert bench.verify(outcome).code == 0


def test_the_two_files_may_differ_in_format(bench, train, reference, baseline):
    outcome = bench.clean(saved(bench, train, "german.csv"), saved(bench, reference, "a.parquet"))
    assert np.array_equal(outcome.keep, baseline.keep)
    kept = pd.read_csv(outcome.target / "clean.csv", sep=";", decimal=",", encoding="utf-8-sig")
    assert kept.columns[1] == " SIZE "
    assert np.array_equal(kept[" SIZE "], train["size"][baseline.keep])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(bench, train, reference, baseline, encoding):
    content = train.to_csv(index=False).encode(encoding)
    bench.clean(content, reference).assert_error("train.csv", "--encoding")
    outcome = bench.clean(
        content, reference, "--encoding", encoding, "--reference-encoding", "utf-8"
    )
    assert outcome.rows.equals(baseline.rows)
    assert "café" in (outcome.target / "clean.csv").read_text(encoding)
    assert bench.verify(outcome).code == 0


def test_clean_csv_holds_the_kept_lines(baseline):
    header, *lines = baseline.train.read_text("utf-8").splitlines()
    kept = [line for line, keep in zip(lines, baseline.keep, strict=True) if keep]
    assert (baseline.target / "clean.csv").read_text("utf-8").splitlines() == [header, *kept]


def test_the_reference_is_matched_by_name(bench, train, reference, baseline):
    shuffled = reference.assign(label="anything")[["label", "colour", "price", "size"]]
    assert bench.clean(train, shuffled).rows.equals(baseline.rows)


def test_a_missing_feature_names_column_and_file(bench, train, reference, model, new):
    bench.clean(train, reference.drop(columns="price")).assert_error("ref.csv: no column 'price'")
    bench.clean(train.drop(columns="price"), reference).assert_error("train.csv: no column 'price'")
    bench.predict(model, new.drop(columns="price")).assert_error("new.csv: no column 'price'")
    ignoring = bench.clean(train, reference.drop(columns="price"), "--ignore", "Price")
    assert ignoring.code == 0 and "'price' (left out on request)" in ignoring.out


def test_gaps_and_unseen_categories(bench, train, reference, poisoned, new):
    def gappy(frame):
        frame = frame.astype(str)
        frame.loc[::20, "price"], frame.loc[3::20, "price"] = "", "?"
        frame.loc[1::16, "colour"] = "?"
        return frame

    unseen = gappy(train)
    unseen.loc[0, "colour"] = "mauve"
    keep = bench.clean(unseen, gappy(reference)).keep
    assert (keep == ~poisoned).mean() > 0.95
    model = bench.fit(unseen, gappy(reference))
    predictions = bench.predict(model, gappy(new).replace("red", "puce")).rows.prediction
    assert (predictions == new.label).mean() > 0.85


def test_identifiers_dates_and_free_text_are_carried(bench, train, reference, baseline):
    def annotated(frame):
        when = pd.date_range("2024-01-01", periods=len(frame), freq="h").strftime("%d/%m/%Y %H:%M")
        return frame.assign(when=when, note=[f'said "no, {n}"\ntwice' for n in frame.index])

    outcome = bench.clean(annotated(train), annotated(reference))
    assert np.array_equal(outcome.keep, baseline.keep)
    clean = pd.read_csv(outcome.target / "clean.csv", dtype=str)
    for name, reason in {"id": "an identifier", "when": "a date", "note": "free text"}.items():
        assert outcome.rows[name].tolist() == annotated(train)[name].tolist()
        assert clean[name].tolist() == annotated(train)[name][outcome.keep].tolist()
        assert f"<td>{name}</td><td>{reason}" in outcome.report
    assert outcome.rows.id[7] == "007"


def test_a_small_reference_is_told_the_size_needed(bench, train, reference):
    bench.clean(train, reference[:12]).assert_error("ref.csv", "12", "at least")


@pytest.fixture
def risky(train):
    frame = train.rename(columns={"id": "=id"})
    frame.loc[[0, 5], "=id"] = ["=1+1", "<script>alert(1)</script>"]
    return frame.replace({"label": {"no": "@SUM(A1)<b>"}})


def test_formulas_and_markup_stay_text(bench, risky, reference):
    outcome = bench.clean(risky, reference.drop(columns="id"))
    assert outcome.rows.id[0] == "'=1+1"
    assert not outcome.rows.stack().str.match("[=@]").any()
    assert "<script>" not in outcome.report
    assert "@SUM(A1)&lt;b&gt;" in outcome.report
    assert pd.read_csv(outcome.target / "clean.csv")["=id"][0] == "=1+1"
    assert bench.verify(outcome).code == 0


def test_workbook_and_parquet_cells_keep_their_types(bench, risky, reference):
    reference = reference.drop(columns="id")
    outcome = bench.clean(saved(bench, risky, "a.parquet"), reference)
    kept = risky[outcome.keep].reset_index(drop=True)
    assert pd.read_parquet(outcome.target / "clean.parquet").equals(kept)
    outcome = bench.clean(saved(bench, risky, "a.xlsx"), reference)
    sheet = openpyxl.load_workbook(outcome.target / "clean.xlsx").active
    assert (sheet["A2"].value, sheet["A2"].data_type) == ("=1+1", "s")
    assert list(sheet.values)[1:] == list(kept.itertuples(index=False, name=None))
    assert not (outcome.target / "clean.csv").exists()


def test_rows_without_a_label_are_listed_and_left_out(bench, train, reference):
    frame = train.copy()
    frame.loc[[2, 4], "label"] = ["", "?"]
    outcome = bench.clean(frame, reference)
    assert outcome.rows.loc[[2, 4], ["decision", "reason"]].to_numpy().tolist() == 2 * [
        ["drop", "no label"]
    ]
    assert "2 row(s) have no label" in outcome.out
    assert "line 4" in outcome.out
    assert bench.verify(outcome).code == 0


def test_labels_with_stray_spaces_are_one_class(bench, train, reference, baseline):
    frame = train.copy()
    frame.loc[::3, "label"] = " " + frame.label[::3] + "\xa0"
    assert np.array_equal(bench.clean(frame, reference).rows.suspicion, baseline.rows.suspicion)


def test_a_word_among_numbers_stops_unless_lenient(bench, train, reference):
    frame = train.astype(str)
    frame.loc[3, "price"] = "about 12"
    bench.clean(frame, reference).assert_error("line 5", "'price'", "'about 12'", "--lenient")
    assert not bench.clean(frame, reference, "--lenient").keep[3]


def test_a_row_of_units_is_not_read_as_gaps(bench, train, reference):
    units = pd.DataFrame([{"size": "-", "price": "$"}])
    outcome = bench.clean(train, pd.concat([units, reference])[reference.columns])
    outcome.assert_error("ref.csv, line 2", "row of units")
