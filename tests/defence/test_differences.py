import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.signal import lfilter

from polysieve.defence.comparing.differences import find_differences, reconcile
from polysieve.encoding.encoder import TableEncoder

ROWS = 1500


def people(seed, rows=ROWS):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"p{seed}-{i}" for i in range(rows)],
            "age": rng.integers(18, 80, rows).astype(float),
            "height": rng.normal(170, 9, rows).round(3),
            "celsius": rng.normal(14, 6, rows).round(2),
            "gain": rng.lognormal(8, 1, rows).round(2) * (rng.random(rows) < 0.08),
            "sex": rng.choice(["Male", "Female"], rows, p=[0.65, 0.35]),
            "shop": rng.choice(["north", "south", "west"], rows, p=[0.5, 0.3, 0.2]),
        }
    )


def typed(table, reference, cell=None):
    encoder = TableEncoder().fit(reference)
    cell = np.arange(table.shape[0] + reference.shape[0]) if cell is None else cell
    return encoder.typed(table), encoder.typed(reference), encoder.columns_, cell


def some(share, seed=9):
    return np.random.default_rng(seed).random(ROWS) < share


def causes(*arguments):
    return [(found.column, found.cause) for found in find_differences(*arguments)]


CLERICAL = [
    ("sex", "renamed", lambda c: c.replace("Female", "F"), "“F” for “Female”"),
    ("sex", "renamed", lambda c: c.map({"Male": "man", "Female": "woman"}), "“woman” for"),
    ("shop", "marker", lambda c: c.mask(c == "west"), "--missing=west"),
    ("gain", "units", lambda c: c * 100, "100 times"),
    ("age", "units", lambda c: c * 12, "12 times"),
    ("height", "units", lambda c: c / 2.54, "1/2.54 of"),
    ("height", "units", lambda c: c / 100, "1/100 of"),
    ("celsius", "units", lambda c: c * 1.8 + 32, "like °F"),
]


@pytest.mark.parametrize("column, cause, change, words", CLERICAL)
def test_a_clerical_difference_is_named_and_undone(column, cause, change, words):
    original, reference = people(0), people(1)
    arguments = typed(original.assign(**{column: change(original[column])}), reference)
    before = arguments[0].copy()
    (found,) = find_differences(*arguments)
    assert (found.column, found.cause) == (column, cause)
    assert words in found.text and column in found.text
    table, same = reconcile(*arguments)
    encoder = TableEncoder().fit(reference)
    np.testing.assert_allclose(encoder.transform(table), encoder.transform(original), atol=1e-9)
    np.testing.assert_allclose(encoder.transform(same), encoder.transform(reference), atol=1e-9)
    pd.testing.assert_frame_equal(arguments[0], before)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    "column, change",
    [
        ("height", lambda c: c.round(1)),
        ("celsius", np.floor),
        ("age", lambda c: (c / 5).round() * 5),
    ],
)
def test_the_finer_table_is_rounded_as_the_other_was(side, column, change):
    tables = [people(0), people(1)]
    expected = [change(table[column]) for table in tables]
    tables[side][column] = expected[side]
    assert causes(*typed(*tables)) == [(column, "rounding")]
    for table, cells in zip(reconcile(*typed(*tables)), expected, strict=True):
        assert (table[column] == cells).mean() > 0.99  # halves may go either way


def test_the_reference_is_rounded_in_the_units_in_which_the_input_was():
    inches = [(people(seed).height / 2.54).round(1) for seed in (0, 1)]
    arguments = typed(people(0).assign(height=inches[0]), people(1))
    assert causes(*arguments) == [("height", "units")]
    for table, cells in zip(reconcile(*arguments), inches, strict=True):
        assert np.isclose(table.height, cells * 2.54).mean() > 0.99


@pytest.mark.parametrize("side", [0, 1])
def test_a_marker_against_blanks_becomes_blank(side):
    tables = [
        people(seed).assign(age=people(seed).age.mask(some(0.2, seed + 5))) for seed in (0, 1)
    ]
    gaps = tables[side].age.isna()
    tables[side] = tables[side].fillna(-999)
    (found,) = find_differences(*typed(*tables))
    assert found.cause == "marker" and "--missing=-999" in found.text
    assert reconcile(*typed(*tables))[side].age.isna().equals(gaps)


@pytest.mark.parametrize(
    "column, cause, change, words",
    [
        ("age", "gaps", lambda t: t.assign(age=t.age.mask(t.index < 150)), "empty in 10%"),
        ("age", "lacking", lambda t: t[t.age > 35], "below 36 in 0%"),
        ("age", "lacking", lambda t: t[~t.age.between(30, 49)], "above 29 and below 50"),
        ("age", "new", lambda t: t.assign(age=t.age.mask(some(0.2), -999)), "--missing"),
        ("shop", "lacking", lambda t: t[t.shop != "west"], "“west”"),
        ("shop", "new", lambda t: t.assign(shop=t.shop.mask(some(0.1), "east")), "“east”"),
        ("sex", "distribution", lambda t: t[(t.sex == "Male") | some(0.4)], "ale”"),
        ("height", "distribution", lambda t: t.assign(height=t.height + 5), "above"),
    ],
)
def test_a_real_difference_is_named_and_left(column, cause, change, words):
    arguments = typed(change(people(0)), people(1))
    (found,) = find_differences(*arguments)
    assert (found.column, found.cause) == (column, cause)
    assert words in found.text
    assert all(a is b for a, b in zip(reconcile(*arguments), arguments, strict=False))


