"""The values that the readers give, and the faults that they name."""

import datetime
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from threadpoolctl import threadpool_limits

from polysieve.encoding.categories import read_categories
from polysieve.encoding.kinds import inspect_column
from polysieve.encoding.numerals import read_numbers
from polysieve.tabular import batches, csv_blocks, options, shelf
from polysieve.tabular.csv_writer import csv_header, csv_lines, text_column
from polysieve.tabular.inputs import read_inputs
from polysieve.tabular.label_column import read_labels
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.reading import find_columns, read_table

NAN = float("nan")


@pytest.fixture
def read(tmp_path):
    def read(text, expected=()):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_table(tmp_path / "t.csv", expected)

    return read


def cells(table):
    return dict(zip(table.names, (column.to_pylist() for column in table.columns), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        'a,b,c\n1,"x, y",3\n4,z,6',
        'a,b,c\r1,"x, y",3\r4,z,6\r',
        "a|b|c\n1|x, y|3\n4|z|6\n",
        "sep=;\na;b;c\n1;x, y;3\n4;z;6\n",
        'a, b, c\n1, "x, y", 3\n4, z, 6\n',
        '\ufeff"a","b","c"\n"1","x, y","3"\n   \n"4","z","6"\n,,\n',
        'a,b,c,\n1,"x, y",3,\n4,z,6\n',
        'a,b,c\n1,"x, y",3,\n4,z,6,\n',
        '"Report\nof May"\r\n\r\nExported:;today\r\na;b;c\r\n1;x, y;3\r\n4;z;6\r\n',
        'a,b,c,a\n1,"x, y",3,1\n4,z,6,4\n',
    ],
)
@pytest.mark.parametrize("expected", [(), ("C",)])
def test_layouts(read, text, expected):
    if text.startswith('"Report') and not expected:
        text = text.replace(":;", ": ")
    assert cells(read(text, expected)) == {"a": ["1", "4"], "b": ["x, y", "z"], "c": ["3", "6"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n\n4,5\n", r"line 4: 2 cell\(s\), but the header on line 1 has 3"),
        ('a,b,c\n1,"two\nlines",3\n4,5,6,7\n', r"line 4: 4 cell\(s\).*quotes"),
        ('a,b,c\n1,2,3\n4,5,"6\n7,8,9\n', "line 3: a quotation mark"),
        ('a,b,c\n1,"x,3\n4,y,6\n7,"z",9\n', "line 2: a quotation mark"),
        ("a,b,a\n1,2,3\n", "column 3 is named 'a'.*Rename"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "line 4.*'Total'.*totals"),
        ("a,b,c\n,-,-\n1,2,3\n", "line 2: only dashes"),
        ("0.5,-1.2\n1,2\n", "Add a header row"),
        ("a,b\n", "no rows"),
        ("\n \n", "empty"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_a_very_long_row_does_not_hide_the_header(read):
    with pytest.raises(ValueError, match=r"line 3: 6 cell\(s\)"):
        read("a,b\n1,2\n1,2,3,4,5,6\n", ["b"])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.gz", "t.csv.xz"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_text("a,b\n1,2\n" * 5)
    with pytest.raises(ValueError, match=f"{name}: damaged"):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("written", "values", "given"),
    [
        (["1,5", "1.234,5", "1.234", "1\xa0000"], [1.5, 1234.5, 1234, 1000], {}),
        (["1.5", "1,234.5", "1,234", "1'000"], [1.5, 1234.5, 1234, 1000], {}),
        (["$15,024", "$594"], [15024, 594], {}),
        (["0,125", "1,234"], [0.125, 1.234], {}),
        (["(3.5)", "3.5-", "−3.5", "+３.５"], [-3.5, -3.5, -3.5, 3.5], {}),
        (["$1,200.50", "45%", "-€2", "1E-3"], [1200.5, 0.45, -2, 0.001], {}),
        (["?", " NA ", "#DIV/0!", "-inf", "2"], [NAN, NAN, NAN, -np.inf, 2], {}),
        (["1.234", "12"], [1234, 12], {"decimal": ","}),
        (["1,234", "12"], [1234, 12], {"decimal": "."}),
        (["-999", "Unknown", "1.5"], [NAN, NAN, 1.5], {"missing": ["-999", "Unknown"]}),
    ],
)
def test_numbers(read, written, values, given):
    table = read("x;k\n" + "".join(f"{cell};k\n" for cell in written))
    found = read_numbers(table.cells(ReadOptions(**given)), 0)
    np.testing.assert_array_equal(found.values, values)
    assert len(found.odd) == 0


@pytest.mark.parametrize("text", ["x;y\n12;1\n1.234;2\n", 'x,y\n12,1\n"1,234",2\n'])
def test_a_doubtful_mark_is_not_guessed(read, text):
    with pytest.raises(ValueError, match=r"line 3, column 'x': '1.234'.*--decimal"):
        read_numbers(read(text).cells(), 0)


def test_another_column_settles_the_mark(read):
    assert read_numbers(read("x;y\n1.234;0,5\n").cells(), 0).values == [1234]


@pytest.mark.parametrize(
    ("written", "numeric"),
    [
        (["0", "1", "2", "3+"] * 25, False),
        ([str(n / 7) for n in range(70)] + ["unknown"] * 30, True),
        (["0", "1", "2"] * 33 + ["oops"], True),
    ],
)
def test_a_mixed_column_is_numeric_only_if_its_words_are_slips(read, written, numeric):
    table = read("x\n" + "\n".join(written))
    assert (inspect_column(table.cells(), 0).spellings is None) == numeric


def test_categories_take_the_references_spelling():
    written = text_column([" PRIVATE. ", "cafe\u0301", "it’s", "m", "M", "2.0", "?", "new"])
    found = read_categories(written, ["Private", "café", "it's", "M", "m", "2"], ())
    assert found.add_categories("").fillna("").tolist() == [
        "Private",
        "café",
        "it's",
        "m",
        "M",
        "2",
        "",
        "new",
    ]


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["1", "1", "1.0", "+1", "0", "NA"], ["1", "1", "1", "1", "0", ""]),
        ([">50K", ">50K", " >50k.", "<=50K"], [">50K", ">50K", ">50K", "<=50K"]),
        (["EU", "NA", "None", ""], ["EU", "NA", "None", ""]),
        (["a", "A", "+", "-"], ["a", "A", "+", "-"]),
    ],
)
def test_labels(read, written, labels):
    table = read("y,k\n" + "".join(f"{cell},k\n" for cell in written))
    assert read_labels(table, 0, ()).tolist() == labels


