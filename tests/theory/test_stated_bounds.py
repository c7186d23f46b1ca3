from polysieve.theory.stated_bounds import stated_bounds


def test_overview_has_each_class_under_each_noise_model():
    overview = stated_bounds().query("table == 'overview'")
    counts = overview.groupby(["concept_class", "noise"]).size().unstack()
    assert counts.shape == (4, 3)
    assert (counts == 1).all(axis=None)
    lower = overview.query("kind == 'lower'")
    assert lower[["concept_class", "noise"]].to_numpy().tolist() == [["monotone", "heavy"]]


def test_label_noise_pairs_each_upper_bound_with_a_lower_bound_from_prior_work():
    table = stated_bounds().query("table == 'label_noise'")
    assert all(
        sorted(kinds) == ["lower", "upper"] for _, kinds in table.groupby("concept_class").kind
    )
    assert table.source.str.startswith("prior work").all()


def test_formulas_have_balanced_brackets():
    bounds = stated_bounds()
    for formula in [*bounds.run_time, *bounds.error]:
        assert (formula.count("("), formula.count("{")) == (formula.count(")"), formula.count("}"))