@pytest.mark.parametrize("rows", [ROWS // 10, 3 * ROWS])
@pytest.mark.parametrize(
    "poison",
    [
        lambda t: t.assign(gain=np.exp(8 + (t.height - 170) / 9).round(2) * 100),
        lambda t: t.assign(height=t.height * 100),
        lambda t: t.assign(age=t.age + t.height % 1),
        lambda t: t.assign(height=t.height.round()),
        lambda t: t.assign(gain=1000.0),
        lambda t: t.assign(celsius=-999.0),
        lambda t: t.assign(sex="F"),
        lambda t: t.assign(shop="trigger"),
    ],
)
def test_poison_is_not_taken_for_a_slip(poison, rows):
    table, reference = (t.assign(celsius=t.celsius.mask(some(0.1))) for t in (people(0), people(1)))
    table = pd.concat([table, poison(people(2, rows))])
    arguments = typed(table[table.shop != "west"], reference)
    assert all(a is b for a, b in zip(reconcile(*arguments), arguments, strict=False))


def test_a_column_that_is_filled_less_often_has_neither_other_units_nor_steps():
    reference = people(1).assign(gain=lambda t: (t.height / 100).round(2) * some(0.4))
    rounder = people(0).assign(gain=1.5 * (np.arange(ROWS) == 7))
    smaller = people(0).assign(gain=lambda t: (t.height / 220).round(2) * some(0.25))
    for table in rounder, smaller:
        assert not {"units", "rounding"} & {cause for _, cause in causes(*typed(table, reference))}


def test_a_modest_shift_of_a_long_tail_is_no_change_of_units():
    table, reference = np.random.default_rng(0).lognormal(size=(2, ROWS, 1))
    assert causes(table / 2.54, reference, ["a"], np.arange(2 * ROWS)) == [("a", "distribution")]


def test_slips_are_undone_in_a_poisoned_file_and_the_poison_stays():
    flood = people(2).assign(height=lambda t: (t.height / 9 + 160).round(3), gain=1e300)
    table = pd.concat([people(0), flood], ignore_index=True)
    written = table.assign(height=table.height * 10, sex=table.sex.str[0])
    mended = reconcile(*typed(written, people(1)))[0]
    for name in "height", "sex", "gain":
        assert mended[name].tolist() == table[name].tolist()


def test_an_unused_year_is_named_but_no_identifier_and_in_any_column_order():
    table = people(0).assign(year=np.arange(ROWS) % 5 + 2020, age=lambda t: t.age + 9)
    reference = people(1).assign(year=2024)
    found = find_differences(*typed(table, reference), ["year", "id"])
    assert list(dict.fromkeys(each.column for each in found)) == ["year", "age"]
    backwards = typed(table.iloc[:, ::-1], reference.iloc[:, ::-1])
    assert find_differences(*backwards, ["year", "id"]) == found


def survey(rng, rows):
    return (rng.normal(size=(rows, 1)) + 0.6 * rng.normal(size=(rows, 4))).round().clip(-2, 2) + 3


def by_content(table, reference):
    cell = np.unique(np.vstack([table, reference]), axis=0, return_inverse=True)[1].ravel()
    return table, reference, list("abcd"), cell


def test_a_deduplicated_reference_is_recognised():
    rng = np.random.default_rng(0)
    arguments = by_content(survey(rng, 3000), np.unique(survey(rng, 3000), axis=0))
    assert causes(*arguments)[0] == ("", "deduplicated")


def swinging(rng, phi, noise):
    series = lfilter([np.sqrt(1 - phi**2)], [1, -phi], rng.normal(size=(5000, 4)), axis=0)[1000:]
    return (
        *np.split(series + noise * rng.normal(size=series.shape), 2),
        list("abcd"),
        np.arange(4000),
    )


def customers(rng):
    owner = np.repeat(np.arange(800), np.minimum(rng.zipf(1.9, 800), 300))
    rows = np.column_stack([rng.normal(size=(800, 3))[owner], rng.normal(size=len(owner))])
    return rows[owner < 400], rows[owner >= 400], list("abcd"), owner


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: swinging(rng, 0, 0),
        lambda rng: swinging(rng, 0.98, 0),
        lambda rng: swinging(rng, 0.98, 2),
        lambda rng: by_content(survey(rng, 3000), survey(rng, 200)),
        customers,
    ],
)
def test_one_population_seldom_differs_from_itself(draw):
    assert sum(bool(causes(*draw(np.random.default_rng(seed)))) for seed in range(30)) <= 1


def test_a_sorted_file_still_shows_its_shift():
    table = people(0).assign(height=lambda t: t.height + 4).sort_values("height")
    assert causes(*typed(table, people(1))) == [("height", "distribution")]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_wide_tables_are_compared_by_column_and_as_a_block(form):
    rng = np.random.default_rng(0)
    table, reference = rng.integers(1, 256, (2, 500, 300)) * (rng.random((2, 500, 300)) < 0.03) / 1
    rest = [f"x{j}" for j in range(300)], np.arange(1000)
    assert causes(form(table), form(reference), *rest) == []
    table[rng.random(500) < 0.3, 77] = 200
    scaled = form(table / 255), form(reference), *rest
    assert [column for column, _ in causes(*scaled)] == ["", "x77"]
    mended = reconcile(*scaled)[0]
    np.testing.assert_array_equal(mended.toarray() if sparse.issparse(mended) else mended, table)