def test_names_that_differ_in_case_alone_stay_apart(read):
    table = read("ab,AB,c\n1,2,3\n")
    assert find_columns(table, ["AB", "ab", " C"]) == {"ab": 0, "AB": 1, " C": 2}
    with pytest.raises(ValueError, match="could be any of"):
        find_columns(table, ["Ab"])


def test_workbook_cells_and_sheets(tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 2, 1)
    book.active.append(["Read me"])
    for title in ("first", "second"):
        sheet = book.create_sheet(title)
        for row in (["id", "x", "day"], [7, 0.25, day], [], [8, 2, day]):
            sheet.append(row)
        sheet["A2"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match=r"'first', 'second'.*--sheet"):
        read_table(tmp_path / "t.xlsx", ["x"])
    table = read_table(tmp_path / "t.xlsx", ["x"], ReadOptions(sheet="Second"))
    assert cells(table) == {"id": ["007", "8"], "x": [0.25, 2], "day": [str(day)] * 2}
    assert table.locate(1) == "row 4 of sheet 'second'"
    pickle.loads(pickle.dumps(table)).write_rows(tmp_path / "kept.xlsx", np.array([True, False]))
    kept = openpyxl.load_workbook(tmp_path / "kept.xlsx").active
    assert ([cell.value for cell in kept[2]], kept["A2"].number_format) == ([7, 0.25, day], "000")


def test_a_parquet_embedding_is_spread_over_columns(tmp_path):
    frame = pd.DataFrame({"v": [[1.0, 2.0], [3.0, 4.0]], "tags": [["a"], []], "ok": [True, None]})
    frame.to_parquet(tmp_path / "t.parquet")
    expected = {"v[0]": [1, 3], "v[1]": [2, 4], "tags": ["['a']", "[]"], "ok": ["true", ""]}
    assert cells(read_table(tmp_path / "t.parquet")) == expected


def test_limits(read, monkeypatch):
    with pytest.raises(ValueError, match="20,001 columns"):
        read(",".join(f"c{n}" for n in range(20_001)))
    monkeypatch.setattr(options, "MAX_CELLS", 100)
    assert len(read("a,b\n" + "1,2\n" * 50)) == 50
    with pytest.raises(ValueError, match="more than 50 rows"):
        read("a,b\n" + "1,2\n" * 51)


@pytest.mark.parametrize("seed", range(20))
def test_written_cells_are_read_back_unchanged(tmp_path, seed):
    rng = np.random.default_rng(seed)
    alphabet = rng.choice(list("ab1 ,;\t|\"'\n\ré="), 6)
    table = {"key": [f"k{n}" for n in range(30)]}
    table |= {
        name: ["".join(rng.choice(alphabet, rng.integers(4))) for _ in range(30)] for name in "xy"
    }
    separator = ",;"[seed % 2]
    lines = csv_lines([*map(text_column, table.values())], separator).to_pylist()
    text = "\n".join([csv_header(list(table), separator), *lines, ""])
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert cells(read_table(tmp_path / "t.csv", table)) == table


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ('a,b\n,"big" box\n\n2,"x, y"\n3,"no" go\n', 'a,b\n,"big" box\n2,"x, y"\n'),
        ('a\tb\r1\t"big" box\r2\t5" nail\r3\tz', 'a,b\n1,"big" box\n2,"5"" nail"\n'),
        ('a|b\n1|"big" box, red\n2|y\n3|z\n', 'a,b\n1,"""big"" box, red"\n2,y\n'),
    ],
)
def test_quotes_inside_a_cell_are_written_back(read, tmp_path, text, written):
    read(text).write_rows(tmp_path / "kept.csv", np.array([True, True, False]))
    assert (tmp_path / "kept.csv").read_text() == written


@pytest.mark.parametrize("end", ['"cut sho', '"', '"a ""b""'])
def test_a_file_that_ends_inside_a_quote_is_refused(read, end):
    with pytest.raises(ValueError, match="line 3: a quotation mark"):
        read(f'a,b\n1,"x,"\n2,{end}')


def test_names_match_whatever_parts_their_words(read):
    table = read("Marital Status,hours-per-week,x1_1,x11\n1,2,3,4\n")
    wanted = ["marital_status", "hoursPerWeek", "X11", "X1_1"]
    assert find_columns(table, wanted) == dict(zip(wanted, [0, 1, 3, 2], strict=True))


def test_parquet_views_tensors_and_empty_lists_are_read_and_written_whole(tmp_path):
    tensor = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(6.0).reshape(3, 1, 2))
    stored = pa.table(
        {"s": pa.array(["a", "b", "c"], pa.string_view()), "t": tensor, "v": [[1.0], [], [3.0]]}
    )
    pyarrow.parquet.write_table(stored, tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    expected = {"s": ["a", "b", "c"], "t[0]": [0, 2, 4], "t[1]": [1, 3, 5], "v[0]": [1, None, 3]}
    assert cells(table) == expected
    table.write_rows(tmp_path / "kept.parquet", np.array([True, False, True]))
    kept = pyarrow.parquet.read_table(tmp_path / "kept.parquet")
    assert (kept.schema, kept.to_pylist()) == (stored.schema, stored.to_pylist()[::2])


@pytest.mark.parametrize("name", [None, "customer", "x"])
def test_a_range_index_keeps_its_numbers(tmp_path, name):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5]}, index=pd.RangeIndex(1000, 1003, name=name))
    frame.to_parquet(tmp_path / "t.parquet")
    keep = np.array([True, False, True])
    read_table(tmp_path / "t.parquet").write_rows(tmp_path / "kept.parquet", keep)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "kept.parquet"), frame[keep])
    assert cells(read_table(tmp_path / "kept.parquet")) == {"x": [1.5, 3.5]}


def test_merged_cells_are_filled(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Sales"], ["shop", "x", "y"], ["north", 1, 2], [None, 3, 4], ["south", 5, 6]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert cells(table)["shop"] == ["north", "north", "south"]
    assert "A3:A4" in table.notes[-1]


def test_formulas_that_were_never_calculated_are_named(tmp_path):
    frame = pd.DataFrame({"x": np.arange(30) / 7, "twice": [f"=A{n + 2}*2" for n in range(30)]})
    frame.to_excel(path := tmp_path / "t.xlsx", index=False)
    with pytest.raises(ValueError, match=r"row 2 .*'twice'.*formula with no saved value"):
        read_inputs(path, path)
    assert read_inputs(path, path, options=ReadOptions(ignore=["twice"])).features == ["x"]


def test_a_large_file_is_read_again_unless_it_has_changed(read, tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "LEAST_CELLS", 1)
    path = read("a,b\n" + "".join(f"{n / 7},{n % 3}\n" for n in range(30))).path
    inputs = read_inputs(path, path)
    assert cells(inputs.table) == cells(read_table(path))
    inputs.table.write_rows(tmp_path / "kept.csv", np.ones(30, dtype=bool))
    assert (tmp_path / "kept.csv").read_text() == path.read_text()
    path.write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match="changed while"):
        cells(inputs.reference)
    with pytest.raises(ValueError, match="changed while"):
        inputs.table.write_rows(tmp_path / "kept.csv", np.ones(30, dtype=bool))


def test_a_large_file_is_not_confused_with_its_namesake_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "LEAST_CELLS", 1)
    for digit in "12":
        (tmp_path / digit).mkdir()
        (tmp_path / digit / "t.csv").write_text(f"a,b\n{digit},0\n3,4\n")
    monkeypatch.chdir(tmp_path / "1")
    table = read_inputs("t.csv", "t.csv").table
    monkeypatch.chdir(tmp_path / "2")
    table.write_rows(tmp_path / "kept.csv", np.array([True, False]))
    assert (tmp_path / "kept.csv").read_text() == "a,b\n1,0\n"
    assert table.take(np.array([0]))[0].to_pylist() == ["1"]


@pytest.mark.parametrize("size", [1, 9, 40])
def test_the_blocks_of_a_file_may_end_anywhere(read, monkeypatch, size):
    monkeypatch.setattr(csv_blocks, "_LEAST_BLOCK", size)
    monkeypatch.setattr(csv_blocks, "_LARGEST_BLOCK", size)
    notes = ["plain", "two\r\n\nlines", 'a "quote"', "\ufeffmarked", "a, b", ""] * 3
    text = pd.DataFrame({"note": notes, "": "", "n": range(18)}).to_csv(index=False)
    table = read(text.replace("plain", ",,\n\nplain"))
    assert cells(table) == {"note": notes, "n": [*map(str, range(18))]}
    rows = np.array([17, 3, 3, 0, 7])
    assert [column.to_pylist() for column in table.on_disk.take(rows)] == [
        [notes[row] for row in rows],
        [str(row) for row in rows],
    ]


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_long_files_give_the_same_results_on_any_threads(
    bench, train, reference, monkeypatch, save
):
    suffix = save.__name__.removeprefix("to_")
    paths = [bench.fresh(f"{name}.{suffix}") for name in ("train", "ref")]
    # Many wrong labels, so that review.csv asks for rows of the reference.
    noisy = train.assign(label=np.where((train.label == "yes") ^ (train.index % 5 == 0), "a", "b"))
    for frame, path in zip((noisy, reference), paths, strict=True):
        save(frame, path, index=False)
    with threadpool_limits(1):
        short = bench.clean(*paths)
    monkeypatch.setattr(shelf, "LEAST_CELLS", 1)
    monkeypatch.setattr(csv_blocks, "_LARGEST_BLOCK", 1000)
    monkeypatch.setattr(batches, "_BATCH_CELLS", 1)
    monkeypatch.setattr(batches, "_LEAST_BATCH_ROWS", 37)
    with threadpool_limits(2):
        long = bench.clean(*paths)
    assert (short.target / "review.csv").read_text().count("\n") > 1
    for name in (f"clean.{suffix}", "rows.csv", "review.csv", "certificate.npz"):
        assert (long.target / name).read_bytes() == (short.target / name).read_bytes(), name
    assert bench.verify(long).code == 0
